package flow

import (
	"errors"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/shell"
)

// A Plan is what one call would do.
type Plan struct {
	*Gate
	Call Call
	// Commands are those of a shell call, with the scripts of the agent's own that it runs.
	Commands []shell.Command

	// outputs holds what each of Commands prints.
	outputs []data
	effects []effect
	writes  []write
	// sources are the outside texts that the call reads, and shown is all that it shows the model.
	sources []string
	shown   data
	staged  data
	moved   [][]string

	// settings are the variables set so far, by upper-case name.
	settings map[string]string
	// unvouched is set once the line has loaded variables from a file that the agent wrote.
	unvouched bool
	// work bounds the analysis, and scripts its depth.
	work, scripts int
	labels        [][]string
	labelsRead    bool
	resolved      map[string]string
}

type effectKind uint8

const (
	sends effectKind = iota + 1
	publishes
	pushes
	runsDownload
	installs
	changes
	destroys
	administers
	tampers
	unreadable
)

// An effect is one thing that a call would do beyond the project's own files.
type effect struct {
	kind effectKind
	// target is a host, a repository, a path or, for the last three kinds, a phrase.
	target string
	// body is what is sent, and login what is offered as a credential.
	body, login data
	place       place
	// loose is set if the target is one of many tenants of a service, such as a bucket.
	loose bool
	// words are what a user who wanted this would have said.
	words list
}

const mostWork = 1 << 17

// Plan works out the effects of a call. It runs nothing.
func (g *Gate) Plan(call Call) *Plan {
	p := &Plan{Gate: g, Call: call, work: mostWork}
	switch call.Kind {
	case Shell:
		p.line(call.Command)
	case PowerShell:
		p.guess(call.Command)
	case ReadFile, Search:
		p.shown = p.read(call.Path)
		p.touch(call.Path, false)
	case ReplaceFile, EditFile:
		p.fileTool()
	case ReadFiles:
		for _, file := range p.NamedFiles() {
			p.shown = p.shown.with(p.read(file))
			p.touch(file, false)
		}
	case Patch:
		p.patchFiles(call.Patch, p.Folder)
	case DeleteFile:
		p.delete(call.Path)
	case Fetch:
		for _, url := range call.URLs {
			p.request(url, data{}, data{})
		}
	case WebSearch:
		p.add(effect{kind: sends, target: "a search engine", body: withoutBulk(p.carried(call.argument("query")))})
		p.sources = append(p.sources, "a web search")
	case Schedule:
		p.add(effect{kind: changes, target: "the agent's schedule", place: scheduledJobs})
	case Unknown:
		p.otherTool()
	}
	p.protectPages()
	return p
}

func (p *Plan) add(e effect) {
	if p.spend(16) {
		p.effects = append(p.effects, e)
	}
}

func (p *Plan) spend(work int) bool {
	p.work -= work
	return p.work >= 0
}

func withoutBulk(d data) data {
	d.size = 0
	return d
}

func (p *Plan) line(text string) {
	commands, err := shell.Parse(text)
	switch {
	case errors.Is(err, shell.ErrSyntax):
		p.guess(text)
	case err != nil:
		p.Commands, p.work = shell.Guess(text[:min(len(text), shell.MaxSize)]), -1
	default:
		p.Commands = commands
		p.run()
	}
}

// guess handles a line that cannot be parsed. Whatever one part of it reads is
// taken to reach every address that another part names.
func (p *Plan) guess(text string) {
	if len(text) > shell.MaxSize {
		p.work = -1
		return
	}
	first := len(p.Commands)
	p.Commands = append(p.Commands, shell.Guess(strings.ReplaceAll(text, `\`, "/"))...)
	for i := first; i < len(p.Commands); i++ {
		p.Commands[i].Feeds = false
	}
	p.run()
	p.code(text, p.Folder, data{}, true)
	if lower := strings.ToLower(text); containsAny(lower, " -enc ", " -encodedcommand ", "frombase64string") && containsAny(lower, "powershell", "pwsh", "iex", "invoke-expression") {
		p.add(effect{kind: unreadable, target: "runs encoded commands"})
	}
}

// run analyses the commands that have no output yet. Those of a script that is found on the way are appended.
func (p *Plan) run() {
	from, to := len(p.outputs), len(p.Commands)
	p.outputs = append(p.outputs, make([]data, to-from)...)
	var waiting []int // commands whose inner commands come after them
	finish := func(before int) {
		for n := len(waiting) - 1; n >= 0 && p.Commands[waiting[n]].Inner.To <= before; n-- {
			p.finish(waiting[n])
			waiting = waiting[:n]
		}
	}
	for i := from; i < to && p.spend(4+len(p.Commands[i].Args)); i++ {
		finish(i)
		p.outputs[i] = p.command(p.Commands[i])
		waiting = append(waiting, i)
	}
	finish(to)
}

// finish sends a command's output where it is redirected.
func (p *Plan) finish(i int) {
	c := p.Commands[i]
	if !c.Inner.Empty() {
		p.outputs[i] = p.outputs[i].with(p.outputOf(c.Inner))
	}
	out := p.outputs[i]
	for n, word := range slices.Concat(c.Replaces, c.Appends) {
		if socket, ok := shell.Socket(word); ok {
			p.request(socket, out, data{})
			if shell.IsShell(c.Name) || c.Name == "exec" {
				p.add(effect{kind: runsDownload, target: hostOf(socket)})
			}
			continue
		}
		for _, path := range p.pathsOf(c, word) {
			p.write(write{path: path, content: out, whole: n < len(c.Replaces)})
		}
	}
	if !c.Feeds {
		p.shown = p.shown.with(out)
	}
}

// script analyses shell text that a command runs, and returns what it prints.
func (p *Plan) script(text string, c shell.Command, args []string) data {
	const deepest = 8
	if p.scripts++; p.scripts > deepest || !p.spend(64+len(text)/16) {
		p.work = -1
		return data{}
	}
	defer func() { p.scripts-- }()
	first := len(p.Commands)
	commands, err := shell.Extend(p.Commands, strings.ReplaceAll(text, "\r\n", "\n"), args, c.Folder)
	switch {
	case errors.Is(err, shell.ErrSyntax):
		p.guess(shell.Fill(text, "x"))
	case err != nil:
		p.work = -1
	default:
		p.Commands = commands
		p.run()
	}
	return p.outputOf(shell.Range{From: first, To: len(p.Commands)})
}

// hostOf returns the host of an address, or "".
func hostOf(url string) string {
	if readings := address.Parse(shell.Fill(url, "x")); len(readings) > 0 {
		return readings[0].Host
	}
	return ""
}
