package secret

import "strings"

// A census counts what tells written words from random characters.
type census struct {
	letters, capitals, vowels, digits, separators int

	// joins are the changes between case and digits inside a run: about one
	// character in two of a random string, and one in six of camelCase.
	joins int
	// humps are the capitals that start a word of three letters or more.
	humps int
}

func takeCensus(value string) census {
	var c census
	for i := range len(value) {
		switch class := classOf(value[i]); {
		case class&digit != 0:
			c.digits++
			c.joins += countIf(letter.has(value, i-1)) + countIf(letter.has(value, i+1))
			continue
		case class&letter == 0:
			c.separators++
			continue
		case class&upper != 0:
			c.capitals++
			c.joins += countIf(lower.has(value, i-1) || upper.has(value, i-1) && lower.has(value, i+1))
			c.humps += countIf(lower.has(value, i+1) && lower.has(value, i+2))
		}
		c.letters++
		c.vowels += countIf(strings.IndexByte("aeiou", toLower(value[i])) >= 0)
	}
	return c
}

func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// isWords reports whether value could be a name or a phrase.
func isWords(value string) bool { return takeCensus(value).isWords() }

func (c census) isWords() bool {
	return 5*c.joins <= c.letters+c.digits && 8*c.digits <= c.letters && 5*c.vowels >= c.letters+c.joins
}

// isPhrase is stricter than isWords, because it overrules a provider's prefix:
// the words must be plainly set apart, by separators or as in camelCase.
func isPhrase(value string) bool {
	c := takeCensus(value)
	switch {
	case !c.isWords() || 4*c.vowels < c.letters:
		return false
	case 0 < c.capitals && c.capitals < c.letters:
		return c.capitals <= c.humps+1 && c.digits == 0
	}
	return c.separators >= 2 || hasPrefixFold(value, "your")
}
