package forge

import (
	"regexp"
	"strings"
	"sync"

	"github.com/airlock/airlock/internal/config"
)

// gitLabBots matches the accounts behind project and group tokens, service accounts, and GitLab's own.
var gitLabBots = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((project|group)_\d+_bot(\d*|_\w+)|service_account_\w+|(support|alert|automation)-bot|GitLab-(Security|Admin)-Bot|GitLabDuo)$`)
})

// IsBotLogin reports whether a login has the form that a forge gives to bots.
func IsBotLogin(kind config.ForgeKind, login string) bool {
	switch kind {
	case config.GitLab:
		return gitLabBots().MatchString(login)
	case config.Gitea:
		return login == "gitea-actions" || login == "forgejo-actions"
	default:
		return strings.HasSuffix(login, "[bot]")
	}
}

// Is reports whether other is the same account: by its ID, or by its login if u has no ID.
func (u User) Is(other User) bool {
	return other.ID != 0 && (u.ID == other.ID || u.ID == 0 && strings.EqualFold(u.Login, other.Login))
}
