package flow

import (
	"slices"
	"strings"
)

// patchLabel is a patch that the agent wrote. Its detail is a guarded file that it changes.
const patchLabel = "patches"

// patchedFiles returns the files that a patch changes.
func patchedFiles(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		line = strings.TrimSpace(line)
		if file, ok := strings.CutPrefix(line, "+++ "); ok {
			file, _, _ = strings.Cut(strings.TrimPrefix(file, "b/"), "\t")
			files = append(files, file)
		} else if file, ok := strings.CutPrefix(line, "rename to "); ok {
			files = append(files, file)
		}
	}
	return files
}

// notePatch remembers what matters of a patch, in case it cannot be read when it is applied.
func (p *Plan) notePatch(w write) {
	if !hasAnySuffix(w.path, ".diff", ".patch") {
		return
	}
	for _, file := range patchedFiles(*w.content.text) {
		if p.spend(16) && p.placeOf(write{path: p.Paths.Expand(file, p.Project)}) != 0 {
			p.label(patchLabel, w.path, file)
		}
	}
}

// applyPatch records the files changed by the patches on standard input and in some files.
func (in invocation) applyPatch(words []string) {
	files := patchedFiles(deref(in.stdin.text))
	for _, word := range slices.Concat(words, in.Reads) {
		for _, patch := range in.pathsOf(in.Command, word) {
			files = append(files, patchedFiles(deref(in.textOf(patch)))...)
			for _, row := range in.labelsOf(patchLabel) {
				if row[1] == patch {
					files = append(files, row[2])
				}
			}
		}
	}
	in.writeTo(data{secrets: in.stdin.secrets, private: in.stdin.private}, false, files...)
}
