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
	file, err := parseScript(strings.ReplaceAll(text, Unknown, "${_}"))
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
		case *syntax.WordIter:
			values := r.words(node.Items)
			r.commands = append(r.commands, Command{Values: values, Folder: r.folder})
			delete(r.variables, node.Name.Value)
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
	c := Command{Feeds: r.feeding > 0, Folder: r.folder}
	r.redirect(&c, statement.Redirs)
	var words []string
	switch node := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		c.Values = r.assign(node.Assigns)
		words = r.words(node.Args)
	case *syntax.DeclClause:
		c.Values = r.assign(node.Args)
	case *syntax.BinaryCmd:
		r.chain(node)
	case *syntax.Subshell:
		r.walk(node)
		r.folder = c.Folder
	default:
		r.walk(node)
	}
	if words, c.Values = unwrap(words, c.Values); len(words) > 0 {
		c.Name, c.Args = programName(words[0]), words[1:]
	}
	if c.Name != "" || c.Values != nil || len(statement.Redirs) > 0 {
		r.commands = append(r.commands, c)
		r.follow(c)
	}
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
			r.fed(statement)
		} else {
			r.statement(statement)
		}
	}
}

func (r *reader) fed(statements ...*syntax.Stmt) {
	folder := r.folder
	r.feeding++
	for _, statement := range statements {
		r.statement(statement)
	}
	r.feeding--
	r.folder = folder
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
	case isShell(c.Name):
		if script := scriptOf(c); script != "" {
			r.script(script)
			r.folder = c.Folder
		}
	}
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, name)
}

// scriptOf returns what a shell is given to run: its first operand after -c, or else its input.
func scriptOf(c Command) string {
	inline := false
	for i, arg := range c.Args {
		if strings.HasPrefix(arg, "-") {
			inline = inline || !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		} else if inline && (!strings.HasPrefix(c.Args[i-1], "-") || !strings.HasSuffix(c.Args[i-1], "o")) { // -o takes a value
			return arg
		}
	}
	return c.Input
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

func (r *reader) assign(assigns []*syntax.Assign) (values []string) {
	for _, assign := range assigns {
		if assign.Index != nil {
			r.walk(assign.Index)
		}
		if assign.Array != nil {
			for _, element := range assign.Array.Elems {
				values = append(values, r.word(element.Value))
			}
		}
		if assign.Naked || assign.Array != nil {
			r.word(assign.Value)
			continue
		}
		value := r.word(assign.Value)
		if start := r.variables[assign.Name.Value]; assign.Append && r.spend(len(start)) {
			value = start + value
		}
		r.variables[assign.Name.Value], values = value, append(values, value)
	}
	return values
}
