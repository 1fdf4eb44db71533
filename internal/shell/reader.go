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
	folder    string
	// feeding counts the pipes and substitutions that the output goes into.
	feeding int
	// budget is how many more bytes scripts and variables may expand to.
	budget int
	err    error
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
	file, err := parseScript(strings.ReplaceAll(text, Unknown, "$_"))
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
		default:
			return r.err == nil
		}
		return false
	})
}

func (r *reader) statement(statement *syntax.Stmt) {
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
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			r.fed(node.X)
		} else {
			r.statement(node.X)
		}
		r.statement(node.Y)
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
	switch c.Name {
	case "cd", "pushd":
		target := "~"
		if len(c.Args) > 0 {
			target = c.Args[len(c.Args)-1]
		}
		if !path.IsAbs(target) && !strings.HasPrefix(target, "~") {
			target = path.Join(r.folder, target)
		}
		if r.spend(len(target)) {
			r.folder = target
		}
	case "eval":
		r.script(strings.Join(c.Args, " "))
	case "sh", "bash", "zsh", "dash", "ksh":
		i := slices.IndexFunc(c.Args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		})
		if i >= 0 && i+1 < len(c.Args) {
			r.script(c.Args[i+1])
		} else if c.Input != "" {
			r.script(c.Input)
		}
	}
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
		if assign.Array != nil {
			for _, element := range assign.Array.Elems {
				values = append(values, r.word(element.Value))
			}
		}
		if assign.Name == nil || assign.Value == nil {
			r.word(assign.Value)
			continue
		}
		value := r.word(assign.Value)
		if assign.Append {
			value = r.variables[assign.Name.Value] + value
			r.spend(len(value))
		}
		r.variables[assign.Name.Value], values = value, append(values, value)
	}
	return values
}
