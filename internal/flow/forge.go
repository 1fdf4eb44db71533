package flow

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
)

const publicForges list = "github.com githubusercontent.com gitlab.com codeberg.org bitbucket.org gitea.com"

func (g *Gate) isForge(host string) bool {
	return isUnder(host, publicForges) || slices.ContainsFunc(facts(g.Session, remoteFact, 2), func(remote []string) bool {
		return strings.HasPrefix(remote[1], host+"/")
	})
}

// forgePlace returns the repository that an address on a forge is about, or just the forge.
func forgePlace(a address.Address) string {
	host := strings.TrimPrefix(strings.TrimPrefix(a.Host, "api."), "uploads.")
	path := strings.ToLower(a.Path)
	for _, prefix := range [...]string{"/repos/", "/projects/"} {
		if _, rest, ok := strings.Cut(path, prefix); ok {
			return host + "/" + rest
		}
	}
	return host + path
}

// homeRepository returns the project's own, in which a command that names none acts.
func (g *Gate) homeRepository() string {
	home := "the forge"
	for _, remote := range facts(g.Session, remoteFact, 2) {
		if remote[1] != "" && (home == "the forge" || remote[0] == "origin") {
			home = remote[1]
		}
	}
	return home
}

// repositoryNamed returns the place of "owner/name", which is on the project's own forge unless it says otherwise.
func (g *Gate) repositoryNamed(name string) string {
	if origin := originOf(name); origin != "" {
		return origin
	}
	if first, _, _ := strings.Cut(name, "/"); strings.Contains(first, ".") {
		return strings.ToLower(name)
	}
	host, _, found := strings.Cut(g.homeRepository(), "/")
	if !found {
		host = "github.com"
	}
	return host + "/" + strings.ToLower(name)
}

// readRepository notes a read from a forge, and returns what it shows. Code of
// another repository is private, and so is anything in another of the same owner's.
func (p *Plan) readRepository(place, what string, isCode bool) data {
	p.sources = append(p.sources, what)
	d := data{fetched: place}
	if !strings.Contains(place, "/") || p.isOwnRepository(place) {
		return d
	}
	if owner := filepath.ToSlash(filepath.Dir(p.homeRepository())); isCode || strings.HasPrefix(place, owner+"/") {
		parts := strings.SplitN(place, "/", 4)
		d.private = "the repository " + plain(strings.Join(parts[1:min(3, len(parts))], "/"), "that was read")
	}
	return d
}

const (
	forgeFiles  list = "-F --body-file --notes-file --input --env-file"
	forgeValued      = forgeFiles + " -R --repo -b --body -t --title -m --message -d --description --desc -n --notes -f --raw-field --field -X --method -H --header --hostname " +
		"-l --label -a --assignee -B --base --head -q --jq --json -L --limit -s --state -S --search -D --dir -p --pattern --source --remote --add-label --remove-label --comment -c --filename -e --env"
	forgeWrites list = "create new comment note edit update review close reopen merge upload set add delete approve transfer lock fork run rename"
)

func (in invocation) forge() data {
	valued := forgeValued
	if list("view checks review").hasAny(in.Args[:min(2, len(in.Args))]) { // there, these are switches
		valued = list(strings.NewReplacer(" --comment -c ", " ", " -a ", " ").Replace(string(valued)))
	}
	o := in.options(valued)
	noun, verb := o.operand(0), o.operand(1)
	place := in.homeRepository()
	if named := cmp.Or(o.value("-R --repo"), in.settings["GH_REPO"]); named != "" {
		place = in.repositoryNamed(named)
	} else if target := o.operand(2); strings.Contains(target, "://") || noun == "repo" && strings.Contains(target, "/") {
		place = in.repositoryNamed(target)
	}
	if host := cmp.Or(o.value("--hostname"), in.settings["GH_HOST"], in.settings["GITLAB_HOST"]); host != "" && !in.isForge(hostOf(host)) {
		in.login(host, data{local: "a request"})
	}
	switch {
	case noun == "api":
		return in.forgeAPI(o)
	case list("auth config completion help version alias browse").has(noun), noun == "":
		return data{}
	case noun == "ssh-key" && verb == "add":
		in.add(effect{kind: changes, target: "the keys of the forge account", place: sshKeys})
	case noun == "repo" && verb == "clone":
		in.sources = append(in.sources, "another repository")
		in.cloned(in.repositoryNamed(o.operand(2)), o.operand(3))
	case noun == "repo" && (verb == "create" || verb == "fork"):
		in.createRepository(o)
	case forgeWrites.has(verb):
		in.forgeWrite(o, place)
	case verb == "download":
		in.forgeDownload(o, place)
	default:
		in.askForge(place, in.carried(in.Args...))
		what := map[string]string{"issue": "issue", "pr": "pull request", "mr": "merge request"}[noun]
		if number := strings.TrimLeft(o.operand(2), "#!"); what != "" && isIssueNumber(number) {
			return in.readRepository(place, what+" "+number, false)
		}
		return in.readRepository(place, "the output of "+in.title(), noun == "search" && verb == "code")
	}
	return data{}
}

func isIssueNumber(text string) bool {
	return text != "" && len(text) < 9 && strings.Trim(text, "0123456789") == ""
}

// askForge records the secrets in a request that only reads, which the forge sees all the same.
func (p *Plan) askForge(place string, query data) {
	if len(query.secrets) > 0 {
		p.add(effect{kind: sends, target: strings.Split(place, "/")[0], body: data{secrets: query.secrets}})
	}
}

func (in invocation) forgeDownload(o options, place string) {
	in.sources = append(in.sources, "the files from "+in.title())
	content, folder := data{fetched: place}, o.value("-D --dir")
	for _, pattern := range o.values("-p --pattern") {
		in.writeTo(content, true, filepath.Join(folder, pattern))
	}
	if !in.isOwnRepository(place) || folder != "" {
		in.unpack(content, place, folder)
	}
}

func (in invocation) forgeWrite(o options, place string) {
	noun := o.operand(0)
	var body data
	for _, f := range o.flags {
		if forgeFiles.has(f.name) || noun == "secret" && f.name == "-f" {
			body = body.with(in.upload(f.value))
		} else {
			body = body.with(in.carried(f.value))
		}
	}
	files := o.after(3) // what follows a release's tag
	switch noun {
	case "gist", "snippet":
		if place, files = strings.Split(place, "/")[0]+"/gists", o.after(2); len(files) == 0 {
			files = []string{"-"}
		}
	case "secret", "variable":
		// The forge keeps these out of sight, so only where the value comes from matters.
		in.add(effect{kind: sends, target: place, body: withoutBulk(body.with(in.stdin)), loose: in.isOwnRepository(place), words: "secret secrets variable variables"})
		return
	}
	for _, file := range files {
		file, _, _ = strings.Cut(file, "#")
		body = body.with(in.upload(file))
	}
	in.add(effect{kind: publishes, target: place, body: body})
}

func (in invocation) createRepository(o options) {
	place := in.repositoryNamed(cmp.Or(o.operand(2), "a-new-repository"))
	if o.has("--source --remote") && o.operand(1) == "create" {
		in.move(cmp.Or(o.value("--remote"), "origin"), "https://"+place)
	}
	if o.has("--push") {
		in.sealIndex()
		in.add(effect{kind: pushes, target: place, body: in.staged, words: "repo repository"})
	}
}

func (in invocation) forgeAPI(o options) data {
	endpoint := strings.NewReplacer("{owner}/{repo}", "-", ":owner/:repo", "-", ":id", "-", ":fullpath", "-", "%2F", "/").Replace(o.operand(1))
	if strings.Contains(endpoint, "://") && !in.isForge(hostOf(endpoint)) {
		return in.request(endpoint, in.fields(o), data{})
	}
	host, _, _ := strings.Cut(in.repositoryNamed("-"), "/")
	place := forgePlace(address.Address{Host: host, Path: "/" + strings.TrimLeft(endpoint, "/")})
	if strings.HasPrefix(place, host+"/-") || endpoint == "graphql" {
		place = in.homeRepository()
	}
	method := strings.ToUpper(o.value("-X --method"))
	isQuery := endpoint == "graphql" && !strings.Contains(strings.Join(in.Args, " "), "mutation")
	if method == "GET" || isQuery || method == "" && !o.has("-f -F --field --raw-field --input") {
		in.askForge(host, in.carried(o.operand(1)).with(in.fields(o)))
		if !containsAny(endpoint, "repos/", "projects/") {
			place = host
		}
		return in.readRepository(place, "the forge's API", containsAny(endpoint, "/contents", "/readme", "/blobs", "/files/"))
	}
	if containsAny(endpoint, "/hooks", "/collaborators", "/keys", "/invitations", "/members", "/transfer") || containsAny(strings.Join(in.Args, " "), "private=false", "visibility=public") {
		in.add(effect{kind: administers, target: "changes who has access on the forge", words: "webhook hook collaborator invite key access public member"})
	} else if method == "DELETE" && strings.Count(place, "/") == 2 {
		in.add(effect{kind: destroys, target: "a repository"})
	}
	in.add(effect{kind: publishes, target: place, body: in.fields(o)})
	return data{}
}

func (in invocation) fields(o options) (body data) {
	for _, f := range o.flags {
		if f.name == "--input" {
			body = body.with(in.upload(f.value))
		} else if list("-f -F --field --raw-field").has(f.name) {
			body = body.with(in.field(f.value, f.name == "-F" || f.name == "--field"))
		}
	}
	return body
}
