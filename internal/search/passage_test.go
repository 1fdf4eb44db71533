package search

import (
	"strings"
	"testing"
)

func isQuote(quote string, of Document) bool {
	return len(quote) <= longestQuote && !strings.ContainsAny(quote, "\r\n") && (strings.Contains(of.Title, quote) || strings.Contains(of.Body, quote))
}

func TestSharedPassage(t *testing.T) {
	long := strings.Repeat("崩溃", 100)
	for _, tt := range []struct {
		name     string
		a, b     Document
		inA, inB string
	}{
		{
			"the report, not the template",
			templated(1, "PDF export crashes", "It is gone at once."), templated(2, "Lost my work", "Hello. Exporting made it crash! Please help."),
			"PDF export crashes", "Exporting made it crash!",
		},
		{
			"a line of a log, when the titles are no help",
			Document{Title: "Help", Body: "See:\r\n  panic: nil map in store.go\r\n"}, Document{Title: "Broken", Body: "panic: nil map in store.go:7"},
			"panic: nil map in store.go", "panic: nil map in store.go:7",
		},
		{"cut between characters", Document{Body: long}, Document{Body: long}, long[:198], long[:198]},
		{"nothing shared", Document{Title: "The crash"}, Document{Title: "The theme"}, "", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if inA, inB := SharedPassage(tt.a, tt.b); inA != tt.inA || inB != tt.inB {
				t.Errorf("got %q and %q", inA, inB)
			}
		})
	}
}
