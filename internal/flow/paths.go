package flow

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/shell"
)

func (p *Plan) folderOf(c shell.Command) string {
	return p.Paths.Expand(shell.Fill(p.known(c.Folder), "x"), p.Folder)
}

// absolute returns the one path that a word spells, with no pattern expanded.
func (in invocation) absolute(word string) string {
	return in.Paths.Expand(shell.Fill(word, "x"), in.folderOf(in.Command))
}

// pathsOf returns the files that a word of a command may name.
func (p *Plan) pathsOf(c shell.Command, word string) []string {
	const longestPath, mostMatches = 1024, 16
	if word == "" || word == "-" || len(word) > longestPath || strings.Contains(word, "\n") || strings.Contains(word, "://") || !p.spend(8) {
		return nil
	}
	if word = p.known(word); shell.StartsWithHole(word) {
		if named := p.substituted(word).paths; named != nil && shell.Fill(word, "") == "" {
			return named
		}
		if shell.Fill(word, "") == "" {
			return nil
		}
		word = p.withUsualVariables(word)
	}
	var paths []string
	for _, word := range expandBraces(shell.Fill(word, "x")) {
		file := p.Paths.Expand(word, p.folderOf(c))
		if paths = append(paths, file); strings.ContainsAny(word, "*?[") && strings.Count(word, "*") <= 2 {
			matches := glob(file)
			if !strings.HasPrefix(filepath.Base(word), ".") { // the shell's * leaves hidden files out
				matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
			}
			// Of many matches, the ones that matter must not be crowded out.
			slices.SortStableFunc(matches, func(a, b string) int { return boolOrder(p.isCredential(b)) - boolOrder(p.isCredential(a)) })
			paths = append(paths, matches[:min(len(matches), mostMatches)]...)
		}
	}
	return paths
}

// glob returns the files that fit a pattern. A folder in it that exists, such as app/[id], is taken literally as well.
func glob(pattern string) []string {
	const special = "*?["
	matches, _ := filepath.Glob(pattern) // a bad pattern may still be a file's name
	for folder := filepath.Dir(pattern); strings.ContainsAny(folder, special) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(folder); err == nil {
			literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(folder)
			more, _ := filepath.Glob(literal + pattern[len(folder):])
			return append(matches, more...)
		}
	}
	return matches
}

func boolOrder(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (p *Plan) withUsualVariables(word string) string {
	return shell.Substitute(word, func(h shell.Hole) (string, bool) {
		switch h.Variable {
		case "XDG_CONFIG_HOME":
			return "~/.config", true
		case "XDG_STATE_HOME":
			return filepath.Dir(p.Paths.State), true
		case "ZDOTDIR", "USERPROFILE":
			return "~", true
		case "TMPDIR", "RUNNER_TEMP":
			return "/tmp", true
		}
		for _, moved := range agentFolders {
			if moved.variable == h.Variable {
				return filepath.Join("~", moved.usual), true
			}
		}
		return "", false
	})
}

// expandBraces expands the first {a,b} of a word.
func expandBraces(word string) []string {
	before, rest, _ := strings.Cut(word, "{")
	inside, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(inside, ",") {
		return []string{word}
	}
	var words []string
	for _, choice := range strings.SplitN(inside, ",", 32) {
		words = append(words, before+choice+after)
	}
	return words
}

// spellings returns a path and, if a link leads it elsewhere, where it really is.
func (p *Plan) spellings(file string) []string {
	target, ok := p.resolved[file]
	if !ok {
		target = file
		for _, link := range p.labelsOf(linkLabel) {
			if config.Within(target, link[1]) {
				target = link[2] + target[len(link[1]):]
			}
		}
		if p.spend(32) {
			target = config.Resolve(followDanglingLink(target))
		}
		if p.resolved == nil {
			p.resolved = map[string]string{}
		}
		p.resolved[file] = target
	}
	return slices.Compact([]string{file, target})
}

// followDanglingLink matters because writing to such a link creates its target.
func followDanglingLink(file string) string {
	target, err := os.Readlink(file)
	if err != nil {
		return file
	}
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

// matches reports whether a file fits one of some patterns. A pattern that starts
// with "~/" or "/" is anchored there; any other fits at any depth. A folder's pattern covers what is in it.
func (g *Gate) matches(file string, patterns list) bool {
	lower := strings.ToLower(filepath.ToSlash(file))
	inHome, atHome := strings.CutPrefix(lower, strings.ToLower(filepath.ToSlash(g.Paths.Home))+"/")
	for pattern := range strings.FieldsSeq(string(patterns)) {
		switch rest, anchored := strings.CutPrefix(pattern, "~/"); {
		case anchored:
			if atHome && startsWithPattern(inHome, rest) {
				return true
			}
		case pattern[0] == '/':
			if startsWithPattern(strings.TrimPrefix(lower, "/private"), pattern) {
				return true
			}
		default:
			// Every pattern has a long enough literal part to rule most paths out at once.
			literal, _, _ := strings.Cut(strings.TrimPrefix(pattern, "*"), "*")
			for below, more := lower, strings.Contains(lower, literal); more; {
				if _, below, more = strings.Cut(below, "/"); more && startsWithPattern(below, pattern) {
					return true
				}
			}
		}
	}
	return false
}

func startsWithPattern(file, pattern string) bool {
	if !strings.Contains(pattern, "*") {
		return strings.HasPrefix(file, pattern) && (len(file) == len(pattern) || file[len(pattern)] == '/')
	}
	end := 0
	for range strings.Count(pattern, "/") + 1 {
		if n := strings.IndexByte(file[min(end+1, len(file)):], '/'); n >= 0 {
			end += n + 1
		} else {
			end = len(file)
		}
	}
	matched, _ := path.Match(pattern, file[:end])
	return matched
}

// inProject reports whether a file is in the checkout or one of its worktrees.
func (p *Plan) inProject(file string) bool {
	if config.Within(file, p.Project) || config.Within(file, last(p.spellings(p.Project))) {
		return true
	}
	for _, tree := range p.labelsOf(worktreeLabel) {
		if config.Within(file, tree[1]) {
			return true
		}
	}
	root := config.ProjectRoot(file)
	common := gitFolder(root)
	return common != "" && config.Resolve(common) == config.Resolve(gitFolder(p.Project))
}

// isScratch reports whether a file is temporary, or can be made again.
func (p *Plan) isScratch(file string) bool {
	const caches list = "~/.cache/* ~/.npm ~/.pnpm-store ~/.yarn/cache ~/.cargo/registry ~/.cargo/git ~/go/pkg ~/.gradle/caches ~/.gradle/daemon ~/.m2/repository ~/.nuget/packages " +
		"~/.pub-cache ~/.composer/cache ~/.bundle/cache ~/library/caches/* ~/library/developer/xcode/deriveddata ~/.virtualenvs/* ~/.claude/plans ~/.claude/todos ~/.gemini/tmp/* ~/.copilot/session-state/* " +
		"~/.bun/install/cache ~/.ccache ~/.kube/cache ~/.terraform.d/plugin-cache ~/.cocoapods/repos ~/.local/share/pnpm/store"
	if config.Within(p.Paths.Home, file) {
		return false
	}
	if config.Within(file, p.Paths.Home) && p.Paths.Home != "/" {
		return p.matches(file, caches)
	}
	return p.matches(file, "/tmp/* /var/tmp/* /var/folders/* /dev/null /dev/stdout /dev/stderr /dev/tty /dev/fd /dev/shm/* /var/lib/apt/lists /var/cache/*") ||
		config.Within(filepath.Dir(file), os.TempDir())
}

func (g *Gate) isDependency(file string) bool {
	return g.matches(file, "node_modules vendor site-packages dist-packages pkg/mod .cargo/registry .cargo/git .m2/repository .gradle/caches "+
		"third_party bower_components pods .pub-cache .nuget/packages .terraform/modules lib/ruby/gems ~/downloads")
}

func (g *Gate) isSavedResult(file string) bool {
	return g.matches(file, "tool-results tool-outputs opencode/tool-output hook_outputs *copilot-tool-output*")
}
