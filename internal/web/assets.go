package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed assets htmx.min.js
var files embed.FS

type asset struct {
	contentType string
	content     []byte
}

type bundle struct {
	// version changes with any asset, so that browsers may keep them.
	version string
	assets  map[string]asset
}

var bundled = sync.OnceValue(func() bundle {
	b, sum := bundle{assets: map[string]asset{}}, sha256.New()
	for _, each := range [...]struct{ name, contentType, pattern string }{
		{"app.css", "text/css; charset=utf-8", "assets/*.css"}, {"app.js", "text/javascript; charset=utf-8", "assets/*.js"},
		{"htmx.js", "text/javascript; charset=utf-8", "htmx.min.js"}, {"icon.svg", "image/svg+xml", "assets/icon.svg"},
	} {
		var joined []byte
		names, _ := fs.Glob(files, each.pattern) // the patterns are well formed, and embedded files can be read
		for _, name := range names {
			content, _ := files.ReadFile(name)
			joined = append(joined, content...)
		}
		sum.Write(joined)
		b.assets[each.name] = asset{each.contentType, joined}
	}
	b.version = hex.EncodeToString(sum.Sum(nil)[:6])
	return b
})

func assetPath(name string) string { return "/assets/" + bundled().version + "/" + name }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	found, ok := bundled().assets[r.PathValue("name")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	if r.PathValue("version") == bundled().version {
		w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	w.Header().Set("Content-Type", found.contentType)
	_, _ = w.Write(found.content) // it fails only if the browser has left
}
