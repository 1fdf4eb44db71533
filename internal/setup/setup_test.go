package setup

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/secret"
)

func TestMovingToAnotherInstanceLeavesTheOldOneWithoutAToken(t *testing.T) {
	folder := t.TempDir()
	paths := config.Paths{Config: filepath.Join(folder, "config.toml"), State: folder, Home: folder}
	var s *Setup
	for _, step := range []struct {
		kind config.ForgeKind
		url  string
	}{{config.GitLab, "http://lab.test"}, {config.Gitea, "http://old.test"}, {config.Gitea, "http://new.test"}} {
		var err error
		if s, err = Open(paths, "", step.kind); err == nil {
			err = s.Choose(step.url, "")
		}
		if err != nil || s.KnownToken() != "" {
			t.Fatalf("%s: %v, or another instance's token is offered", step.url, err)
		}
		if f, err := s.SaveToken(secret.NewValue("FAKE-" + step.url)); err != nil || f.URL != step.url {
			t.Fatalf("%s: %v", step.url, err)
		}
	}
	saved, err := config.Load(paths)
	if err != nil || len(saved.Serve.Forges) != 2 {
		t.Fatalf("served are %q, %v", saved.Serve.Forges, err)
	}
	finder := locate.Finder{Forges: saved.Forges, Getenv: s.Env.Getenv}
	for url, want := range map[string]string{"http://lab.test": "FAKE-http://lab.test", "http://old.test": "", "http://new.test": "FAKE-http://new.test"} {
		if token, err := finder.Token(t.Context(), config.Forge{URL: url}); err != nil || token.Value.Expose() != want {
			t.Errorf("%s gets %q, %v", url, token.Value.Expose(), err)
		}
	}
}

func TestPick(t *testing.T) {
	repos := []forge.Repository{{Path: "tools/cli"}, {Path: "acme/tools/cli"}, {Path: "acme/Widgets"}}
	picked, missing := Pick(repos, []string{" ACME/widgets ", "https://git.test/acme/tools/cli.git", "acme/widgets/", "widgets", "other/tools/cli"})
	if !slices.Equal(picked, []forge.Repository{repos[2], repos[1]}) || !slices.Equal(missing, []string{"widgets", "other/tools/cli"}) {
		t.Errorf("picked %v, and missed %q", picked, missing)
	}
}
