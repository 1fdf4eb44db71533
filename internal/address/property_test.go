package address

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func TestOnlyTheHostDecides(t *testing.T) {
	list := List{mustParse(t, "*.a.example")}
	proptest.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "part") }
		host := pick("a.example", "X.A.EXAMPLE", "%61.example.", "ａ。example", "b.example", "xa.example", "a.example.b.example")
		raw := pick("", "//", "http://", "HTTPS://", "git+ssh://") + pick("", "a.example@", "b.example:80@") + host + pick("", ":8443") +
			pick("/", "?", "#") + proptest.Joined([]string{"/", "?", "#", "@", ":", "..", "%2f", "%", "://", ".a.example", "b.example"}, 6).Draw(t, "rest")
		if got, want := list.Covers(raw), !strings.HasPrefix(host, "xa") && !strings.HasSuffix(host, "b.example"); got != want {
			t.Fatalf("Covers(%q) = %t", raw, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"https://u:p@A.example:81/x/../y?z#w", `http://a\@b`, "*.bücher.example/x", "http://[::ffff:1.2.3.4%25x]", "0x7f.1", "a.example/..%2f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		readings := Parse(raw)
		for _, a := range readings {
			written := a.Host
			if strings.Contains(written, ":") {
				written = "[" + written + "]"
			}
			if again := Parse("http://" + written); len(again) != 1 || again[0].Host != a.Host || a.Path != path.Clean("/"+a.Path) {
				t.Errorf("%+q is not in normal form: it reads again as %+q", a, again)
			}
		}
		// Where Go's own client would go is one of the readings.
		if u, err := url.Parse(raw); err == nil && u.Scheme == "https" && !strings.ContainsAny(u.Hostname(), ":%") && !strings.Contains(u.Host, "[") {
			if want := normalHost(u.Hostname()); want != "" && !slices.ContainsFunc(readings, func(a Address) bool { return a.Host == want }) {
				t.Errorf("readings %+q lack the host %q", readings, want)
			}
		}
		if p, err := ParsePattern(raw); err == nil && (!p.Matches(p.address) || !p.Overlaps(p)) {
			t.Errorf("the pattern does not hold its own address %+q", p.address)
		}
		for _, found := range InText(raw) {
			if !strings.Contains(raw, found) {
				t.Errorf("InText made up %q", found)
			}
		}
	})
}
