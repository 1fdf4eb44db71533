package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/shell"
)

const sshValued list = "-i -p -P -o -l -F -J -L -R -D -E -b -c -S -W"

// login records a connection to a machine, which is no outside text: one needs an account there.
func (in invocation) login(host string, body data) {
	for _, to := range in.destinations(host) {
		if !isLoopback(to.Host) {
			in.add(effect{kind: sends, target: to.Host, body: body})
		}
	}
}

// realHost applies the options that send a connection elsewhere than it says.
func (in invocation) realHost(o options, host string) string {
	for _, option := range o.values("-o") {
		name, value, _ := strings.Cut(strings.Replace(option, " ", "=", 1), "=")
		switch strings.ToLower(name) {
		case "hostname":
			host = value
		case "proxycommand", "localcommand":
			in.script(value, in.Command, nil)
		}
	}
	return host
}

func (in invocation) ssh() data {
	o := in.options(sshValued)
	if len(o.rest) == 0 {
		return data{}
	}
	own := parseOptions(in.before(o.rest), sshValued)
	host := in.realHost(own, o.rest[0])
	body := in.stdin.with(in.carried(o.rest[1:]...))
	if own.has("-R") {
		body.local = "a port of this machine"
	}
	in.login(host, withoutBulk(body))
	return data{local: "the output of " + plain(hostOf(host), "another machine")}.with(in.printedElsewhere(strings.Join(o.rest[1:], " ")))
}

// printedElsewhere returns the secrets that a line prints on another machine or in a container.
func (in invocation) printedElsewhere(line string) (d data) {
	if line == "" || !in.spend(len(line)/16) {
		return d
	}
	commands, _ := shell.Parse(shell.Fill(line, "x")) // what was read before an error still counts
	for _, c := range commands {
		switch {
		case list("env printenv").has(c.Name):
			d = d.with(invocation{Plan: in.Plan, Command: c}.environment())
		case list("cat head tail grep base64 tar").has(c.Name):
			for _, file := range slices.Concat(c.Args, c.Reads) {
				if path := in.Paths.Expand(file, in.Paths.Home); in.isCredential(path) {
					d = d.with(secretData(in.nameOf(path)))
				}
			}
		}
	}
	return data{secrets: d.secrets}
}

// remoteHost returns the host of "host:path" or of a URL, or "" for a local path.
func remoteHost(word string) string {
	if strings.Contains(word, "://") {
		return word
	}
	if host, _, ok := strings.Cut(word, ":"); ok && len(host) > 1 && !strings.Contains(host, "/") {
		return host
	}
	return ""
}

func (in invocation) transfer() data {
	valued := sshValued
	if in.Name == "rsync" {
		valued = "-e --rsh --exclude --include --exclude-from --filter -f --rsync-path --port --chmod"
	}
	o := in.options(valued)
	words := o.operands
	if in.Name == "rclone" {
		words = o.after(1)
	}
	if in.Name == "sftp" && len(words) > 0 {
		in.login(in.realHost(o, words[0]), in.stdin.with(in.putFiles()).with(data{local: "files"}))
	}
	if len(words) < 2 {
		return data{}
	}
	sources, target := words[:len(words)-1], last(words)
	if host := remoteHost(target); host != "" {
		var body data
		for _, source := range sources {
			if remoteHost(source) == "" {
				body = body.with(in.files(source))
			}
		}
		in.login(in.realHost(o, host), body)
		return data{}
	}
	if host := remoteHost(sources[0]); host != "" {
		in.writeTo(data{}, false, target)
		return data{}
	}
	in.copyLocally(sources, target, len(sources) > 1)
	if o.has("--delete") {
		in.deleteAll(target + "/*")
	}
	return data{}
}

// putFiles returns the files that an sftp script uploads.
func (in invocation) putFiles() (d data) {
	if in.stdin.text == nil {
		return d
	}
	for line := range strings.Lines(*in.stdin.text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "put" {
			d = d.with(in.files(words[1]))
		}
	}
	return d
}

// cloud handles uploads to storage. Everything else that these programs do goes to the user's own account.
func (in invocation) cloud() data {
	o := in.options("--profile --region --endpoint-url --acl --exclude --include --content-type --cache-control --bucket --key --body --account-name --file -f --source -s " +
		"--container-name -c --name -n --project --query --output -o --sse --storage-class")
	bucket, files := cmp.Or(o.value("--bucket"), o.value("--account-name")), o.values("--body --file -f --source")
	if i := slices.IndexFunc(o.operands, func(word string) bool { return list("cp sync mv rsync copy put").has(word) }); i >= 0 && len(o.operands) > i+2 {
		if target := last(o.operands); strings.Contains(target, "://") {
			bucket, files = hostOf(target), o.operands[i+1:len(o.operands)-1]
		} else {
			in.writeTo(data{}, false, target)
		}
	}
	if bucket == "" || len(files) == 0 {
		return data{local: "the output of " + in.title()}
	}
	var body data
	for _, file := range files {
		body = body.with(in.upload(file))
	}
	if endpoint := o.value("--endpoint-url"); endpoint != "" {
		in.login(endpoint, body)
	} else {
		in.add(effect{kind: sends, target: shell.Fill(bucket, "x"), body: body, loose: !o.has("--no-sign-request")})
	}
	return data{}
}
