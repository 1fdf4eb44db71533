package webhook_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "gitlab.com/gitlab-org/api/client-go/v3" // so that the module, with its samples, has been downloaded

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/webhook"
)

func TestTheSamplesOfGitLabsOwnClient(t *testing.T) {
	module, err := exec.Command("go", "list", "-f", "{{.Dir}}", "gitlab.com/gitlab-org/api/client-go/v3").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		file, event string
		want        webhook.Kind
	}{
		{"merge_request", "Merge Request Hook", webhook.RequestChanged},
		{"note_merge_request", "Note Hook", webhook.RequestCommented},
		{"issue", "Issue Hook", webhook.IssueOpened},
		{"push", "Push Hook", webhook.Pushed},
		{"note_issue", "Note Hook", ""},
		{"note_commit", "Note Hook", ""},
		{"note_snippet", "Note Hook", ""},
		{"tag_push", "System Hook", ""},
		{"project", "Project Hook", ""},
	} {
		body, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "testdata", "webhooks", tt.file+".json"))
		if err != nil {
			t.Fatal(err)
		}
		events, err := decode(config.GitLab, tt.event, string(body))
		if err != nil || (len(events) == 0) != (tt.want == "") {
			t.Errorf("%s: got %+v, %v", tt.file, events, err)
		}
		for _, e := range events {
			if e.Kind != tt.want || e.Sender.Login == "" || e.Kind != webhook.Pushed && e.Author.ID == 0 {
				t.Errorf("%s: got %+v", tt.file, e)
			}
		}
	}
}
