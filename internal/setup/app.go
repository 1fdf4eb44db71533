package setup

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	sdk "github.com/google/go-github/v93/github"

	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/githubapp"
	"github.com/airlock/airlock/internal/secret"
)

// App is a GitHub App whose credentials are saved.
type App struct {
	Forge *access.Forge
	Name  string
	// InstallPage is where a person gives it repositories.
	InstallPage string
	// Lacks lists the permissions and events that the bots need and it does not have.
	Lacks []string
}

// Every App gets the events about its installations without asking.
func appEvents() []string {
	return []string{"issues", "issue_comment", "pull_request", "pull_request_review_comment", "push", "repository"}
}

func appVariables() []string {
	return []string{access.AppIDVariable, access.AppKeyVariable, access.AppKeyFileVariable}
}

// HasApp reports whether an App is set up, even in part.
func (s *Setup) HasApp() bool {
	return slices.ContainsFunc(appVariables(), func(name string) bool { return s.Env.Getenv(name) != "" })
}

// KeepApp checks the App that is set up, and saves the settings for it.
func (s *Setup) KeepApp(ctx context.Context) (App, error) {
	const startOver = "add --new-app to create another; the old key is kept"
	if s.served == nil || s.served.URL != s.Instance.URL {
		return App{}, fmt.Errorf("the GitHub App that is set up is not known to be one of %s\nhint: if it is, list that instance in serve.forges; else %s", s.Instance.URL, startOver)
	}
	if s.served.App() == nil {
		_, err := s.served.Client(ctx, forge.Repository{})
		return App{}, fmt.Errorf("%w, or %s", err, startOver)
	}
	about, err := githubapp.Do(ctx, s.served.App(), func(apps *sdk.AppsService) (*sdk.App, *sdk.Response, error) { return apps.Get(ctx, "") })
	if errors.Is(err, forge.ErrUnauthorized) {
		return App{}, fmt.Errorf("%w, or %s", err, startOver)
	} else if err != nil {
		return App{}, err
	}
	f, err := s.save(map[string]secret.Value{})
	return App{f, about.GetName(), installPage(about.GetHTMLURL()), s.lacks(about)}, err
}

func installPage(appPage string) string { return appPage + "/installations/new" }

func (s *Setup) lacks(app *sdk.App) (lacks []string) {
	has := app.GetPermissions()
	for _, p := range [...]struct{ name, has string }{{"issues", has.GetIssues()}, {"pull requests", has.GetPullRequests()}, {"commit statuses", has.GetStatuses()}} {
		if p.has != "write" {
			lacks = append(lacks, "write access to "+p.name)
		}
	}
	if has.GetContents() == "" {
		lacks = append(lacks, "read access to contents")
	}
	for _, event := range appEvents() {
		if s.URL != "" && !slices.Contains(app.Events, event) {
			lacks = append(lacks, "the event "+event)
		}
	}
	return lacks
}

// PointApp sends an App's deliveries to the server, signed with the saved secret.
func (s *Setup) PointApp(ctx context.Context, app App) error {
	_, err := githubapp.Do(ctx, app.Forge.App(), func(apps *sdk.AppsService) (*sdk.HookConfig, *sdk.Response, error) {
		return apps.UpdateHookConfig(ctx, sdk.HookConfig{URL: new(s.WebhookURL()), ContentType: new("json"), Secret: new(app.Forge.WebhookSecret.Expose())})
	})
	return err
}

// readyForApp finds out what would go wrong with saving a key, before there is one to lose.
func (s *Setup) readyForApp() error {
	for _, name := range append(appVariables(), access.WebhookVariable(s.Instance.Kind)) {
		if os.Getenv(name) != "" {
			return fmt.Errorf("%s is set in the environment, where it would hide the new App's\nhint: unset it, and run this again", name)
		}
	}
	return s.Env.Update(nil)
}

// convert trades the code that GitHub gave the browser for the App's credentials, and saves them.
func (s *Setup) convert(ctx context.Context, code string) (App, error) {
	// GitHub gives the key once, so an interruption must not drop the answer.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	api, err := githubapp.NewAPI(forge.Instance{Forge: s.Instance})
	if err != nil {
		return App{}, err
	}
	const byHand = "generate a private key in the App's settings on GitHub, set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY_FILE, and run this again"
	made, _, err := api.Apps.CompleteAppManifest(ctx, url.PathEscape(code))
	if err != nil {
		return App{}, fmt.Errorf("GitHub did not hand over the App: %s\nhint: if the App is there, %s", Cause(err), byHand)
	}
	// In base64 the key is one line, which systemd and Docker can pass on.
	key := secret.NewValue(base64.StdEncoding.EncodeToString([]byte(made.GetPEM())))
	clientID, clientSecret := access.ClientVariables(s.Instance.Kind)
	f, err := s.save(map[string]secret.Value{
		clientID: secret.NewValue(made.GetClientID()), clientSecret: secret.NewValue(made.GetClientSecret()),
		access.AppIDVariable: secret.NewValue(strconv.FormatInt(made.GetID(), 10)), access.AppKeyVariable: key, access.AppKeyFileVariable: {},
		access.WebhookVariable(s.Instance.Kind): secret.NewValue(made.GetWebhookSecret()),
	})
	if err != nil && s.Env.Value(access.AppKeyVariable).Expose() != key.Expose() {
		err = fmt.Errorf("the App was created, but its key was not saved: %w\nhint: %s", err, byHand)
	}
	return App{Forge: f, Name: made.GetName(), InstallPage: installPage(made.GetHTMLURL())}, err
}

// AwaitInstallation returns the App's repositories once it has all that are wanted, and at least one.
// It calls waiting once if it has to wait.
func AwaitInstallation(ctx context.Context, app App, wanted []string, waiting func()) ([]forge.Repository, error) {
	for first := true; ; first = false {
		repos, err := app.Forge.Repositories(ctx)
		if _, missing := Pick(repos, wanted); len(repos) > 0 && len(missing) == 0 {
			return repos, nil
		} else if err != nil {
			return nil, err
		}
		if first {
			waiting()
		}
		if err := forge.Pause(ctx, 2*time.Second); err != nil {
			return nil, err
		}
	}
}
