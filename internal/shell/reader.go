package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A reader walks a parsed line in the order in which it would run.
type reader struct {
	commands  []Command
	variables map[string]string
	arguments []string
	functions map[string]*syntax.Stmt
	// piped is what the commands being read get as their input.
	piped Range
	// folder is where cd has led, and previous where it led from.
	folder, previous string
	// feeding counts the pipes and substitutions that the output goes into.
	feeding int
	// budget is how many more bytes scripts and variables may expand to.
	budget int
	// depth counts the scripts and nodes that are open.
	depth int
	err   error
}

func (r *reader) spend(bytes int) bool {
	if r.budget -= bytes; r.budget < 0 && r.err == nil {
		r.err = ErrTooDeep
	}
	return r.err == nil
}

func (r *reader) script(text string) {
	if !r.spend(len(text) + 64) {
		return
	}
	file, err := parseScript(r.holesAsVariables(text))
	if err != nil {
		r.err = err
		return
	}
	r.walk(file)
}

func (r *reader) walk(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.statement(node)
		case *syntax.Word:
			r.word(node)
		case *syntax.ForClause:
			r.loop(node)
		case *syntax.FuncDecl:
			r.declare(node)
		case nil: // the end of a node that the default case opened
			r.depth--
		default:
			// The parser builds 1+1+… and elif chains without recursion, but they are walked with it.
			const deepest = 500
			if r.depth == deepest && r.err == nil {
				r.err = ErrTooDeep
			}
			if r.err == nil {
				r.depth++
				return true
			}
		}
		return false
	})
}

func (r *reader) statement(statement *syntax.Stmt) {
	if r.err != nil {
		return
	}
	c := Command{Feeds: r.feeding > 0, Folder: r.folder, Piped: r.piped}
	r.redirect(&c, statement.Redirs)
	var words []string
	defer func(piped Range) { r.piped = piped }(r.piped)
	_, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall && statement.Cmd != nil && (c.Reads != nil || c.Input != "") {
		// A group reads its redirected input as if from cat.
		r.commands = append(r.commands, Command{Name: "cat", Reads: c.Reads, Input: c.Input, Feeds: true, Folder: r.folder})
		r.piped, c.Reads, c.Input = Range{len(r.commands) - 1, len(r.commands)}, nil, ""
	}
	first := len(r.commands)
	switch node := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.assign(&c, node.Assigns)
		words = r.words(node.Args)
	case *syntax.DeclClause:
		r.assign(&c, node.Args)
		if !slices.ContainsFunc(node.Args, func(a *syntax.Assign) bool { return a.Name != nil }) {
			words = []string{node.Variant.Value} // with no name, it prints them all
		}
	case *syntax.BinaryCmd:
		r.chain(node)
	case *syntax.Subshell:
		r.walk(node)
		r.folder = c.Folder
	default:
		r.walk(node)
	}
	if !isCall {
		c.Inner = Range{first, len(r.commands)}
	}
	r.add(c, words, len(statement.Redirs) > 0)
}

func (r *reader) add(c Command, words []string, redirected bool) {
	if words = unwrap(&c, words); len(words) > 0 {
		c.Program, c.Name, c.Args = words[0], ProgramName(words[0]), words[1:]
	}
	if c.Name == "" && c.Values == nil && !redirected {
		return
	}
	r.commands = append(r.commands, c)
	if c.Name == "" {
		return
	}
	at := len(r.commands) - 1
	r.follow(c)
	r.commands[at].Inner = Range{at + 1, len(r.commands)}
}

// chain reads commands joined by &&, || and |. They nest to the left, and a
// long chain would need a stack as deep.
func (r *reader) chain(last *syntax.BinaryCmd) {
	isPipe := func(link *syntax.BinaryCmd) bool { return link.Op == syntax.Pipe || link.Op == syntax.PipeAll }
	statements := []*syntax.Stmt{last.Y, last.X}
	for {
		first := statements[len(statements)-1]
		link, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(link) != isPipe(last) || len(first.Redirs) > 0 {
			break
		}
		statements = append(statements[:len(statements)-1], link.Y, link.X)
	}
	for i, statement := range slices.Backward(statements) {
		if isPipe(last) && i > 0 {
			r.piped = r.fed(statement)
		} else {
			r.statement(statement)
		}
	}
}

// fed reads commands whose output goes to another, and returns them.
func (r *reader) fed(statements ...*syntax.Stmt) Range {
	folder, first := r.folder, len(r.commands)
	r.feeding++
	for _, statement := range statements {
		r.statement(statement)
	}
	r.feeding--
	r.folder = folder
	return Range{first, len(r.commands)}
}

// follow handles the commands that change the folder or run a script of their own.
func (r *reader) follow(c Command) {
	switch {
	case c.Name == "popd", c.Name == "cd" && slices.Equal(c.Args, []string{"-"}):
		r.folder, r.previous = r.previous, r.folder
	case c.Name == "cd", c.Name == "pushd":
		target := "~"
		if len(c.Args) > 0 {
			target = c.Args[len(c.Args)-1]
		}
		if !path.IsAbs(target) && !strings.HasPrefix(target, "~") {
			target = path.Join(r.folder, target)
		}
		if r.spend(len(target)) {
			r.folder, r.previous = target, r.folder
		}
	case c.Name == "eval":
		r.script(strings.Join(c.Args, " "))
	case IsShell(c.Name):
		if script, args := ScriptOf(c); script != "" {
			r.withArguments(args, func() { r.script(script) })
			r.folder = c.Folder
		}
	case c.Name == "read", c.Name == "mapfile", c.Name == "readarray":
		for _, name := range c.Args {
			r.variables[name] = Range{len(r.commands) - 1, len(r.commands)}.hole()
		}
	case c.Name == "find":
		r.followFind(c)
	case r.functions[c.Program] != nil:
		r.call(c)
	}
}

// IsShell reports whether a program is a shell of this syntax.
func IsShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, name)
}

// ScriptOf returns what a shell is given to run, and with what arguments: its
// first operand after -c, or else its here-document.
func ScriptOf(c Command) (script string, args []string) {
	inline := false
	for i, arg := range c.Args {
		if strings.HasPrefix(arg, "-") {
			inline = inline || !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		} else if inline && (!strings.HasPrefix(c.Args[i-1], "-") || !strings.HasSuffix(c.Args[i-1], "o")) { // -o takes a value
			return arg, c.Args[min(i+2, len(c.Args)):]
		}
	}
	return c.Input, nil
}

func (r *reader) redirect(c *Command, redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		target := r.word(redirect.Word)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			c.Input = r.parts(redirect.Hdoc, quotedByDocument)
		case syntax.WordHdoc:
			c.Input = target
		case syntax.RdrIn:
			c.Reads = append(c.Reads, target)
		case syntax.AppOut, syntax.AppAll:
			c.Appends = append(c.Appends, target)
		case syntax.DplIn:
		default:
			if _, err := strconv.Atoi(target); redirect.Op != syntax.DplOut || err != nil && target != "-" {
				c.Replaces = append(c.Replaces, target)
			}
		}
	}
}

func (r *reader) assign(c *Command, assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Index != nil {
			r.walk(assign.Index)
		}
		if assign.Array != nil {
			first := len(c.Values)
			for _, element := range assign.Array.Elems {
				c.assign(assign.Name.Value, r.word(element.Value))
			}
			r.variables[assign.Name.Value] = strings.Join(c.Values[first:], " ")
		}
		if assign.Naked || assign.Array != nil {
			r.word(assign.Value)
			continue
		}
		value := r.word(assign.Value)
		if start := r.variables[assign.Name.Value]; assign.Append && r.spend(len(start)) {
			value = start + value
		}
		r.variables[assign.Name.Value] = value
		c.assign(assign.Name.Value, value)
	}
}

func (c *Command) assign(name, value string) {
	c.Variables, c.Values = append(c.Variables, name), append(c.Values, value)
}
