package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
)

// noteManifest labels a manifest that now takes a dependency from an address, for when it is installed.
func (p *Plan) noteManifest(w write) {
	p.notePatch(w)
	if p.matches(w.path, ".github/workflows .gitlab-ci.yml") {
		p.noteWorkflow(*w.content.text)
	}
	if !p.matches(w.path, manifests) {
		return
	}
	const most = 32
	table, noted := "", 0
	for line := range strings.Lines(*w.content.text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			table = line
		}
		origins := p.dependencySources(w.path, table, line)
		if len(origins) == 0 || !p.spend(len(p.Call.Replaced)/1024) || strings.Contains(p.Call.Replaced, line) {
			continue
		}
		for _, origin := range slices.DeleteFunc(origins, p.isOwnRepository) {
			if noted++; noted > most {
				p.label(sourceLabel, w.path, "a long list of addresses")
				return
			}
			p.label(sourceLabel, w.path, origin)
		}
	}
}

// dependencySources returns the foreign places that a line of a manifest takes packages from.
func (p *Plan) dependencySources(manifest, table, line string) []string {
	const aboutTheProject list = "url homepage repository bugs documentation changelog issues funding source author schema"
	words := wordsOf(line)
	switch {
	case len(words) == 0 || strings.HasPrefix(line, "#"):
		return nil
	case hasAnySuffix(table, "index]]", "source]]", "sources]"), strings.HasSuffix(manifest, ".txt"):
		line, _, _ = strings.Cut(line, " #")
		return foreignSources(line)
	case aboutTheProject.has(words[0]) && !strings.HasPrefix(line, "source "):
		return nil
	case containsAny(line, "git+", "git =", "git:", "github:", ".tgz", ".tar.gz", ".whl", " @ ", "index-url", "source ", ".git\""):
		return foreignSources(strings.ReplaceAll(line, `"github:`, `"https://github.com/`))
	case filepath.Base(manifest) == "package.json":
		return p.shorthandsIn(line, filepath.Dir(manifest))
	}
	return nil
}

// shorthandsIn returns the repositories of the "name": "owner/repository" pairs in a line of package.json.
func (p *Plan) shorthandsIn(line, folder string) (origins []string) {
	const (
		pathKeys    list = "main module browser types typings bin man style import require default repository extends preset directory source"
		pathFolders list = "dist build lib src bin out es esm cjs types test tests docs scripts packages apps config public assets"
	)
	parts := strings.Split(line, `"`)
	for i := 2; i+1 < len(parts); i++ {
		key, value := parts[i-1], parts[i+1]
		if strings.TrimSpace(parts[i]) != ":" || !isShorthand(value) || strings.Contains(value, " ") || pathKeys.has(key) {
			continue
		}
		if owner, _, _ := strings.Cut(value, "/"); !pathFolders.has(owner) && p.spend(8) && !p.exists(filepath.Join(folder, owner)) {
			origins = append(origins, originOf("https://github.com/"+value))
		}
	}
	return origins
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
