package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/agent/adapter"
	"github.com/airlock/airlock/internal/agent/jsonstrings"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/textfile"
)

// ReachesUsersHook reports whether the user's own settings send every event of this kind to airlock.
func (p *Payload) ReachesUsersHook(paths config.Paths) (reaches bool) {
	const largest = 1 << 20
	// A file that cannot be read is empty, and so malformed.
	text, _ := textfile.Read(filepath.Join(usersFolder(paths), "settings.json"), largest)
	err := adapter.Read([]byte(text), func(r *adapter.Reader, key string) {
		if key != "hooks" {
			return
		}
		r.Object(func(r *adapter.Reader, event string) {
			if event == p.Name {
				r.Array(func(r *adapter.Reader) { reaches = sendsAllToAirlock(r.Value()) || reaches })
			}
		})
	})
	return reaches && err == nil
}

func usersFolder(paths config.Paths) string {
	return adapter.UserFolder(paths, "CLAUDE_CONFIG_DIR", ".claude")
}

func sendsAllToAirlock(group jsonstrings.Value) bool {
	has := func(key, text string) bool {
		return slices.ContainsFunc(group.Strings, func(s jsonstrings.String) bool {
			return !s.IsKey && s.Key == key && strings.Contains(s.Text, text)
		})
	}
	matcher := group.Field("matcher")
	return (matcher == "" || matcher == "*") && has("command", "airlock") && has("args", "--state") && !has("if", "")
}
