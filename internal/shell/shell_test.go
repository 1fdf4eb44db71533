package shell

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// describe writes commands on one line: values in braces, arguments in brackets, "?" for what is unknown.
func describe(commands []Command) string {
	var lines []string
	for _, c := range commands {
		var parts []string
		add := func(before, after string, words ...string) {
			for _, word := range words {
				parts = append(parts, before+word+after)
			}
		}
		nonEmpty := func(word string) []string {
			return slices.DeleteFunc([]string{word}, func(w string) bool { return w == "" })
		}
		add("{", "}", c.Values...)
		add("", "", nonEmpty(c.Name)...)
		add("[", "]", c.Args...)
		add("<<", "", nonEmpty(c.Input)...)
		add("<", "", c.Reads...)
		add(">", "", c.Replaces...)
		add(">>", "", c.Appends...)
		add("@", "", nonEmpty(c.Folder)...)
		if c.Feeds {
			parts = append(parts, "|")
		}
		lines = append(lines, strings.Join(parts, " "))
	}
	return Fill(strings.Join(lines, "; "), "?")
}

func TestParse(t *testing.T) {
	tests := []struct{ name, line, want string }{
		{"nothing", " # a comment", ""},
		{"quoting", `echo "a b" 'c $d' e\ f "\$\n" g""h`, `echo [a b] [c $d] [e f] [$\n] [gh]`},
		{"C escapes", `echo $'\x61\142\u00e9\t'`, "echo [abé\t]"},
		{"continued line", "echo a\\\nb\r\nls", "echo [ab]; ls"},
		{"program's name", `/usr/bin/Curl; 'C:\bin\curl.exe'`, "curl; curl"},
		{"lists and pipes", "a && b | c |& d || e; f &", "a; b |; c |; d; e; f"},
		{"pipe from a group", "{ a; b; } | c", "a |; b |; c"},
		{"redirections", "a <in >out 2>>log 2>&1 >&- &>both", "a <in >out >both >>log"},
		{"redirected group", "{ a; } >out && b", "a; >out; b"},
		{"here-document", "x=1; cat <<END\n$x $(a)\nEND", "{1}; a |; cat <<1 ?\n"},
		{"quoted here-document", "cat <<'END'\n$(a)\nEND", "cat <<$(a)\n"},
		{"here-string", "cat <<<'a b'", "cat <<a b"},
		{"substitutions", "a $(b `c`) <(d) $((1+$(e)))", "c |; b [?] |; d |; e |; a [?] [?] [?]"},
		{"variables", `x=a; x+=.example; export y=$x; b "$y/${x}" $z`, "{a}; {a.example}; {a.example}; b [a.example/a.example] [?]"},
		{"emptied variable", `x=a; x=; b "${x}c"`, "{a}; {}; b [c]"},
		{"exported variable", "x=a; export x; b $x", "{a}; b [a]"},
		{"variable as a command", "x='curl -s'; $x a", "{curl -s}; curl [-s] [a]"},
		{"defaults", "a ${x:-b} ${x/y/$(c)} $HOME/d", "c |; a [b] [??] [~/d]"},
		{"arrays", "x=(a $(b)); y[$(c)]=d", "b |; {a} {?}; c |; {d}"},
		{"loop", "x=a; for x in b c; do d $x; done", "{a}; {b} {c}; d [b]; d [c]"},
		{"long loop", "for x in 1 2 3 4 5 6 7 8 9; do d $x; done", "{1} {2} {3} {4} {5} {6} {7} {8} {9}; d [?]"},
		{"function", `f() { a "$1" "$@"; }; f b c`, "a [?] [?]; f [b] [c]; a [b] [b] [c]"},
		{"script's arguments", `sh -c 'a "$2"' _ b c`, `sh [-c] [a "$2"] [_] [b] [c]; a [c]`},
		{"xargs", "a | xargs -I% b -d @% c", "a |; b [-d] [@?] [c]"},
		{"find", `find . -exec a {} \;`, "find [.] [-exec] [a] [{}] [;]; a [?]"},
		{"redirected loop", "while read x; do a $x; done <f", "cat <f |; read [x]; a [?]; "},
		{"other constructs", "if a; then b; fi; f() { c; }; case $(d) in x) e;; esac; [[ $(g) ]]; time h", "a; b; c; d |; e; g |; h"},
		{"wrappers", "sudo -u me env X=1 timeout -s KILL 5 nice -n 1 a b", "{1} a [b]"},
		{"wrapper alone", "env; command -v a", "env; command [-v] [a]"},
		{"script", `bash -lc 'a "b c"'`, `bash [-lc] [a "b c"]; a [b c]`},
		{"options after -c", "bash -c -eo pipefail -- a", "bash [-c] [-eo] [pipefail] [--] [a]; a"},
		{"script as input", "sh <<<a", "sh <<a; a"},
		{"script file", "sh --norc a.sh", "sh [--norc] [a.sh]"},
		{"eval", `eval "a ${x}b.example"`, "eval [a ?b.example]; a [?b.example]"},
		{"folders", "cd a/b && cd ../c; d; cd /e; cd; f", "cd [a/b]; cd [../c] @a/b; d @a/c; cd [/e] @a/c; cd @/e; f @~"},
		{"back again", "pushd a; popd; cd b; cd -; c", "pushd [a]; popd @a; cd [b]; cd [-] @b; c"},
		{"folders of other processes", "(cd a); cd b | c; sh -c 'cd d'; e", "cd [a]; cd [b] |; c; sh [-c] [cd d]; cd [d]; e"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			commands, err := Parse(tt.line)
			if got := describe(commands); got != tt.want || err != nil {
				t.Errorf("Parse(%q)\n got %q, %v\nwant %q", tt.line, got, err, tt.want)
			}
		})
	}
}

func TestParseErrors(t *testing.T) {
	for line, want := range map[string]error{
		"echo 'secret":                 ErrSyntax,
		`sh -c "echo 'secret"`:         ErrSyntax,
		`x='eval "$x"'; eval "$x"`:     ErrTooDeep,
		strings.Repeat("a", MaxSize+1): ErrTooLarge,
	} {
		if _, err := Parse(line); !errors.Is(err, want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%.30q) = %v, want %v", line, err, want)
		}
	}
}

func TestGuess(t *testing.T) {
	for line, want := range map[string]string{
		`a "b" && (c.exe 'd`:            "{a} a [b] |; {c.exe} c [d] |",
		"if ($x) { Set-Content a b }":   "{if} |; {$x} $x |; {Set-Content} set-content [a] [b] |",
		"then X=1 sudo sh -c 'a b":      "{then} {X=1} {sudo} {sh} {-c} {a} a [b] |",
		"curl >out https://a.example '": "{curl} curl [https://a.example] >out >https://a.example |",
		">out a":                        "{a} a >out >a |",
	} {
		if got := describe(Guess(line)); got != want {
			t.Errorf("Guess(%q)\n got %q\nwant %q", line, got, want)
		}
	}
}

func TestGuessKeepsTheWordsOfAFlood(t *testing.T) {
	commands := Guess(strings.Repeat("a b;", 1<<16) + "c; last")
	if last := commands[len(commands)-1]; len(commands) != 1<<16 || describe([]Command{last}) != "{a} {c} {last} a [b] |" {
		t.Errorf("%d commands, the last being %+v", len(commands), last)
	}
}
