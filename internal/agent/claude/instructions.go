package claude

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
)

// instructionFiles knows which files Claude Code loads by itself. Its own event
// for them is not waited for, so a warning in time has to foresee them.
type instructionFiles struct {
	paths   config.Paths
	project string
}

func (f instructionFiles) userFolder() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(f.paths.Home, ".claude"))
}

func (f instructionFiles) atStart() []string {
	files := append(rulesIn(f.userFolder()), filepath.Join(f.userFolder(), "CLAUDE.md"))
	files = append(files, rulesIn(filepath.Join(f.project, ".claude"))...)
	for folder := f.project; ; folder = filepath.Dir(folder) {
		if files = append(files, memoryIn(folder)...); folder == filepath.Dir(folder) {
			return files
		}
	}
}

// above returns the files that come with a file read in a subfolder of the project.
func (f instructionFiles) above(file string) (files []string) {
	for folder := filepath.Dir(file); folder != filepath.Clean(f.project) && config.Within(folder, f.project); folder = filepath.Dir(folder) {
		files = append(files, memoryIn(folder)...)
	}
	return files
}

// namedIn returns the files that a prompt pulls in with @path or /command.
func (f instructionFiles) namedIn(prompt, folder string) (files []string) {
	for _, path := range guard.Mentions(prompt) {
		files = append(files, f.paths.Expand(path, folder))
	}
	if command, ok := strings.CutPrefix(prompt, "/"); ok {
		name, _, _ := strings.Cut(command, " ")
		files = append(files, f.ofSkill(strings.TrimSpace(name))...)
	}
	return files
}

func (f instructionFiles) ofSkill(name string) (files []string) {
	if name = strings.ReplaceAll(strings.TrimPrefix(name, "/"), ":", "/"); !filepath.IsLocal(name) {
		return nil
	}
	for _, folder := range []string{filepath.Join(f.project, ".claude"), f.userFolder()} {
		files = append(files, filepath.Join(folder, "skills", name, "SKILL.md"), filepath.Join(folder, "commands", name+".md"))
	}
	return files
}

func memoryIn(folder string) []string {
	main := filepath.Join(folder, "CLAUDE.md")
	if _, err := os.Stat(main); err != nil {
		main = filepath.Join(folder, "AGENTS.md")
	}
	return []string{main, filepath.Join(folder, "CLAUDE.local.md"), filepath.Join(folder, ".claude", "CLAUDE.md")}
}

func rulesIn(folder string) (files []string) {
	// What cannot be listed cannot be loaded either.
	_ = filepath.WalkDir(config.Resolve(filepath.Join(folder, "rules")), func(path string, _ fs.DirEntry, _ error) error {
		if strings.EqualFold(filepath.Ext(path), ".md") {
			files = append(files, path)
		}
		return nil
	})
	return files
}
