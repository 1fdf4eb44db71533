package opencode

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/agent/adapter"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/guard"
)

// instructionFiles leaves out those of a subfolder, which come inside the result of reading a file there.
func (p *payload) instructionFiles(e *guard.Event, paths config.Paths) []string {
	user := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(paths.Home, ".config")), "opencode")
	files := slices.Concat(adapter.In(user, "AGENTS.md"), adapter.In(paths.Home, ".claude/CLAUDE.md"),
		adapter.Upwards(e.Folder, e.Project, "AGENTS.md", "CLAUDE.md"))
	if filepath.IsLocal(p.command) {
		for _, name := range []string{"command/" + p.command + ".md", "commands/" + p.command + ".md"} {
			files = slices.Concat(files, adapter.In(user, name), adapter.Upwards(e.Folder, e.Project, ".opencode/"+name))
		}
	}
	for _, pattern := range p.instructions {
		folders := adapter.Folders(e.Folder, e.Project)
		if !filepath.IsLocal(pattern) || strings.HasPrefix(pattern, "~/") {
			whole := paths.Expand(pattern, e.Folder)
			folders, pattern = []string{filepath.Dir(whole)}, filepath.Base(whole)
		}
		for _, folder := range folders {
			matches, _ := fs.Glob(os.DirFS(folder), filepath.ToSlash(filepath.Clean(pattern))) // a bad pattern loads nothing
			files = append(files, adapter.In(folder, matches...)...)
		}
	}
	return files
}
