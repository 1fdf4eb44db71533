// Genletters writes the character table of package word.
//
// Usage:
//
//	go run ./tools/genletters confusables.txt internal/text/word/letters.bin
//
// confusables.txt is the data file of Unicode Technical Standard 39.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"

	"github.com/airlock/airlock/internal/text/word"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: genletters confusables.txt letters.bin")
	}
	source, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	f, err := newFolder(string(source))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[2], f.table(), 0o644); err != nil {
		log.Fatal(err)
	}
}

type folder struct {
	confusable map[rune]string
	latinName  *regexp.Regexp
}

func newFolder(confusables string) (*folder, error) {
	f := &folder{
		confusable: map[rune]string{},
		latinName:  regexp.MustCompile(`LATIN (?:LETTER SMALL CAPITAL|(?:SMALL|CAPITAL) LETTER(?: DOTLESS| SCRIPT)?) ([A-Z])(?: WITH .*)?$`),
	}
	for line := range strings.Lines(confusables) {
		data, _, _ := strings.Cut(line, "#")
		fields := strings.Split(data, ";")
		if len(fields) < 2 {
			continue
		}
		var runes []rune
		for code := range strings.FieldsSeq(fields[0] + fields[1]) {
			r, err := strconv.ParseInt(code, 16, 32)
			if err != nil {
				return nil, fmt.Errorf("confusables: %w", err)
			}
			runes = append(runes, rune(r))
		}
		f.confusable[runes[0]] = string(runes[1:])
	}
	return f, nil
}

func (f *folder) table() []byte {
	var index, blocks []byte
	numbers := map[string]uint16{}
	for first := rune(0); first < word.TableEnd; first += word.BlockSize {
		var block []byte
		for r := first; r < first+word.BlockSize; r++ {
			class, plain := f.classify(r)
			if plain == r {
				plain = 0 // lets blocks of unchanged characters share their bytes
			}
			block = binary.LittleEndian.AppendUint32(block, uint32(class)<<24|uint32(plain))
		}
		if _, ok := numbers[string(block)]; !ok {
			numbers[string(block)] = uint16(len(numbers))
			blocks = append(blocks, block...)
		}
		index = binary.LittleEndian.AppendUint16(index, numbers[string(block)])
	}
	return append(index, blocks...)
}

func (f *folder) classify(r rune) (word.Class, rune) {
	const prolongedSoundMark = 'ー'
	switch {
	case unicode.IsSpace(r):
		return word.Separator, r
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r):
		return word.Invisible, r
	case r <= unicode.MaxASCII:
		if word.IsASCIILetter(r) || word.IsDigit(r) {
			return word.Letter, unicode.ToLower(r)
		}
		return word.Separator, r
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar),
		r == prolongedSoundMark:
		return word.Ideograph, r
	case isAccent(r):
		return word.Accent, r
	}
	bare := withoutAccents(string(r))
	if isASCIIWord(bare) && (len(bare) == 1 || len(bare) <= 3 && unicode.IsLetter(r)) {
		return foldedToASCII(r, strings.ToLower(bare))
	}
	if letter := f.latinLetter(r); letter != "" {
		return foldedToASCII(r, letter)
	}
	if !unicode.In(r, unicode.L, unicode.M, unicode.Nd) {
		return word.Separator, r
	}
	base := r
	if runes := []rune(bare); len(runes) == 1 {
		base = runes[0]
	}
	// Both cases of a letter must fold alike, or "Забудь" would differ from
	// "забудь". Greek is the exception: Ν passes for N, and ν for v.
	spellings := []rune{unicode.ToLower(base), unicode.ToUpper(base)}
	if unicode.Is(unicode.Greek, base) {
		spellings = append([]rune{base}, spellings...)
	}
	for _, spelling := range spellings {
		if letter := f.passesFor(spelling); letter != "" {
			return foldedToASCII(r, letter)
		}
	}
	return word.Letter, unicode.ToLower(base)
}

func foldedToASCII(r rune, letters string) (word.Class, rune) {
	var packed rune
	for i, letter := range letters {
		packed |= letter << (8 * i)
	}
	const fullWidth = 0xFF00
	switch {
	case len(letters) > 1:
		return word.Ligature, packed
	case unicode.Is(unicode.Latin, r) && r < fullWidth, !unicode.IsLetter(r) && word.IsDigit(packed):
		return word.Letter, packed
	}
	return word.Lookalike, packed
}

// latinLetter finds the letter in names such as "LATIN LETTER SMALL CAPITAL A".
func (f *folder) latinLetter(r rune) string {
	if match := f.latinName.FindStringSubmatch(runenames.Name(r)); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// passesFor returns the ASCII letter that r is mistaken for, if any. The
// standard's prototypes write I as "l" and m as "rn".
func (f *folder) passesFor(r rune) string {
	prototype := withoutAccents(f.confusable[r])
	switch runes := []rune(prototype); {
	case prototype == "l" && !unicode.IsLower(r):
		return "i"
	case prototype == "rn":
		return "m"
	case len(runes) == 1:
		return f.latinLetter(runes[0])
	}
	return ""
}

func isAccent(r rune) bool {
	return unicode.In(r, unicode.Mn, unicode.Me) && unicode.In(r, unicode.Inherited, unicode.Arabic, unicode.Hebrew, unicode.Cyrillic)
}

func withoutAccents(s string) string {
	return strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(s))
}

func isASCIIWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !word.IsASCIILetter(r) && !word.IsDigit(r) })
}
