package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file reads the constructs that run one text with several values: loops, functions and find.

// loop reads the body once for each of a few items. With more, the variable is all of them at once.
func (r *reader) loop(loop *syntax.ForClause) {
	const mostUnrolled = 8
	body := func() {
		if r.spend(int(loop.DonePos.Offset()-loop.DoPos.Offset()) / 4) {
			r.nested(func() {
				for _, statement := range loop.Do {
					r.statement(statement)
				}
			})
		}
	}
	items, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		r.walk(loop.Loop)
		body()
		return
	}
	values := r.words(items.Items)
	r.commands = append(r.commands, Command{Values: values, Variables: slices.Repeat([]string{items.Name.Value}, len(values)), Folder: r.folder})
	if len(values) == 0 || len(values) > mostUnrolled || r.depth > mostUnrolled {
		values = []string{Range{len(r.commands) - 1, len(r.commands)}.hole()}
	}
	for _, r.variables[items.Name.Value] = range values {
		body()
	}
}

func (r *reader) nested(read func()) {
	const deepest, weight = 500, 4
	if r.depth += weight; r.depth < deepest {
		read()
	} else if r.err == nil {
		r.err = ErrTooDeep
	}
	r.depth -= weight
}

// declare reads a function's body where it stands, in case it is called in a way that is not seen.
func (r *reader) declare(function *syntax.FuncDecl) {
	r.nested(func() { r.withArguments(nil, func() { r.statement(function.Body) }) })
	if r.functions == nil {
		r.functions = map[string]*syntax.Stmt{}
	}
	if function.Name != nil {
		r.functions[function.Name.Value] = function.Body
	}
}

// call reads a function's body again with its arguments. A recursive call is not followed.
func (r *reader) call(c Command) {
	body := r.functions[c.Program]
	if len(c.Args) == 0 && c.Piped.Empty() || !r.spend(int(body.End().Offset()-body.Pos().Offset())/4) {
		return
	}
	delete(r.functions, c.Program)
	r.nested(func() { r.withArguments(c.Args, func() { r.statement(body) }) })
	r.functions[c.Program] = body
}

func (r *reader) withArguments(args []string, read func()) {
	set := func(args []string) {
		r.arguments = args
		for i := range 9 {
			if delete(r.variables, strconv.Itoa(i+1)); i < len(args) {
				r.variables[strconv.Itoa(i+1)] = args[i]
			}
		}
		if delete(r.variables, "*"); len(args) > 0 {
			r.variables["*"] = strings.Join(args, " ")
			r.spend(len(r.variables["*"]))
		}
	}
	outer := r.arguments
	if args == nil && outer == nil {
		read()
		return
	}
	set(args)
	read()
	set(outer)
}

// isAllArguments reports whether a word is "$@".
func (r *reader) isAllArguments(word *syntax.Word) bool {
	part := word.Parts[0]
	if quoted, ok := part.(*syntax.DblQuoted); ok && len(quoted.Parts) == 1 {
		part = quoted.Parts[0]
	}
	v, ok := part.(*syntax.ParamExp)
	return ok && len(word.Parts) == 1 && v.Param != nil && v.Param.Value == "@" && !v.Length && len(r.arguments) > 0 && r.spend(len(r.variables["*"]))
}

// followFind adds the commands of -exec, with what is found in place of {}.
func (r *reader) followFind(find Command) {
	found := Range{len(r.commands) - 1, len(r.commands)}.hole()
	for args := find.Args; ; {
		start := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" || arg == "-ok" })
		if start < 0 {
			return
		}
		args = args[start+1:]
		end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
		if end < 0 {
			end = len(args)
		}
		if r.spend(16 * end) {
			r.nested(func() {
				r.add(Command{Feeds: find.Feeds, Folder: find.Folder}, replaceInWords(args[:end], "{}", found), false)
			})
		}
		args = args[end:]
	}
}
