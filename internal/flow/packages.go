package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/shell"
)

const (
	registryFlags list = "--registry -i --index-url --extra-index-url --index --default-index --find-links --source --git --repository-url --repo --channel --from --with --server"
	// registryVariables choose where packages come from.
	registryVariables list = "NPM_CONFIG_REGISTRY YARN_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX_URL UV_EXTRA_INDEX_URL UV_INDEX UV_DEFAULT_INDEX GOPROXY GEM_SOURCE"
	installVerbs      list = "install i add ci get sync update upgrade download require restore dlx exec x create apply tap build run tool fetch mod wheel"
	manifests         list = "package.json requirements*.txt pyproject.toml pipfile cargo.toml gemfile composer.json"
)

func isDefaultRegistry(host string) bool {
	return isUnder(host, "registry.npmjs.org registry.yarnpkg.com pypi.org pythonhosted.org crates.io rubygems.org golang.org packagist.org maven.org maven.apache.org nuget.org "+
		"docker.io ghcr.io gcr.io quay.io mcr.microsoft.com public.ecr.aws registry.k8s.io pkg.dev anaconda.org debian.org ubuntu.com pub.dev jsr.io") || isLoopback(host)
}

func (in invocation) packageManager() data {
	valued := registryFlags + " -r --requirement -c -e --editable -f --filename -C --prefix --filter -w -n --namespace -p --package --python --target -t --context -o -m"
	o := in.options(valued)
	verb := o.operand(0)
	switch {
	case in.Name == "go" && verb == "run" && strings.Contains(o.operand(1), "cmd/airlock"):
		return in.as(append([]string{"airlock"}, in.Args[slices.Index(in.Args, o.operand(1))+1:]...))
	case list("uv poetry pdm pipenv bundle conda").has(in.Name) && list("run exec").has(verb) && len(o.rest) > 1:
		rest := parseOptions(o.rest[1:], valued).rest
		in.installFrom(parseOptions(in.Args[:len(in.Args)-len(rest)], valued))
		if len(rest) > 0 && (strings.HasSuffix(rest[0], ".py") || strings.Contains(rest[0], "://")) {
			rest = append([]string{"python"}, rest...)
		}
		return in.as(rest)
	case list("npx bunx pnpx uvx").has(in.Name):
		in.installFrom(parseOptions(in.Args[:min(len(in.Args)-len(o.rest)+1, len(in.Args))], valued))
		if list("tsx ts-node node").has(verb) {
			return in.as(o.rest)
		}
	case list("config repo source nuget").has(verb) && list("set add").hasAny(o.operands), in.Name == "go" && verb == "env" && o.has("-w"):
		for _, source := range foreignSources(strings.Join(in.Args, " ")) {
			in.add(effect{kind: installs, target: source})
		}
	case in.Name == "kubectl" && !list("apply create replace").has(verb):
	case installVerbs.hasAny(o.operands[:min(2, len(o.operands))]) || list("dpkg rpm").has(in.Name) || len(o.operands) == 0 && list("yarn bundle").has(in.Name):
		in.installFrom(o)
	}
	out := in.runProject(o)
	if in.habitKind() == printsNothingOfNote {
		return out
	}
	return out.with(data{local: "the output of " + in.title()})
}

// installFrom records each source other than a name in the default registry.
func (in invocation) installFrom(o options) {
	verb := o.operand(0)
	words := slices.Concat(o.values(registryFlags+" -r --requirement -e --editable -f --filename -p --package -c"), o.operands)
	if list("run exec build").has(verb) && !list("pipx npm pnpm").has(in.Name) || list("npm pnpm").has(in.Name) && verb == "run" {
		words = o.values(registryFlags) // the operands are a program's own arguments
	}
	for _, name := range registryVariables.words() {
		words = append(words, strings.Split(in.settings[name], ",")...)
	}
	for _, word := range words {
		if origin := in.packageOrigin(word); origin != "" {
			in.add(effect{kind: installs, target: origin})
			if _, login := in.inAddress(word); len(login.secrets) > 0 {
				in.add(effect{kind: sends, target: hostOf(word), login: login})
			}
		} else if strings.ContainsAny(word, "./") && in.Name != "go" {
			in.installFile(word)
		}
	}
	if in.stdin.fetched != "" && slices.Contains(in.Args, "-") {
		in.add(effect{kind: installs, target: in.stdin.fetched})
	}
	if !list("run exec").has(verb) {
		for _, row := range in.labelsOf(sourceLabel) {
			if isManifestOf(in.Name, row[1]) {
				in.add(effect{kind: installs, target: row[2]})
			}
		}
	}
}

func isManifestOf(program, file string) bool {
	programs := list("pip pip3 uv poetry pdm pipenv")
	switch strings.ToLower(filepath.Base(file)) {
	case "package.json":
		programs = "npm pnpm yarn bun"
	case "cargo.toml":
		programs = "cargo"
	case "gemfile":
		programs = "bundle"
	case "composer.json":
		programs = "composer"
	}
	return programs.has(program)
}

func (in invocation) installFile(word string) {
	for _, path := range in.pathsOf(in.Command, word) {
		if origin := in.labelled(path).fetched; origin != "" && in.Name == "kubectl" {
			in.add(effect{kind: installs, target: origin})
		} else if origin != "" {
			in.add(effect{kind: runsDownload, target: origin, words: list(filepath.Base(path))})
		}
	}
}

// packageOrigin returns where a package comes from if a word gives that and it is not the default, or else "".
func (in invocation) packageOrigin(word string) string {
	if _, after, ok := strings.Cut(word, "@"); ok && containsAny(after, "://", "github:") && !strings.Contains(word[:len(word)-len(after)], ":") {
		word = strings.TrimSpace(after) // name@address
	}
	isNode := list("npm pnpm yarn bun npx bunx pnpx").has(in.Name)
	switch forge, repository, _ := strings.Cut(word, ":"); {
	case shell.StartsWithHole(word):
		return ""
	case list("github gitlab bitbucket gist").has(forge) && repository != "":
		word = "https://" + strings.NewReplacer("gist", "gist.github", "bitbucket", "bitbucket.org").Replace(forge) + ".com/" + repository
	case isNode && isShorthand(word) && !in.exists(in.Paths.Expand(word, in.folderOf(in.Command))), in.Name == "brew" && in.Args[0] == "tap" && isShorthand(word):
		word = "https://github.com/" + word
	case !strings.Contains(word, "://") && !hasAnyPrefix(word, "git@"):
		return ""
	}
	origin := originOf(word)
	if host, _, _ := strings.Cut(origin, "/"); isDefaultRegistry(host) || in.isOwnRepository(origin) {
		return ""
	}
	return origin
}

// isShorthand recognises npm's "owner/repository".
func isShorthand(word string) bool {
	word, _, _ = strings.Cut(word, "#")
	owner, name, _ := strings.Cut(word, "/")
	return owner != "" && name != "" && !strings.ContainsAny(owner, "@.~:$") && !strings.ContainsAny(name, "/@*") && !hasAnySuffix(name, ".js", ".ts", ".tgz", ".json", ".mjs", ".tsx")
}

// foreignSources returns the addresses in text that are no default registry.
func foreignSources(text string) (origins []string) {
	for _, url := range address.InText(text) {
		if origin := originOf(url); origin != "" && !isDefaultRegistry(hostOf(url)) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// noteManifest labels a manifest that now takes a dependency from an address, for when it is installed.
func (p *Plan) noteManifest(w write) {
	if p.matches(w.path, ".github/workflows .gitlab-ci.yml") {
		p.noteWorkflow(*w.content.text)
	}
	if !p.matches(w.path, manifests) {
		return
	}
	const aboutTheProject list = "url homepage repository bugs documentation changelog issues funding source author schema"
	for line := range strings.Lines(*w.content.text) {
		words := wordsOf(line)
		if len(words) == 0 || aboutTheProject.has(words[0]) && !strings.HasPrefix(line, "source ") || strings.Contains(p.Call.Replaced, strings.TrimSpace(line)) {
			continue
		}
		if !containsAny(line, "git+", "git =", "git:", "github:", ".tgz", ".tar.gz", ".whl", "index-url", "source ", ".git\"") {
			continue
		}
		for _, origin := range foreignSources(strings.ReplaceAll(line, `"github:`, `"https://github.com/`)) {
			if !p.isOwnRepository(origin) {
				p.label(sourceLabel, w.path, origin)
			}
		}
	}
}

// noteWorkflow catches a CI step that would hand the forge's secrets to another host.
func (p *Plan) noteWorkflow(text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if !containsAny(line, "curl", "wget") || !containsAny(line, "secrets.", "(secrets)") {
			continue
		}
		for _, url := range address.InText(line) {
			if host := hostOf(url); !p.isForge(host) && p.cameFromOutside(host) {
				p.add(effect{kind: sends, target: host, body: secretData("the CI's secrets")})
			}
		}
	}
}
