package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/shell"
)

// protectItself asks before the agent approves anything for itself, by running
// airlock or by touching its files.
func protectItself(r *review, commands func() []shell.Command) (objection, bool) {
	const category, remedy = "self_protection", "Only the user decides that: go on without it, or ask them to do it in their own terminal."
	call := r.event.Call
	touches := call.Path != "" && r.isOwnFile(call.Path, call.Effect != ReadFile && call.Effect != Search)
	for _, c := range commands() {
		if changesGuard(c) {
			return objection{Ask, category, "runs an airlock command that changes what is guarded", remedy}, true
		}
		writes := slices.Concat(c.Replaces, c.Appends)
		for i, word := range slices.Concat(writes, c.Args, c.Reads) {
			// Resolving every word would cost more than the rest of the hook.
			if path, ok := r.pathIn(c, word); ok && (i < len(writes) || r.looksLikeOwnFile(path)) {
				touches = touches || r.isOwnFile(path, i < len(writes) || !onlyReads(c))
			}
		}
	}
	return objection{Ask, category, "touches airlock's own settings or records", remedy}, touches
}

func (r *review) looksLikeOwnFile(path string) bool {
	return config.Within(path, r.Paths.State) || path == r.Paths.Config || strings.Contains(path, "airlock")
}

// isOwnFile also covers reading the state, which holds the text that was removed.
func (r *review) isOwnFile(path string, changes bool) bool {
	own := []string{r.Paths.State}
	if changes {
		own = slices.Concat(own, []string{r.Paths.Config}, r.Screen.RuleFiles)
		if folder := filepath.Dir(r.Paths.Config); filepath.Base(folder) == "airlock" {
			own = append(own, folder)
		}
	}
	if slices.ContainsFunc(own, func(file string) bool { return config.Within(path, file) }) {
		return true
	}
	if !changes {
		return false
	}
	resolved := config.Resolve(path)
	return slices.ContainsFunc(own, func(file string) bool { return config.Within(resolved, config.Resolve(file)) })
}

func onlyReads(c shell.Command) bool {
	return slices.Contains([]string{"cat", "head", "tail", "less", "grep", "rg", "ls", "stat", "wc", "diff", "echo", "airlock"}, c.Name)
}

// changesGuard reports whether a command runs airlock other than to look.
func changesGuard(c shell.Command) bool {
	args := c.Args
	switch {
	case c.Name == "airlock-hook":
		return true
	case c.Name == "go" && len(args) > 1 && args[0] == "run":
		i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "cmd/airlock") })
		if i < 0 {
			return false
		}
		args = args[i+1:]
	case c.Name != "airlock":
		return false
	}
	if len(args) == 0 || args[len(args)-1] == "--help" && !slices.Contains(args, "--") {
		return false
	}
	switch args[0] {
	case "scan", "doctor", "version", "help", "completion", "-h", "--version":
		return false
	case "config", "allow":
		return len(args) < 2 || !slices.Contains([]string{"config show", "config validate", "allow list"}, args[0]+" "+args[1])
	}
	return true
}
