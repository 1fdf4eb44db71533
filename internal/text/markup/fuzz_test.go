package markup

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func checkOrder(t interface{ Fatalf(string, ...any) }, text string, places []Place) {
	end := 0
	for _, place := range places {
		if place.Start < end || place.End <= place.Start || place.End > len(text) || place.Kind < Code || place.Kind > Annotation {
			t.Fatalf("%+q: %+v is out of order or bounds in %v", text, place, places)
		}
		end = place.End
	}
}

func checkInvariants(t interface{ Fatalf(string, ...any) }, text string, at int) {
	checkOrder(t, text, Covert(text))
	for _, syntax := range []Syntax{Unknown, Markdown, HTML} {
		all, allComplete := Find(text, syntax, Everything{})
		few, fewComplete := Find(text, syntax, spot(at))
		checkOrder(t, text, all)
		checkOrder(t, text, few)
		// Hidden places that overlap take the kind of the first, so only being hidden must agree.
		if got, want := min(kindAt(few, at), Comment), min(kindAt(all, at), Comment); got != want && allComplete && fewComplete {
			t.Fatalf("%+q, syntax %d, offset %d: narrow interest gives %v, Everything %v", text, syntax, at, few, all)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, e := range slices.Concat(htmlExamples(), markdownExamples(), terminalExamples()) {
		f.Add(unmark(e.marked), uint(len(e.marked)/2))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) { checkInvariants(t, text, int(at%uint(len(text)+1))) })
}

func TestInvariantsOnMixedTriggers(t *testing.T) {
	var pieces []string
	for _, f := range floods() {
		pieces = append(pieces, f.head, f.unit)
	}
	proptest.Check(t, func(t *rapid.T) {
		text := joined(oneOf(pieces...), 20, "").Draw(t, "text")
		checkInvariants(t, text, rapid.IntRange(0, len(text)).Draw(t, "at"))
	})
}
