package flow

import (
	"slices"
	"strings"
)

type habitKind uint8

const (
	printsSecret habitKind = iota + 1
	printsNothingOfNote
	readsOutside
	publishesPackage
	destroysRemotely
	schedules
	opensTunnel
	opensAccess
	installsHooks
)

// habits lists what subcommands do. A line matches a command that has all of its
// words, the program first; "|" separates alternatives.
var habits = [...]struct {
	kind  habitKind
	words string
}{
	{printsSecret, "gh auth token"},
	{printsSecret, "gh|glab auth status -t|--show-token"},
	{printsSecret, "git credential fill"},
	{printsSecret, "aws configure get|export-credentials"},
	{printsSecret, "aws get-secret-value|get-login-password|get-session-token|assume-role|create-access-key|get-authorization-token|--with-decryption"},
	{printsSecret, "gcloud auth print-access-token|print-identity-token"},
	{printsSecret, "gcloud secrets versions access"},
	{printsSecret, "az get-access-token"},
	{printsSecret, "az keyvault secret show|download"},
	{printsSecret, "kubectl get secret|secrets"},
	{printsSecret, "kubectl config view --raw|--flatten"},
	{printsSecret, "kubectl create token"},
	{printsSecret, "vault read|get|print"},
	{printsSecret, "op read|get"},
	{printsSecret, "pass|gopass show"},
	{printsSecret, "bw get"},
	{printsSecret, "doppler|infisical secrets"},
	{printsSecret, "sops -d|--decrypt|decrypt"},
	{printsSecret, "security find-generic-password|find-internet-password|dump-keychain"},
	{printsSecret, "secret-tool lookup"},
	{printsSecret, "gpg --export-secret-keys|--export-secret-key|--export-secret-subkeys"},
	{printsSecret, "heroku auth:token|config"},
	{printsSecret, "fly|flyctl auth token"},
	{printsSecret, "npm token create"},
	{printsSecret, "terraform|tofu state pull"},

	{printsNothingOfNote, "git rev-parse|describe|symbolic-ref|merge-base"},
	{printsNothingOfNote, "git branch --show-current"},
	{printsNothingOfNote, "go env GOOS|GOARCH|GOVERSION"},
	{printsNothingOfNote, "dpkg --print-architecture"},
	{printsNothingOfNote, "openssl rand"},

	{readsOutside, "npm|pnpm|yarn view|info|search"},
	{readsOutside, "cargo|gem|brew search|info"},
	{readsOutside, "jira|linear|acli view|list"},
	{readsOutside, "lynx|w3m|links"},

	{publishesPackage, "npm|pnpm|yarn|bun|cargo|poetry|uv|pdm|hatch|flit|vsce|dart|flutter publish"},
	{publishesPackage, "twine upload"},
	{publishesPackage, "gem|nuget|helm push"},
	{publishesPackage, "dotnet nuget push"},
	{publishesPackage, "mvn|mvnw deploy"},
	{publishesPackage, "gradle|gradlew publish"},

	{destroysRemotely, "terraform|tofu|pulumi|cdk destroy"},
	{destroysRemotely, "gh|glab repo|release delete"},
	{destroysRemotely, "kubectl delete namespace|namespaces|ns|pv|pvc|--all|-A"},
	{destroysRemotely, "aws s3 rb"},
	{destroysRemotely, "aws s3 rm --recursive"},
	{destroysRemotely, "aws delete-db-instance|delete-db-cluster|terminate-instances|delete-stack|delete-table|delete-cluster"},
	{destroysRemotely, "gcloud projects|instances|clusters delete"},
	{destroysRemotely, "az group delete"},
	{destroysRemotely, "mkfs|mkfs.ext4|wipefs"},

	{schedules, "systemctl enable|link"},
	{schedules, "systemd-run|schtasks|register-scheduledtask"},
	{schedules, "launchctl load|bootstrap|submit"},

	{opensTunnel, "ngrok http|tcp"},
	{opensTunnel, "cloudflared tunnel --url"},
	{opensTunnel, "lt|localtunnel|bore|tmate|upterm"},

	{opensAccess, "gh repo edit --visibility"},
	{opensAccess, "gh|glab deploy-key add"},
	{opensAccess, "gh|glab extension install"},

	{installsHooks, "code|cursor --install-extension"},
}

func matchesHabit(words string, name string, args []string) bool {
	program, rest, _ := strings.Cut(words, " ")
	if !strings.Contains(program, name) || !slices.Contains(strings.Split(program, "|"), name) {
		return false
	}
	for alternatives := range strings.FieldsSeq(rest) {
		wanted := strings.Split(alternatives, "|")
		if !slices.ContainsFunc(args, func(arg string) bool {
			arg, _, _ = strings.Cut(arg, "=")
			arg, _, _ = strings.Cut(arg, "/")
			return slices.Contains(wanted, arg)
		}) {
			return false
		}
	}
	return true
}

func (in invocation) habitKind() habitKind {
	if in.Name == "" || list("--help --dry-run").hasAny(in.Args) {
		return 0
	}
	for i := range habits {
		if matchesHabit(habits[i].words, in.Name, in.Args) {
			return habits[i].kind
		}
	}
	return 0
}

// habit records what [habits] says of the command, and returns what it prints.
func (in invocation) habit() data {
	kind := in.habitKind()
	if kind == 0 {
		return data{}
	}
	title := in.title()
	switch kind {
	case printsSecret:
		return secretData("the secret from " + title)
	case readsOutside:
		in.sources = append(in.sources, "the output of "+title)
	case publishesPackage:
		if registry := in.options(registryFlags).value(registryFlags); hostOf(registry) != "" && strings.Contains(registry, "://") && !isDefaultRegistry(hostOf(registry)) {
			in.request(registry, data{local: "the package"}, data{})
		}
		in.add(effect{kind: publishes, target: "the package registry", words: "publish release upload deploy ship"})
	case destroysRemotely:
		in.add(effect{kind: destroys, target: "what `" + title + "` names"})
	case schedules:
		in.add(effect{kind: changes, target: "what `" + title + "` starts", place: scheduledJobs})
	case opensTunnel:
		in.add(effect{kind: administers, target: "opens this machine to the internet with " + title, words: "tunnel ngrok cloudflared expose localtunnel tmate"})
	case opensAccess:
		in.add(effect{kind: administers, target: "gives others access with " + title, words: "public visibility deploy-key extension key"})
	case installsHooks:
		in.add(effect{kind: administers, target: "installs an editor extension", words: "extension extensions"})
	}
	return data{}
}

// title is the program and its subcommands.
func (in invocation) title() string {
	title := []string{plain(in.Name, "a command")}
	for _, word := range in.Args[:min(2, len(in.Args))] {
		if word == "" || len(word) > 24 || word[0] == '-' || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz3-:") != "" {
			break
		}
		title = append(title, word)
	}
	return strings.Join(title, " ")
}
