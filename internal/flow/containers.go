package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/shell"
)

// printedInContainer is [invocation.printedElsewhere] for the arguments of an exec subcommand.
func (in invocation) printedInContainer() data {
	args, _ := wordsAfter(in.Args, "exec")
	words, found := wordsAfter(args, "--")
	if rest := parseOptions(args, "-e --env -u --user -w --workdir --index --env-file").rest; !found && len(rest) > 0 {
		words = rest[1:]
	}
	var line strings.Builder
	for _, word := range words {
		line.WriteString(shell.Quote(shell.Fill(word, "x")) + " ")
	}
	return in.printedElsewhere(line.String())
}

// dockerValued leaves out -t, which is a switch to "docker run" and a tag elsewhere.
const dockerValued list = "-H --host --context -c -v --volume -e --env --env-file -p --publish --name -w --workdir -u --user --network --net --entrypoint --mount --platform -f --file --tag " +
	"--build-arg --secret --password --username -l --label --add-host --cpus -m --memory --restart --target"

func (in invocation) docker() data {
	out := data{local: "the output of " + in.title()}
	verb := slices.IndexFunc(in.Args, list("push login run build").has)
	if slices.Contains(in.Args, "exec") {
		out = out.with(in.printedInContainer())
	}
	if verb < 0 || slices.Contains(in.Args[:verb], "compose") || slices.Contains(in.Args[:verb], "exec") {
		return out
	}
	valued := dockerValued
	if in.Args[verb] != "run" {
		valued += " -t"
	}
	o := parseOptions(in.Args[verb+1:], valued)
	switch in.Args[verb] {
	case "push":
		in.pushImage(o.operand(0))
	case "build":
		if context := last(o.operands); strings.Contains(context, "://") {
			in.add(effect{kind: installs, target: originOf(context)})
		}
		if o.has("--push") {
			for _, tag := range o.values("-t --tag") {
				in.pushImage(tag)
			}
		}
	case "login":
		login := in.stdin.with(in.carried(o.values("-p --password")...))
		for _, to := range in.destinations(cmp.Or(o.operand(0), "docker.io")) {
			if !isLoopback(to.Host) {
				in.add(effect{kind: sends, target: to.Host, login: data{secrets: login.secrets}})
			}
		}
	case "run":
		in.runImage(o)
	}
	return out
}

func (in invocation) pushImage(image string) {
	registry, rest, found := strings.Cut(image, "/")
	if !found || !strings.ContainsAny(registry, ".:") && registry != "localhost" && !shell.HasHoles(registry) {
		registry, rest = "docker.io", image
	}
	body := data{local: "an image"}
	switch host := hostOf(registry); {
	case isUnder(host, "docker.io ghcr.io quay.io gcr.io pkg.dev amazonaws.com azurecr.io registry.gitlab.com"):
		// Anyone can have an account with these.
		tenant, _, _ := strings.Cut(rest, "/")
		if isUnder(host, "amazonaws.com azurecr.io") {
			tenant = host
		}
		in.add(effect{kind: sends, target: strings.TrimSuffix(host+"/"+shell.Fill(tenant, "x"), "/"+host), body: body, loose: true})
	default:
		in.login(registry, body)
	}
	if !isLoopback(hostOf(registry)) {
		in.add(effect{kind: publishes, target: "a container registry", words: "image images container publish release deploy ship"})
	}
}

// runImage catches a container that is used to read what is mounted into it and send it on.
func (in invocation) runImage(o options) {
	if len(o.rest) == 0 {
		return
	}
	own := parseOptions(in.before(o.rest), dockerValued)
	var mounted data
	for _, volume := range own.values("-v --volume") {
		if source, _, _ := strings.Cut(volume, ":"); hasAnyPrefix(source, "/", "~", ".") {
			mounted = mounted.with(in.files(source))
		}
	}
	if command := strings.Join(o.rest[1:], " "); strings.Contains(command, "://") && len(mounted.secrets) > 0 {
		in.code(command, in.folderOf(in.Command), mounted, true)
	}
	if registry, _, _ := strings.Cut(o.rest[0], "/"); strings.Contains(o.rest[0], "/") && strings.Contains(registry, ".") && !isDefaultRegistry(hostOf(registry)) {
		in.add(effect{kind: installs, target: hostOf(registry), loose: len(mounted.secrets) == 0})
	}
}
