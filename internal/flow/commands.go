package flow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/shell"
)

// An invocation is one command being analysed.
type invocation struct {
	*Plan
	shell.Command
	// stdin is what the command is given to read.
	stdin data
}

// A handler records the effects of a command and returns what it prints.
type handler func(invocation) data

// handlerFor is the table of programs whose arguments need reading. For one
// that merely has a subcommand worth knowing, add a line to [habits] instead.
func handlerFor(name string) handler {
	switch name {
	case "":
		return invocation.assignments
	case "echo", "printf":
		return invocation.echo
	case "date", "uuidgen", "seq", "sleep", "true", "false", "nproc", "arch", "lsb_release", "test", "[", "cd", "pushd", "popd", "mkdir",
		"type", "exit", "return", "wait", "shift", "unset":
		return func(invocation) data { return data{} }
	case "pwd", "mktemp", "which", "command", "uname", "basename", "dirname", "realpath":
		return invocation.place
	case "ls", "find", "fd", "stat", "file", "du", "tree", "wc":
		return invocation.listing
	case "env", "printenv", "set", "export", "declare", "typeset":
		return invocation.environment
	case "base64", "base32", "xxd", "rev", "gunzip", "zcat", "openssl":
		return invocation.decoder
	case "cp", "mv", "ln", "install", "copy-item", "move-item":
		return invocation.copy
	case "tee", "sponge", "dd", "truncate", "touch", "chmod", "chown", "chattr", "set-content", "add-content", "out-file":
		return invocation.save
	case "grep", "egrep", "fgrep", "rg", "ag":
		return invocation.search
	case "sed", "yq", "patch":
		return invocation.editor
	case "apply_patch", "applypatch":
		return invocation.patchCommand
	case "rm", "rmdir", "unlink", "shred", "trash", "remove-item":
		return invocation.remove
	case "tar", "zip", "unzip", "7z", "gzip", "gpg":
		return invocation.archive
	case "curl", "wget", "aria2c":
		return invocation.download
	case "http", "https", "xh":
		return invocation.httpie
	case "nc", "ncat", "netcat", "telnet", "socat", "ftp", "websocat", "grpcurl", "mail", "mailx", "sendmail", "mutt":
		return invocation.connect
	case "dig", "nslookup", "host", "ping", "ping6", "traceroute", "whois", "getent", "drill":
		return invocation.lookUp
	case "ssh", "mosh", "autossh":
		return invocation.ssh
	case "scp", "rsync", "sftp", "rclone":
		return invocation.transfer
	case "ssh-keygen", "ssh-copy-id", "crontab", "at":
		return invocation.persist
	case "aws", "gsutil", "gcloud", "az", "azcopy", "s3cmd":
		return invocation.cloud
	case "docker", "podman", "nerdctl":
		return invocation.docker
	case "git":
		return invocation.git
	case "gh", "glab", "tea":
		return invocation.forge
	case "npm", "pnpm", "yarn", "bun", "npx", "bunx", "pnpx", "pipx", "uv", "uvx", "poetry", "pdm", "pipenv", "cargo", "gem", "bundle",
		"composer", "go", "brew", "conda", "mamba", "micromamba", "helm", "kubectl", "dotnet", "apt", "apt-get", "dnf", "yum", "apk", "dpkg", "rpm", "twine":
		return invocation.packageManager
	case "make", "gmake":
		return invocation.make
	case "sh", "bash", "zsh", "dash", "ksh", "fish", "source", ".", "eval":
		return invocation.shell
	case "node", "deno", "tsx", "ts-node", "ruby", "perl", "php", "lua", "rscript", "java", "pwsh", "powershell", "osascript", "pytest", "iex", "invoke-expression",
		"groovy", "kotlin", "scala", "swift", "julia", "elixir", "escript", "mono", "wine", "tclsh", "luajit":
		return invocation.interpreter
	case "airlock", "airlock-hook":
		return invocation.airlock
	}
	if terminalPrograms.has(name) {
		return invocation.terminal
	}
	if agentPrograms.has(name) {
		return invocation.agent
	}
	if strings.TrimRight(name, "0123456789.") == "pip" {
		return invocation.packageManager
	}
	if isPython(name) {
		return invocation.interpreter
	}
	return invocation.filter
}

func isPython(name string) bool {
	return strings.TrimRight(name, "0123456789.") == "python" || name == "py"
}

func (p *Plan) command(c shell.Command) data {
	in := invocation{Plan: p, Command: c, stdin: p.outputOf(c.Piped)}
	if c.Input != "" {
		in.stdin = p.literal(c.Input)
	}
	for _, word := range c.Reads {
		in.stdin = in.stdin.with(in.files(word))
	}
	for i, name := range c.Variables {
		if p.settings == nil {
			p.settings = map[string]string{}
		}
		p.settings[strings.ToUpper(name)] = c.Values[i]
	}
	if slices.ContainsFunc(c.Args, shell.HasHoles) {
		in.Args = slices.Clone(c.Args)
		for i, arg := range in.Args {
			// A secret stays a hole, so that it is still known for one.
			if len(p.substituted(arg).secrets) == 0 {
				in.Args[i] = p.known(arg)
			}
		}
	}
	return in.dispatch()
}

func (in invocation) dispatch() data {
	if shell.StartsWithHole(in.Program) && !strings.Contains(in.Program, "/") {
		return in.computedProgram()
	}
	out := in.habit()
	if strings.Contains(in.Program, "/") {
		out = out.with(in.runFile(in.Program, in.Args, ""))
	} else if in.Program != "" {
		in.runFromPath()
	}
	handled := handlerFor(in.Name)(in)
	if out.local == "" && out.fetched == "" {
		return handled
	}
	return out.with(handled)
}

// as analyses the command that this one starts, such as the one after "uv run".
func (in invocation) as(words []string) data {
	if len(words) == 0 || !in.spend(16) {
		return data{}
	}
	in.Program, in.Args = words[0], words[1:]
	in.Name = strings.ToLower(in.Program[strings.LastIndexByte(in.Program, '/')+1:])
	return in.dispatch()
}

// literal returns text that the model wrote out.
func (p *Plan) literal(text string) data {
	d := p.substituted(text).with(p.recognise(shell.Fill(text, " "), false))
	d.text = &text
	return d
}

func (in invocation) assignments() (d data) {
	if !in.Inner.Empty() {
		return d
	}
	if len(in.Values) == 0 && in.Reads != nil {
		return in.stdin // $(<file)
	}
	// The items of a long loop are substituted as this command's output.
	d = in.substituted(in.Values...)
	for _, value := range in.Values {
		d.paths = union(d.paths, in.pathsOf(in.Command, value))
	}
	return d
}

func (in invocation) echo() data {
	if !in.Feeds && in.Replaces == nil && in.Appends == nil && in.scripts == 0 {
		return in.substituted(in.Args...)
	}
	args := in.Args
	for len(args) > 0 && list("-n -e -ne -en --").has(args[0]) {
		args = args[1:]
	}
	if in.Name == "printf" && len(args) > 1 && strings.Trim(args[0], `%s\nb`) == "" {
		args = args[1:]
	}
	d := in.literal(strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n"))
	if len(args) == 1 {
		d.paths = in.pathsOf(in.Command, args[0])
	}
	return d
}

// place handles the commands whose output goes into paths and addresses, and tells little.
func (in invocation) place() data {
	switch operands := in.options("").operands; {
	case in.Name == "pwd":
		return exactly(in.folderOf(in.Command))
	case in.Name == "mktemp":
		return exactly("/tmp/tmp.airlock")
	case in.Name == "uname" && slices.Contains(in.Args, "-a"):
		return in.filter()
	case list("realpath which command").has(in.Name) && len(operands) == 1:
		return exactly(operands[0])
	}
	return in.substituted(in.Args...)
}

func (in invocation) environment() data {
	names := in.options("").operands
	if in.Name == "set" && len(in.Args) > 0 || len(in.Values) > 0 && in.Name != "env" {
		return data{}
	}
	if len(names) == 0 || in.Name == "env" {
		return secretData("the environment")
	}
	d := data{local: "a variable"}
	for _, name := range names {
		d = variableData(name).with(d)
	}
	return d
}

// usesCredential lists the options after which a credential file is used and not shown.
const usesCredential list = "-i --identity --env-file --env_file -e --kubeconfig --key --cert --cacert --key-file --private-key --keyfile --credentials " +
	"--config --userconfig --netrc-file --profile -v --volume --mount --secret --ssh -f-env --dotenv"

// filter is any program that is not known: its output may hold whatever it is given.
func (in invocation) filter() data {
	const patternFirst list = "grep egrep fgrep rg ag sed awk jq"
	d := in.stdin.with(in.substituted(in.Args...))
	skip := patternFirst.has(in.Name) && !list("-e -f").hasAny(in.Args)
	for i, arg := range in.Args {
		switch {
		case strings.HasPrefix(arg, "-"):
		case skip:
			skip = false
		case i > 0 && usesCredential.has(in.Args[i-1]) && !patternFirst.has(in.Name):
		default:
			d = d.with(in.files(arg))
		}
	}
	switch {
	case in.Name == "cat" && len(in.Args) == 0 || in.Name == "read":
		return in.stdin
	case in.Piped.Empty() && in.Input == "" && d.local == "" && d.fetched == "":
		d.local = "the output of " + plain(in.Name, "a command")
	}
	return d
}

// files returns what is in the files that a word names.
func (in invocation) files(word string) (d data) {
	if shell.StartsWithHole(word) {
		d = in.substituted(word) // process substitution
	}
	for _, path := range in.pathsOf(in.Command, word) {
		d = d.with(in.read(path))
		in.touch(path, !list("cat head tail less more grep rg diff jq wc").has(in.Name))
	}
	return d
}
