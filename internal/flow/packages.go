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
	if strings.HasPrefix(in.Name, "pip3") || strings.HasPrefix(in.Name, "pip2") {
		in.Name = "pip"
	}
	valued := registryFlags + " --workspace --dir --cwd -F -r --requirement -c -e --editable -f --filename -C --prefix --filter -w -n --namespace -p --package --python --target -t --context -o -m"
	o := in.options(valued)
	verb := o.operand(0)
	switch {
	case in.Name == "go" && verb == "run" && in.isOwnSource(o.operand(1)):
		return in.as(append([]string{"airlock"}, in.Args[slices.Index(in.Args, o.operand(1))+1:]...))
	case list("uv poetry pdm pipenv bundle conda").has(in.Name) && list("run exec").has(verb) && len(o.rest) > 1:
		rest := parseOptions(o.rest[1:], valued).rest
		in.installFrom(parseOptions(in.before(rest), valued))
		if len(rest) > 0 && (strings.HasSuffix(rest[0], ".py") || strings.Contains(rest[0], "://")) {
			rest = append([]string{"python"}, rest...)
		}
		return in.as(rest)
	case list("npx bunx pnpx uvx").has(in.Name):
		in.installFrom(parseOptions(in.Args[:min(len(in.Args)-len(o.rest)+1, len(in.Args))], valued))
		if program := agentInPackage(verb); program != "" && len(o.rest) > 0 {
			return in.as(append([]string{program}, o.rest[1:]...))
		}
		if list("tsx ts-node node").has(verb) {
			return in.as(o.rest)
		}
	case list("config repo source nuget").has(verb) && list("set add").hasAny(o.operands), in.Name == "go" && verb == "env" && o.has("-w"):
		for _, source := range foreignSources(strings.Join(in.Args, " ")) {
			in.add(effect{kind: installs, target: source})
		}
	case in.Name == "kubectl" && verb == "exec":
		return data{local: "the output of kubectl exec"}.with(in.printedInContainer())
	case in.Name == "kubectl" && !list("apply create replace").has(verb):
	case list("pnpm yarn bun").has(in.Name) && verb != "" && !installVerbs.has(verb) && !list("global workspace recursive").has(verb): // one of the project's own scripts or programs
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
	words := in.packageWords(o)
	for _, name := range registryVariables.words() {
		words = append(words, strings.Split(in.settings[name], ",")...)
	}
	for _, word := range words {
		if origin := in.packageOrigin(word); origin != "" {
			in.add(effect{kind: installs, target: origin})
			in.loginIn(word)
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

// packageWords returns the arguments that may say where a package comes from, which those of a program that is run do not.
func (in invocation) packageWords(o options) []string {
	words := o.values(registryFlags)
	for _, f := range o.flags {
		if strings.HasSuffix(f.name, ":registry") { // of one scope
			words = append(words, f.value)
		}
	}
	switch verb := o.operand(0); {
	case in.Name == "npm" && verb == "exec", in.Name == "pipx" && verb == "run", list("dlx x").has(verb):
		return slices.Concat(words, o.values("-p --package"), []string{o.operand(1)})
	case list("run exec build").has(verb):
		return words
	}
	return slices.Concat(words, o.values("-r --requirement -e --editable -f --filename -p --package -c"), o.operands)
}

func isManifestOf(program, file string) bool {
	programs := list("pip uv poetry pdm pipenv")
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
	case isNode && isShorthand(word) && !in.exists(in.Paths.Expand(word, in.folderOf(in.Command))), in.Name == "brew" && slices.Contains(in.Args, "tap") && isShorthand(word):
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
