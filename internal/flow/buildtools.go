package flow

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// runProject handles a build tool: it runs whatever the folder's files say.
func (in invocation) runProject(o options) data {
	verb := o.operand(0)
	folder := in.absolute(o.value("-C --prefix"))
	isNode := list("npm pnpm yarn bun").has(in.Name)
	if list("install i ci run test t start build generate exec").has(verb) && (in.Name != "go" || verb != "build") || in.Name == "make" {
		in.execute(in.labelled(folder), filepath.Base(folder))
	}
	switch {
	case in.Name == "go" && verb == "run", in.Name == "bun" && strings.Contains(last(o.operands[:min(2, len(o.operands))]), "."):
		return in.runFile(last(o.operands[:min(2, len(o.operands))]), o.after(2), in.Name)
	case in.Name == "dotnet" && strings.HasSuffix(verb, ".dll"):
		in.load(verb)
		return data{}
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
	file := in.absolute(filepath.Join(o.value("-C"), last(append([]string{"Makefile"}, o.values("-f --file")...))))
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
