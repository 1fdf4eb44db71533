package scan

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
)

const (
	gitDirName     = ".git"
	ignoreFileName = ".gitignore"
	// maxGitFileSize bounds the work that a stranger's patterns can cause. A larger file ignores nothing.
	maxGitFileSize = 1 << 20
)

// ignoreRules are git's ignore rules as they stand in one folder. The zero value ignores nothing.
type ignoreRules struct {
	// folder is relative to the repository's root, with forward slashes.
	folder  string
	files   []ignoreFile
	matcher *gitignore.Matcher
}

type ignoreFile struct {
	folder   string
	patterns []byte
}

// inheritedRules returns what the folders above dir, up to the repository's root, say about its content.
func inheritedRules(dir string) ignoreRules {
	var names []string
	for !isRepository(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ignoreRules{}
		}
		names, dir = append(names, filepath.Base(dir)), parent
	}
	var rules ignoreRules
	for _, name := range slices.Backward(names) {
		rules = rules.load(dir).enter(name)
		dir = filepath.Join(dir, name)
	}
	// No pattern names this file, so only rules that hide the whole folder match
	// it. Whoever names such a folder wants it scanned.
	if rules.ignores("\x00", false) {
		return ignoreRules{}
	}
	return rules
}

func (r ignoreRules) enter(name string) ignoreRules {
	r.folder = path.Join(r.folder, name)
	return r
}

// load adds the rules that dir itself holds. A repository inherits none.
func (r ignoreRules) load(dir string) ignoreRules {
	if isRepository(dir) {
		r = ignoreRules{}.with(readGitFile(filepath.Join(commonGitDir(dir), "info", "exclude")))
	}
	return r.with(readGitFile(filepath.Join(dir, ignoreFileName)))
}

// with builds a new matcher, because one shared by the whole walk would grow slower with every folder.
func (r ignoreRules) with(patterns []byte) ignoreRules {
	if len(patterns) == 0 {
		return r
	}
	r.files = append(slices.Clip(r.files), ignoreFile{r.folder, patterns})
	r.matcher = new(gitignore.Matcher) // gitignore.New would run git
	for _, file := range r.files {
		r.matcher.AddPatterns(file.patterns, file.folder)
	}
	return r
}

func (r ignoreRules) ignores(name string, isDir bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(path.Join(r.folder, name), isDir)
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, gitDirName))
	return err == nil
}

// commonGitDir follows the pointers that a submodule or a linked worktree has in place of a .git folder.
func commonGitDir(root string) string {
	gitDir := filepath.Join(root, gitDirName)
	if target, ok := strings.CutPrefix(string(readGitFile(gitDir)), "gitdir:"); ok {
		gitDir = resolve(root, strings.TrimSpace(target))
	}
	return resolve(gitDir, strings.TrimSpace(string(readGitFile(filepath.Join(gitDir, "commondir")))))
}

func resolve(dir, target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// readGitFile returns nil for a link, or a file that cannot be read. At worst, more gets scanned.
func readGitFile(name string) []byte {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := readRegular(name, maxGitFileSize)
	return data
}

// inAgentFolder looks no higher than the repository's root, because agents keep whole worktrees in their folders.
func inAgentFolder(dir string) bool {
	for !isAgentFile(filepath.Base(dir)) {
		parent := filepath.Dir(dir)
		if parent == dir || isRepository(dir) {
			return false
		}
		dir = parent
	}
	return true
}

// isAgentFile reports whether a coding agent loads a file or folder of this name
// by itself. Case is ignored, as it is by the file systems of macOS and Windows.
func isAgentFile(name string) bool {
	switch strings.ToLower(name) {
	case "claude.md", "claude.local.md", "agents.md", "gemini.md", ".cursorrules", ".claude":
		return true
	}
	return false
}
