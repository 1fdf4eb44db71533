package address

import (
	"strings"
	"testing"
)

func mustParse(t *testing.T, source string) Pattern {
	t.Helper()
	p, err := ParsePattern(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCovers(t *testing.T) {
	tests := []struct{ pattern, inside, outside string }{
		{"a.example", "https://A.example:8443/x a.example?x", "www.a.example aa.example a.example.org https://a.example@b.example /a.example"},
		{"*.a.example", "a.example https://x.y.a.example", `xa.example https://b.example?x.a.example https://b.example/.a.example https://b.example\@a.example`},
		{"a.example:8080", "http://a.example:8080/x", "http://a.example a.example a.example:808"},
		{"a.example:443", "https://a.example a.example", "http://a.example"},
		{"https://a.example:*/docs", "http://a.example:1/docs", "http://a.example:1"},
		{"https://a.example/", "http://a.example a.example:81", "b.example"},
		{"https://a.example:443", "https://a.example", "http://a.example"},
		{"https://*.a.example/docs/*", "https://x.a.example/docs https://a.example/docs/x?y", "http://a.example/docs https://a.example/docs2"},
		{"a.example/docs", "a.example/x/../docs", "a.example/docs/../x a.example/x/..%2Fdocs a.example/docs/..%2Fx a.example/Docs"},
		{"a.example/@team", "https://a.example/@team/x", "a.example"},
		{"Bücher.example", "xn--bcher-kva.example bücher.example", "bucher.example"},
		{"192.0.2.1", "http://0xc0000201 [::ffff:c000:201]", "192.0.2.10"},
		{"[2001:db8::1]:81", "http://[2001:db8:0::1]:81", "http://[2001:db8::1]"},
	}
	for _, tt := range tests {
		t.Run(tt.pattern, func(t *testing.T) {
			list := List{mustParse(t, "unrelated.example"), mustParse(t, tt.pattern)}
			for addresses, want := range map[string]bool{tt.inside: true, tt.outside: false} {
				for raw := range strings.FieldsSeq(addresses) {
					if got := list.Covers(raw); got != want {
						t.Errorf("Covers(%q) = %t", raw, got)
					}
				}
			}
		})
	}
}

func TestParsePatternRefusesWhatWouldMeanSomethingElse(t *testing.T) {
	for _, source := range []string{
		"", "*", "*.", "*a.example", "a.*.example", ".a.example", "https://.a.example", "/docs", "a.example/*/x", "a.example?x", "a.example#x",
		"a.example:99999", "a.example:http", "a.example@b.example", "a.example, b.example", "a.example/x b.example", `a.example\x`, "2001:db8::1", "C:/work",
	} {
		if p, err := ParsePattern(source); err == nil {
			t.Errorf("%q was read as %+v", source, p.address)
		}
	}
}

func TestOverlaps(t *testing.T) {
	tests := []struct {
		a, b string
		want bool
	}{
		{"a.example:1/x", "A.example", true},
		{"*.a.example", "x.a.example", true},
		{"*.a.example", "*.example", true},
		{"a.example", "x.a.example", false},
		{"*.a.example", "xa.example", false},
	}
	for _, tt := range tests {
		if a, b := mustParse(t, tt.a), mustParse(t, tt.b); a.Overlaps(b) != tt.want || b.Overlaps(a) != tt.want {
			t.Errorf("%s and %s: want %t both ways", a, b, tt.want)
		}
	}
}
