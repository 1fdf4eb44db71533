package locate

import (
	"errors"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/gitea"
	"github.com/airlock/airlock/internal/forge/github"
	"github.com/airlock/airlock/internal/forge/gitlab"
)

// A dialect is how one kind of forge spells things.
type dialect struct {
	requests, issues  string
	files, unrendered string
	gitUsername       string
	tokenPage, scopes string
}

func dialectOf(kind config.ForgeKind) dialect {
	switch kind {
	case config.GitLab:
		return dialect{
			requests: "-/merge_requests", issues: "-/issues", files: "-/blob", unrendered: "plain=1", gitUsername: "oauth2",
			tokenPage: "-/user_settings/personal_access_tokens",
			scopes:    "api, or read_api and read_repository to review without publishing",
		}
	case config.Gitea:
		return dialect{
			requests: "pulls", issues: "issues", files: "src/commit", unrendered: "display=source", gitUsername: "oauth2",
			tokenPage: "user/settings/applications",
			scopes:    "read:user, write:repository and write:issue",
		}
	default:
		return dialect{
			requests: "pull", issues: "issues", files: "blob", unrendered: "plain=1", gitUsername: "x-access-token",
			tokenPage: "settings/tokens",
			scopes:    "repo, or if fine-grained: read for contents, and write for pull requests and commit statuses",
		}
	}
}

// GitUsername is the name that goes with a token when git fetches over HTTP.
func GitUsername(kind config.ForgeKind) string { return dialectOf(kind).gitUsername }

// NewTokenPage says where a person creates a token for an instance, and what to grant it.
func NewTokenPage(instance config.Forge) (page, scopes string) {
	d := dialectOf(instance.Kind)
	return canonical(instance.URL) + "/" + d.tokenPage, d.scopes
}

// Connect returns the client for an instance's kind. It sends nothing yet.
func Connect(instance forge.Instance) (forge.Client, error) {
	switch instance.Kind {
	case config.GitHub:
		return github.New(instance)
	case config.GitLab:
		return gitlab.New(instance)
	case config.Gitea:
		return gitea.New(instance)
	default:
		return nil, errors.New("the kind of forge is not known\nhint: give the full URL")
	}
}
