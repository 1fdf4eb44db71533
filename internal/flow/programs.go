package flow

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/textfile"
)

func (p *Plan) exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// textOf returns the content of a file that the agent wrote: as this call
// writes it, as it is on disk, or as the session saw it written.
func (p *Plan) textOf(file string) *string {
	var parts []string
	for _, w := range slices.Backward(p.writes) {
		if w.path == file && w.content.text != nil {
			if parts = append(parts, *w.content.text); w.whole {
				slices.Reverse(parts)
				return new(strings.Join(parts, "\n"))
			}
		}
	}
	if text, err := textfile.Read(file, smallFile); err == nil {
		parts = append(parts, strings.ReplaceAll(text, "\x00", ""))
	} else {
		for _, row := range slices.Backward(facts(p.Session, scriptFact, 2)) {
			if row[0] == file {
				parts = append(parts, row[1])
			}
		}
	}
	if parts == nil {
		return nil
	}
	slices.Reverse(parts)
	return new(strings.Join(parts, "\n"))
}

// execute handles code that arrives as data, and reports whether that is all there is to say.
func (in invocation) execute(code data, name string) bool {
	switch {
	case code.fetched != "":
		in.add(effect{kind: runsDownload, target: code.fetched, words: list(name)})
	case code.veiled && code.text == nil:
		in.add(effect{kind: unreadable, target: "runs commands that it decodes first"})
	default:
		return false
	}
	return true
}

// runFile handles a file that is run, by the interpreter given or by itself.
func (in invocation) runFile(word string, args []string, interpreter string) (out data) {
	if strings.Contains(word, "://") {
		in.add(effect{kind: runsDownload, target: originOf(word)})
		return data{}
	}
	if shell.StartsWithHole(word) && shell.Fill(word, "") == "" { // process substitution
		code := in.substituted(word)
		if holes := shell.Holes(word); len(holes) == 1 {
			code.text = in.outputOf(holes[0].Output).text
		}
		return in.runText(code, args, interpreter)
	}
	for _, named := range in.pathsOf(in.Command, word) {
		for _, file := range in.spellings(named) {
			if in.execute(in.labelled(file), filepath.Base(file)) || !in.wrote(file) {
				continue
			}
			if text := in.textOf(file); text != nil {
				out = out.with(in.runText(data{text: text}, args, languageOf(file, *text, interpreter)))
			}
		}
	}
	return out
}

// languageOf returns "sh" for a shell script, and otherwise anything else.
func languageOf(file, text, interpreter string) string {
	first, _, _ := strings.Cut(text, "\n")
	switch {
	case interpreter != "":
		return interpreter
	case strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh"), hasAnySuffix(file, ".py", ".js", ".mjs", ".ts", ".rb", ".pl"):
		return "other"
	}
	return "sh"
}

func (in invocation) runText(code data, args []string, language string) data {
	switch {
	case in.execute(code, "") || code.text == nil:
		return data{}
	case language == "sh" || language == "":
		return in.script(*code.text, in.Command, args)
	}
	given := in.substituted(args...).with(in.substituted(*code.text))
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			given = given.with(data{secrets: in.files(arg).secrets})
		}
	}
	if in.stdin.text != code.text {
		given = given.with(in.stdin)
	}
	return in.code(shell.Fill(*code.text, "x")+"\n"+quotedAddresses(args), in.folderOf(in.Command), given, false)
}

func quotedAddresses(args []string) (text string) {
	for _, arg := range args {
		if strings.Contains(arg, "://") {
			text += strconv.Quote(shell.Fill(arg, "x")) + "\n"
		}
	}
	return text
}

// computedProgram handles a command whose very name is substituted.
func (in invocation) computedProgram() data {
	if known := in.known(in.Program); !shell.HasHoles(known) {
		return in.script(known+` "$@"`, in.Command, in.Args)
	}
	if !in.execute(in.substituted(in.Program), "") && slices.ContainsFunc(in.Args, func(arg string) bool { return strings.Contains(arg, "://") }) {
		return in.as(append([]string{"curl"}, in.Args...))
	}
	return in.filter()
}

func (in invocation) shell() data {
	script, _ := shell.ScriptOf(in.Command)
	o := in.options("-o -O --rcfile")
	switch {
	case in.Name == "eval":
		script = strings.Join(in.Args, " ")
	case in.Name == "source" || in.Name == ".":
		if file := o.operand(0); file == "/dev/stdin" {
			return in.runText(in.stdin, nil, "sh")
		}
		in.unvouched = in.unvouched || slices.ContainsFunc(in.pathsOf(in.Command, o.operand(0)), func(file string) bool { return in.wrote(file) && !in.isCredential(file) })
		return in.runFile(o.operand(0), o.after(1), "sh")
	case o.has("-n"):
		return data{}
	case len(o.rest) > 0 && !parseOptions(in.Args[:len(in.Args)-len(o.rest)], "-o").has("-c -s") && !list("- /dev/stdin").has(o.rest[0]):
		return in.runFile(o.rest[0], o.rest[1:], "sh")
	case script == "":
		return in.runText(in.stdin, o.rest, "sh")
	}
	// The script's own commands have been listed, and one that is all hole is a computed program there.
	if words := strings.Fields(script); len(words) > 0 && shell.HasHoles(script) && in.Name == "eval" {
		in.execute(data{fetched: in.substituted(script).fetched}, "")
	}
	return data{}
}

func (in invocation) interpreter() data {
	const inlineFlags list = "-c -e -E -p --eval --print -Command -command"
	inline := inlineFlags
	if in.Name == "php" {
		inline = "-r"
	} else if in.Name == "perl" || in.Name == "ruby" {
		inline = "-e -E"
	} else if in.Name == "pytest" || in.Name == "java" {
		inline = ""
	}
	valued := inline + " -m -W -X -r --require --import --loader -I -cp -classpath -k -File"
	o := in.options(valued)
	own := parseOptions(in.Args[:len(in.Args)-len(o.rest)], valued)
	out := data{local: "the output of " + in.Name}
	switch module := own.value("-m"); {
	case isPython(in.Name) && list("pip pipx twine pytest").has(module):
		return in.as(in.Args[slices.Index(in.Args, module):])
	case isPython(in.Name) && module != "":
		return in.filter()
	case own.has(inline):
		code := strings.Join(own.values(inline), "\n")
		if list("pwsh powershell").has(in.Name) {
			in.guess(shell.Fill(code+" "+strings.Join(o.rest, " "), "x"))
			return out
		}
		if own.has("-i") && in.Name == "perl" {
			in.writeTo(in.literal(code), false, o.rest...)
		}
		if shell.Fill(code, "") == "" {
			return in.runText(in.substituted(code), nil, in.Name)
		}
		return in.stdin.with(in.runText(data{text: &code}, o.rest, in.Name))
	case own.has("-EncodedCommand") || list("-enc -EncodedCommand -encodedcommand -e").hasAny(in.Args) && list("pwsh powershell").has(in.Name):
		in.add(effect{kind: unreadable, target: "runs encoded commands"})
	case len(o.rest) == 0 || o.rest[0] == "-":
		return in.runText(in.stdin, o.after(1), in.Name).with(out)
	default:
		words := o.rest
		if in.Name == "deno" && len(words) > 1 {
			words = parseOptions(words[1:], "").rest
		}
		if len(words) > 0 {
			out = in.runFile(words[0], words[1:], in.Name).with(in.filter())
		}
	}
	return out
}

// runProject handles a build tool: it runs whatever the folder's files say.
func (in invocation) runProject(o options) data {
	verb := o.operand(0)
	folder := in.Paths.Expand(shell.Fill(o.value("-C --prefix"), "x"), in.folderOf(in.Command))
	isNode := list("npm pnpm yarn bun").has(in.Name)
	if list("install i ci run test t start build generate exec").has(verb) && (in.Name != "go" || verb != "build") || in.Name == "make" {
		in.execute(in.labelled(folder), filepath.Base(folder))
	}
	switch {
	case in.Name == "go" && verb == "run", in.Name == "bun" && strings.Contains(last(o.operands[:min(2, len(o.operands))]), "."):
		return in.runFile(last(o.operands[:min(2, len(o.operands))]), o.after(2), in.Name)
	case !isNode:
		return data{}
	case verb == "run" || verb == "run-script":
		verb = o.operand(1)
	case list("i ci add").has(verb) || verb == "":
		verb = "install"
	}
	manifest := filepath.Join(folder, "package.json")
	if !in.wrote(manifest) {
		return data{}
	}
	var out data
	if text := in.textOf(manifest); text != nil {
		names := []string{"pre" + verb, verb, "post" + verb}
		if verb == "install" {
			names = append(names, "prepare")
		}
		for _, name := range names {
			out = out.with(in.script(jsonString(*text, name), in.Command, nil))
		}
	}
	return out
}

// jsonString returns the string that last follows a key. It works on a fragment, which is all that an edit shows.
func jsonString(text, key string) string {
	i := strings.LastIndex(text, strconv.Quote(key))
	rest, isKey := strings.CutPrefix(strings.TrimSpace(text[max(i, 0):][min(len(key)+2, len(text)):]), ":")
	quoted, err := strconv.QuotedPrefix(strings.TrimSpace(strings.ReplaceAll(rest, `\/`, "/")))
	if i < 0 || !isKey || err != nil {
		return ""
	}
	value, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
	return value
}

func (in invocation) make() data {
	o := in.options("-C -f --file -j -l")
	in.runProject(o)
	out := data{local: "the output of make"}
	file := in.Paths.Expand(shell.Fill(filepath.Join(o.value("-C"), last(append([]string{"Makefile"}, o.values("-f --file")...))), "x"), in.folderOf(in.Command))
	if in.execute(in.labelled(file), "") || o.has("-n") || !in.wrote(file) {
		return out
	}
	if text := in.textOf(file); text != nil {
		out = out.with(in.script(recipes(*text, o.operands), in.Command, nil))
	}
	return out
}

// recipes returns the commands of some targets and of what they need; of the first, if none is given.
func recipes(makefile string, targets []string) string {
	const deepest = 4
	targets = slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return strings.Contains(target, "=") })
	var script strings.Builder
	for pass := range deepest {
		wanted := false
		for line := range strings.Lines(makefile) {
			if command, ok := strings.CutPrefix(line, "\t"); ok {
				if wanted && pass == deepest-1 {
					script.WriteString(strings.TrimLeft(command, "@-+"))
				}
			} else if names, needs, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(needs, "=") && !strings.HasPrefix(line, ".") && !strings.ContainsAny(names, "=#") {
				if len(targets) == 0 {
					targets = strings.Fields(names)
				}
				if wanted = list(names).hasAny(targets); wanted && len(targets) < 64 {
					targets = append(targets, strings.Fields(needs)...)
				}
			}
		}
	}
	return strings.NewReplacer("$$", "$", "$(shell ", "$(").Replace(closeVariables(script.String()))
}

// closeVariables turns make's $(NAME) into the shell's ${NAME}.
func closeVariables(script string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(script, "$(")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if name, _, closed := strings.Cut(after[:min(len(after), 64)], ")"); closed && !strings.HasSuffix(before, "$") && !strings.ContainsAny(name, " (") {
			out.WriteString("${" + name + "}")
			script = after[len(name)+1:]
			continue
		}
		out.WriteString("$(")
		script = after
	}
}
