package forge

import (
	"testing"

	"github.com/airlock/airlock/internal/config"
)

func TestIsBotLogin(t *testing.T) {
	for kind, logins := range map[config.ForgeKind]map[string]bool{
		config.GitHub: {"dependabot[bot]": true, "abbot": false, "project_7_bot": false},
		config.GitLab: {
			"project_7_bot": true, "project_7_bot2": true, "group_12_bot_4ffca233d8": true, "service_account_group_3_6018816a": true, "support-bot": true,
			"project_7_botanist": false, "my_project_7_bot": false, "talbot": false,
		},
		config.Gitea: {"gitea-actions": true, "forgejo-actions": true, "actions": false},
	} {
		for login, want := range logins {
			if IsBotLogin(kind, login) != want {
				t.Errorf("IsBotLogin(%s, %q) is not %v", kind, login, want)
			}
		}
	}
}
