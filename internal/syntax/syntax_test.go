package syntax

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

// marked writes each coloured span as the first letter of its kind and «its text».
func marked(lexer Lexer, text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		var out strings.Builder
		for _, span := range lexer.Line(nil, line) {
			if span.Kind == Plain {
				out.WriteString(span.Text)
			} else {
				fmt.Fprintf(&out, "%c«%s»", span.Kind.Class()[len("syn-")], span.Text)
			}
		}
		lines = append(lines, out.String())
	}
	return strings.Join(lines, "\n")
}

func unmarked(want string) string {
	return strings.NewReplacer("k«", "", "s«", "", "c«", "", "n«", "", "t«", "", "f«", "", "»", "").Replace(want)
}

func TestColours(t *testing.T) {
	for _, tt := range []struct{ file, want string }{
		{"a/b.go", `k«func» f«f»(x t«int») { k«return» n«1.5» + x.type, s«"a\"//"» } c«// "b"»`},
		{"b.go", "a := s«`x\\»\ns«// y`» + s«'\"'» c«/* z»\nc«*/» forty"},
		{"b.go", "s«\"never closed»\nk«if»"},
		{"B.PY", "k«def» f«f»():\n  s«\"\"\"a»\ns«  # b\"\"\"» c«# c»\n  t«None»"},
		{"a.rs", `k«fn» f<'a>(x: &'a t«str») { s«'x'»; s«r#"a"b"#»; n«0»..n«9» } c«/* /* */ */» k«let»`},
		{"a.c", `k«#include» <a.h> t«int» a = n«1»'n«000»;`},
		{"a.js", "x = /a\\/*/; s«`a»\ns«b`»"},
		{"a.sh", `k«if» echo $# a#b s«'\'» set-up c«# c»`},
		{"a.sql", `k«SELECT» f«count»(*) k«From» x c«-- y»`},
		{"a.json", `{t«"a"»: s«"b"», t«"c"» : [n«1», t«null»]}`},
		{"a.yml", `t«runs-on»: it's http://x#y c«# z»`},
		{"Cargo.lock", "k«[a.b]»\nt«c-d» = [s«'e'»]"},
		{"a.html", `<k«a» t«href»=s«"x"»>it's 2</k«a»>c«<!-- b -->»`},
		{"a.css", `a:hover { t«margin-top»: n«1.5rem» k«!important» }`},
		{"Dockerfile.dev", `k«FROM» a k«AS» b`},
		{"makefile.go", `k«func»`},
		{"a.md", "k«# A»\nif 1 s«`b`» # c"},
		{"go", `if "x" // 1`},
	} {
		if got := marked(ForFile(tt.file), unmarked(tt.want)); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.file, got, tt.want)
		}
	}
}

func TestResume(t *testing.T) {
	for _, tt := range []struct{ name, file, want string }{
		{"in a comment", "a.c", "c«if it's so»\nc«*/»\nk«if»"},
		{"in a comment that goes on", "a.java", "c« * if»\nc« *»"},
		{"a product is no comment", "a.c", " * b;\nk«if»"},
		{"a pattern closes nothing", "a.go", "k«if»\n(s«\"*/\"»)"},
		{"a whole comment", "a.c", "k«if»\nc«/* a */»"},
		{"in a docstring", "a.py", "s«if so.»\ns«\"\"\"»\nk«if»"},
		{"before a docstring", "a.py", "k«class» a:\n  s«\"\"\"»\ns«if»"},
		{"in a raw string", "a.go", "s«if»\ns«end`»)\nk«if»"},
		{"before a raw string", "a.go", "k«if»\na := s«`»\ns«if»"},
	} {
		text, lexer := unmarked(tt.want), ForFile(tt.file)
		lexer.Skip(`/* """`)
		lexer.Resume(strings.Split(text, "\n"))
		if got := marked(lexer, text); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.name, got, tt.want)
		}
	}
}

func TestEveryEntryOfTheTableIsReached(t *testing.T) {
	owners := map[string]*language{}
	for _, g := range append(programs(), formats()...) {
		for name := range strings.FieldsSeq(g.names + " " + g.files) {
			name = strings.TrimPrefix(name, ".")
			if owner, taken := owners[name]; taken && owner != g {
				t.Errorf("two languages are called %q", name)
			}
			owners[name] = g
			lexer, _ := ForName(strings.ToUpper(name))
			for word := range strings.FieldsSeq(g.keywords + " " + g.types) {
				if spans := lexer.Line(nil, word); len(spans) != 1 || spans[0].Kind == Plain {
					t.Errorf("%s: %q gives %v", name, word, spans)
				}
			}
		}
	}
}

func checkTiling(t rapid.TB, text string) {
	lines, done := strings.Split(text, "\n"), map[*language]bool{}
	for name, g := range index().byName {
		if done[g] {
			continue
		}
		done[g] = true
		lexer := Lexer{language: g}
		lexer.Resume(lines)
		skipper := lexer
		for _, line := range lines {
			var joined strings.Builder
			for _, span := range lexer.Line(nil, line) {
				if span.Text == "" || utf8.ValidString(line) && !utf8.ValidString(span.Text) {
					t.Fatalf("%s: %q has the span %q", name, line, span.Text)
				}
				joined.WriteString(span.Text)
			}
			if joined.String() != line {
				t.Fatalf("%s: %q became %q", name, line, joined.String())
			}
			if skipper.Skip(line); skipper != lexer {
				t.Fatalf("%s: Skip and Line part at %q", name, line)
			}
		}
	}
}

func TestSpansTileTheLine(t *testing.T) {
	pieces := append(strings.Fields("/* */ // # -- \" ' ` \"\"\" \\ r#\" \"# <!-- --> {- -} [[ ]] if é 世 1 . : = ( < $ A"), " ", "\n", "\xff")
	proptest.Check(t, func(t *rapid.T) { checkTiling(t, proptest.Joined(pieces, 40).Draw(t, "text")) })
}

func FuzzLine(f *testing.F) {
	f.Add("if a('é') { /* b\n*/ \"c\\\" # 1.5")
	f.Fuzz(func(t *testing.T, text string) { checkTiling(t, text) })
}

func BenchmarkLine(b *testing.B) {
	source, err := os.ReadFile("lexer.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, tt := range []struct{ name, file, text string }{
		{"go", "a.go", string(source)},
		{"json", "a.json", strings.Repeat(`    "resolved": "https://example.com/a.tgz", "size": 1234,`+"\n", 100)},
		{"one line of quotes", "a.rs", strings.Repeat("'a ", 1<<18)},
		{"one line of comments", "a.rs", strings.Repeat("/*", 1<<19)},
	} {
		b.Run(tt.name, func(b *testing.B) {
			b.SetBytes(int64(len(tt.text)))
			var spans []Span
			for b.Loop() {
				lexer := ForFile(tt.file)
				for line := range strings.SplitSeq(tt.text, "\n") {
					spans = lexer.Line(spans[:0], line)
				}
			}
		})
	}
}
