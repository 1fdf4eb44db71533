// Package shell reads a shell command line without running any of it.
//
// Start with [Parse]. It lists the simple commands with their words as the
// shell would pass them, as far as the line itself tells.
package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxSize is the longest command line that is parsed.
const MaxSize = 1 << 20

// The errors of [Parse]. None repeats any of the line.
var (
	ErrTooLarge = errors.New("the command is over 1 MiB long")
	ErrTooDeep  = errors.New("the command is nested too deeply")
	ErrSyntax   = errors.New("the command is not valid shell")
)

// Command is one program that the line would start.
type Command struct {
	// Name is the program without its folder, after wrappers such as sudo and env.
	// It is empty if there are only assignments or redirections.
	Name string
	// Program is the word that names it.
	Program string
	// Args, like every word here, may have [Holes].
	Args []string
	// Values are those of the variables assigned, and Variables their names.
	Values, Variables []string
	// Piped are the commands whose output is this one's input.
	Piped Range
	// Inner are the commands of a group that this command redirects, or of the script that it runs.
	Inner Range
	// Input is the text of a here-document or here-string.
	Input string
	// Reads, Replaces and Appends are the files of redirections.
	Reads, Replaces, Appends []string
	// Feeds is set if the output goes to another command.
	Feeds bool
	// Folder is where earlier cd commands have led, relative to the start unless absolute.
	Folder string
}

// Parse returns the commands of a line in order, including those in
// substitutions and in the scripts given to sh -c and eval.
func Parse(line string) ([]Command, error) {
	return Extend(nil, strings.ReplaceAll(line, holeMark, ""), nil, "")
}

// Extend appends the commands of a script that runs in a folder with some
// arguments. Both may have holes that refer to the earlier commands.
func Extend(commands []Command, script string, args []string, folder string) ([]Command, error) {
	if len(script) > MaxSize {
		return commands, ErrTooLarge
	}
	r := reader{commands: commands, variables: map[string]string{}, folder: folder, budget: 4*len(script) + 1<<16}
	r.withArguments(args, func() { r.script(script) })
	return r.commands, r.err
}

// Range is the commands from index From up to To.
type Range struct{ From, To int }

// Empty reports whether the range holds no command.
func (r Range) Empty() bool { return r.From >= r.To }

func parseScript(script string) (*syntax.File, error) {
	file, err := syntax.NewParser().Parse(depthGuard{strings.NewReader(script)}, "")
	if err != nil && !errors.Is(err, ErrTooDeep) {
		err = ErrSyntax
	}
	return file, err
}

// depthGuard stops the parser before its recursion overflows the stack, which
// no recover can catch. Counting brackets would be fooled by quotes; the
// parser's own stack is not.
type depthGuard struct{ *strings.Reader }

func (g depthGuard) Read(p []byte) (int, error) {
	const deepestStack, chunk = 1000, 256
	var frame [1]uintptr
	if g.Size() > chunk && runtime.Callers(deepestStack, frame[:]) > 0 {
		return 0, ErrTooDeep
	}
	return g.Reader.Read(p[:min(len(p), chunk)])
}

// Socket returns the host and port that bash connects to if a redirection names this file.
func Socket(file string) (string, bool) {
	for _, prefix := range [...]string{"/dev/tcp/", "/dev/udp/"} {
		if socket, ok := strings.CutPrefix(file, prefix); ok {
			return strings.Replace(socket, "/", ":", 1), true
		}
	}
	return "", false
}
