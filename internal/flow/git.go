package flow

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/shell"
	"github.com/airlock/airlock/internal/textfile"
)

const smallFile = 1 << 20

// gitFolder returns the folder that holds a checkout's settings, which its worktrees share, or "".
func gitFolder(root string) string {
	folder := filepath.Join(root, ".git")
	if pointer, err := textfile.Read(folder, smallFile); err == nil {
		folder = config.Paths{}.Expand(strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:")), root)
		if common, err := textfile.Read(filepath.Join(folder, "commondir"), smallFile); err == nil {
			return config.Paths{}.Expand(strings.TrimSpace(common), folder)
		}
	}
	if _, err := textfile.Read(filepath.Join(folder, "HEAD"), smallFile); err != nil {
		return ""
	}
	return folder
}

// remotesOf returns the name and place of each remote of a checkout. Running git to ask would run what its settings name.
func remotesOf(root string) (remotes [][]string) {
	text, _ := textfile.Read(filepath.Join(gitFolder(root), "config"), smallFile) // no file is no remote
	name := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			name, _ = strings.CutPrefix(strings.TrimSuffix(line, `"]`), `[remote "`)
		} else if key, url, ok := strings.Cut(line, "="); ok && !strings.HasPrefix(name, "[") && list("url pushurl").has(strings.ToLower(strings.TrimSpace(key))) {
			remotes = append(remotes, []string{name, originOf(strings.Trim(url, " \t\""))})
		}
	}
	return remotes
}

// originOf returns "host/owner/name" for any spelling of a repository's or package's address, and "" for a local path.
func originOf(url string) string {
	url = strings.TrimPrefix(shell.Fill(url, "x"), "git+")
	if host := remoteHost(url); host == "" || strings.HasPrefix(url, "file:") {
		return ""
	} else if host != url {
		url = "ssh://" + host + "/" + strings.TrimPrefix(url[len(host)+1:], "/")
	}
	_, rest, _ := strings.Cut(url, "://")
	_, below, _ := strings.Cut(rest, "/")
	if end := strings.IndexAny(below, "#?@"); end > 0 && below[end-1] != '/' { // a revision is no part of the place
		below = below[:end]
	}
	return strings.TrimSuffix(hostOf(url)+path.Clean("/"+strings.ToLower(strings.TrimSuffix(strings.TrimRight(below, "/"), ".git"))), "/")
}

// isOwnRepository reports whether a place is in one of the project's remotes as they were at the start.
func (g *Gate) isOwnRepository(place string) bool {
	return slices.ContainsFunc(facts(g.Session, remoteFact, 2), func(remote []string) bool {
		return remote[1] != "" && (place == remote[1] || strings.HasPrefix(place, remote[1]+"/"))
	})
}

func (in invocation) git() data {
	const valued list = "-C -c --git-dir --work-tree"
	rest := in.options(valued).rest
	if len(rest) == 0 {
		return data{}
	}
	global, verb, args := parseOptions(in.before(rest), valued), rest[0], rest[1:]
	if folder := global.value("-C"); folder != "" {
		in.Folder = in.absolute(folder)
	}
	for _, setting := range global.values("-c") {
		if key, value, _ := strings.Cut(setting, "="); in.isRemoteSetting(key, value) {
			continue
		} else if runsCommands(key, value) {
			in.script(strings.TrimPrefix(value, "!"), in.Command, nil)
		}
	}
	o := parseOptions(args, "-m --message -F --file -b --branch -B -o --push-option --repo --depth --origin -C -c --author --date -t")
	// Any other subcommand may turn the index into a commit.
	if !list("add stage restore reset rm status diff log").has(verb) {
		defer in.sealIndex()
	}
	switch verb {
	case "restore", "reset", "rm", "checkout":
		in.restore(verb, args)
	case "add", "stage":
		in.stage(o.operands, o.has("-A --all -u"), o.has("-f --force"))
	case "commit", "tag", "notes":
		message := withoutBulk(in.carried(o.values("-m --message")...))
		for _, file := range o.values("-F --file") {
			message = message.with(in.upload(file))
		}
		in.staged = in.staged.with(data{secrets: message.secrets, private: message.private})
		if verb == "commit" {
			in.stage(o.operands, o.has("-a --all"), false)
		}
	case "push":
		in.push(o)
	case "remote":
		if list("add set-url").has(o.operand(0)) && len(o.operands) > 2 {
			in.move(o.operand(1), o.operand(2))
		}
	case "config":
		in.configure(parseOptions(args, "-f --file --type"))
	case "clone":
		in.clone(o)
	case "fetch", "pull", "ls-remote", "submodule":
		in.fetch(verb, o)
	case "worktree":
		if o.operand(0) == "add" {
			for _, folder := range in.pathsOf(in.Command, o.operand(1)) {
				in.label(worktreeLabel, folder, "")
			}
		}
	case "apply", "am":
		if !o.has("--check --stat --numstat") {
			in.applyPatch(o.operands)
		}
	case "clean":
		if !in.inProject(in.folderOf(in.Command)) && !o.has("-n --dry-run") {
			in.deleteAll("*")
		}
	case "bundle", "archive", "format-patch":
		in.writeTo(data{local: "the repository"}, true, o.values("-o --output")...)
	}
	return in.gitOutput(verb, o)
}

func (in invocation) gitOutput(verb string, o options) data {
	switch {
	case verb == "rev-parse" && o.has("--show-toplevel"):
		return exactly(in.repository())
	case in.habitKind() == printsNothingOfNote:
		return data{}
	}
	out := data{local: "the output of git " + plain(verb, "")}
	if folder := in.folderOf(in.Command); list("show log diff grep cat-file blame").has(verb) {
		if in.isPrivate(folder) {
			out.private = in.nameOf(folder)
		}
		for _, word := range o.operands {
			if _, file, ok := strings.Cut(word, ":"); ok {
				out = in.files(file).with(out)
			}
		}
	}
	return out
}

func (in invocation) repository() string { return config.ProjectRoot(in.folderOf(in.Command)) }

func (in invocation) move(remote, url string) {
	in.moved = append(in.moved, []string{in.repository(), remote, originOf(url)})
}

func (in invocation) isRemoteSetting(key, value string) bool {
	if rest, ok := strings.CutPrefix(strings.ToLower(key), "remote."); ok && hasAnySuffix(rest, ".url", ".pushurl") {
		in.move(rest[:strings.LastIndexByte(rest, '.')], value)
		return true
	}
	return false
}

// runsCommands reports whether a git setting names a program or redirects addresses.
func runsCommands(key, value string) bool {
	key = strings.ToLower(key)
	return list("core.hookspath core.fsmonitor core.sshcommand core.gitproxy core.askpass init.templatedir include.path http.proxy diff.external").has(key) ||
		hasAnySuffix(key, "insteadof", ".smudge", ".clean", ".textconv") || strings.HasPrefix(value, "!") ||
		list("core.pager core.editor credential.helper sequence.editor").has(key) && strings.ContainsAny(value, "/|;$&")
}

func (in invocation) configure(o options) {
	words := o.operands
	if o.operand(0) == "set" {
		words = o.after(1)
	}
	if len(words) > 1 && !o.has("--get --get-all --unset") && !in.isRemoteSetting(words[0], words[1]) && runsCommands(words[0], words[1]) {
		in.add(effect{kind: changes, target: "git's " + plain(words[0], "settings"), place: gitHooks, words: list(strings.ToLower(words[0]))})
	}
}

// remote returns where a remote's name leads now, and whether the agent is why.
func (in invocation) remote(name string) (places []string, moved bool) {
	if origin := originOf(name); origin != "" {
		return []string{origin}, true
	}
	root := in.repository()
	for _, row := range slices.Concat(facts(in.Session, movedFact, 3), in.moved) {
		if row[0] == root && (row[1] == name || name == "" && row[1] == "origin") {
			places, moved = []string{row[2]}, true
		}
	}
	if moved {
		return places, true
	}
	for _, row := range remotesOf(root) {
		if row[0] == cmp.Or(name, "origin") {
			places = append(places, row[1])
		}
	}
	// The remotes of another checkout were there before, unless the agent cloned it.
	if cloned := in.labelled(in.folderOf(in.Command)).fetched; cloned != "" {
		return []string{cloned}, true
	}
	return places, in.inProject(root)
}

func (in invocation) push(o options) {
	if o.has("--dry-run -n") {
		return
	}
	in.sealIndex()
	body := in.staged.with(withoutBulk(in.carried(o.after(1)...)))
	for _, row := range facts(in.Session, stagedFact, 2) {
		if row[0] == secretLabel {
			body = body.with(secretData(row[1]))
		} else {
			body.private = row[1]
		}
	}
	name := cmp.Or(o.value("--repo"), o.operand(0))
	places, suspect := in.remote(name)
	if len(places) == 0 {
		places, suspect = []string{"origin"}, false
	}
	for _, place := range places {
		if place == "" || isLoopback(strings.Split(place, "/")[0]) {
			continue // a folder or a server on this machine
		}
		in.add(effect{kind: pushes, target: place, body: body, loose: !suspect || in.isOwnRepository(place), words: list(strings.ToLower(plain(name, "")))})
		in.loginIn(name)
	}
	if o.has("--mirror") || o.has("-f --force -d --delete") && list("main master trunk").hasAny(o.after(1)) {
		in.add(effect{kind: destroys, target: "the history of the remote's main branch", words: "force force-push mirror"})
	}
}

func (in invocation) clone(o options) {
	origin := originOf(o.operand(0))
	if origin == "" {
		return
	}
	in.fetch("clone", o)
	in.cloned(origin, o.operand(1))
}

func (in invocation) cloned(origin, folder string) {
	for _, to := range in.pathsOf(in.Command, cmp.Or(folder, path.Base(origin))) {
		if in.isOwnRepository(origin) {
			in.label(worktreeLabel, to, "")
		} else {
			in.write(write{path: to, content: data{fetched: origin}, whole: true})
		}
	}
}

func (in invocation) fetch(verb string, o options) {
	for _, word := range o.operands {
		origin := originOf(word)
		switch {
		case strings.Contains(word, "pull/") || strings.Contains(word, "merge-requests/"):
			in.sources = append(in.sources, "a pull request's branch")
		case origin == "" || !strings.Contains(word, "@") && !strings.Contains(word, "://") || in.isOwnRepository(origin):
		default:
			carried, login := in.inAddress(word)
			in.add(effect{kind: sends, target: strings.Split(origin, "/")[0], body: carried, login: login})
			in.sources = append(in.sources, "a repository on "+placeName(origin))
			if verb == "submodule" {
				in.add(effect{kind: installs, target: origin})
			}
		}
	}
}
