package secret

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

// fragments are the pieces that finders react to.
func fragments() []string {
	all := []string{
		" ", "\n", `\n`, `\`, `"`, "'", "=", ": ", ":", "@", ".", "-", "_", "/", "?", "<", ">", "$", "%", "curl ", " -p", " -p ", "name: ", "value: ",
		"PASSWORD", "eyJ", "JQQJ9", "8Q~", "Bearer ", "Private-Lines: 1", armour("BEGIN", keyLabel), armour("END", keyLabel),
		randomFiller(1)(base62, 9), randomFiller(2)(base62, 64), randomFiller(3)(hexDigits, 32),
	}
	for _, keyword := range keywords {
		all = append(all, keyword.word)
	}
	return append(all, "ghp_", "glpat-", "sk-", "AKIA")
}

func fragmentText() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments()), 0, 60), func(parts []string) string { return strings.Join(parts, "") })
}

// checkInvariants holds for any text at all.
func checkInvariants(t interface{ Fatalf(string, ...any) }, text string) {
	var want strings.Builder
	end := 0
	for _, m := range Find(text) {
		if m.Kind == "" || m.Start < end || m.End <= m.Start || m.End > len(text) {
			t.Fatalf("Find(%q) gives %v after a match that ends at %d", text, m, end)
		}
		want.WriteString(text[end:m.Start] + "[secret:" + m.Kind + "]")
		end = m.End
	}
	if got := Mask(text); got != want.String()+text[end:] {
		t.Fatalf("Mask(%q) = %q, which is not what Find reports", text, got)
	}
}

func TestMatchesAreOrderedAndMasked(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) { checkInvariants(t, fragmentText().Draw(t, "text")) })
}

func TestNoNeighbourHidesAToken(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(samples(randomFiller(rapid.Uint64().Draw(t, "seed")))).Draw(t, "sample")
		text := fragmentText().Draw(t, "before") + " " + s.lead + s.token + " " + fragmentText().Draw(t, "after")
		if masked := Mask(text); strings.Contains(masked, s.token[len(s.token)-16:]) {
			t.Fatalf("the token is still in %q", masked)
		}
	})
}

func TestMaskingTwiceChangesNothing(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(samples(randomFiller(rapid.Uint64().Draw(t, "seed")))).Draw(t, "sample")
		form := rapid.SampledFrom(slices.Concat(assignments, surroundings)).Draw(t, "form")
		once := Mask(strings.Replace(form, "@", s.lead+s.token, 1))
		if twice := Mask(once); twice != once {
			t.Fatalf("%q became %q", once, twice)
		}
	})
}

func TestIndexSkipsNoRule(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		text := fragmentText().Draw(t, "text")
		var want []Match
		var resume [ruleCount + 1]int
		for at := range len(text) {
			for r := rule(ruleCount); r > 0; r-- {
				if at < resume[r] {
					continue
				}
				var m Match
				if m, resume[r] = r.try(text, at); m.Start < m.End {
					want = append(want, m)
				}
			}
		}
		if got := scan(text, sharedIndex()); !slices.Equal(got, want) {
			t.Fatalf("with the index %v, without it %v", got, want)
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, s := range samples(randomFiller(1)) {
		f.Add(s.lead + s.token)
	}
	for _, form := range assignments {
		f.Add(strings.Replace(form, "@", "s3cr3t-v4lu3", 1))
	}
	f.Add(strings.Join(fragments(), ""))
	f.Add(armoured(keyLabel, keyLines(randomFiller(1), 64, 2)))
	f.Fuzz(func(t *testing.T, text string) {
		checkInvariants(t, text)
		IsCredentialName(text)
	})
}
