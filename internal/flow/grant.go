package flow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/address"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/screen"
)

// A Grant is a yes given ahead of an unattended run: a question's ID, a host
// pattern, an absolute path, or one of [GrantKinds]. Only an ID lets a secret out.
type Grant string

// GrantKinds are the kinds of flow that can be granted wholesale.
const GrantKinds = "push publish install"

// ParseGrant reads a grant. A relative path starts from folder.
func ParseGrant(text string, paths config.Paths, folder string) (Grant, error) {
	text = strings.TrimSpace(text)
	switch lower := strings.ToLower(text); {
	case screen.IsID(lower), list(GrantKinds).has(lower):
		return Grant(lower), nil
	case hasAnyPrefix(text, ".", "~") || filepath.IsAbs(text):
		return Grant(paths.Expand(text, folder)), nil
	}
	if _, err := os.Lstat(filepath.Join(folder, text)); err == nil && text != "" || list(".md .json .toml .yaml .yml .txt").has(filepath.Ext(text)) && !strings.Contains(text, "/") {
		return "", fmt.Errorf("%q looks like a file: write ./%s", text, text)
	}
	if _, err := address.ParsePattern(text); err != nil || !strings.Contains(text, ".") {
		return "", fmt.Errorf("%q cannot be allowed: give a question's ID, a host, a path that starts with ./ or ~/, or one of: %s", text, GrantKinds)
	}
	return Grant(text), nil
}

func (g *Gate) isGranted(e effect, id string) bool {
	if slices.Contains(g.Granted, Grant(id)) {
		return true
	}
	if len(e.body.secrets)+len(e.login.secrets) > 0 {
		return false
	}
	return slices.ContainsFunc(g.Granted, func(grant Grant) bool {
		switch {
		case grant == "push":
			return e.kind == pushes && e.loose && e.body.private == ""
		case grant == "publish":
			return e.kind == publishes && e.body.private == "" && (!strings.Contains(e.target, "/") || g.isOwnRepository(e.target))
		case grant == "install":
			return e.kind == installs
		case filepath.IsAbs(string(grant)):
			return filepath.IsAbs(e.target) && config.Within(e.target, string(grant))
		}
		pattern, err := address.ParsePattern(string(grant))
		return err == nil && e.kind <= installs && address.List{pattern}.Covers(e.target)
	})
}
