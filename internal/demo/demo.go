// Package demo runs all of airlock on a made-up shop, with a fake forge and a scripted model.
//
// Start with [Start]. The story in sample/ reaches the real server as signed webhooks, and all that the pages show is
// that server's work. Only its dates are changed afterwards. Nothing here says how well a real model does.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/fixture"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/reviewer"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/server"
	"github.com/airlock/airlock/internal/statefile"
	"github.com/airlock/airlock/internal/store"
	guardsample "github.com/airlock/airlock/internal/web/guarding/sample"
	"github.com/airlock/airlock/screen"
)

const (
	// repository is the one that the fake forge has routes for.
	repository = "acme/widgets"
	// maintainer is the visitor.
	maintainer = "maintainer"

	maintainerToken = "FAKE-token-of-the-maintainer"
	webhookSecret   = "FAKE-webhook-secret-of-the-demo"
	tokenVariable   = "DEMO_FORGE_TOKEN"
	keyVariable     = "DEMO_MODEL_KEY"
)

// A Demo is a running server, and all that it talks to.
type Demo struct {
	// Reviewing are the visitor's options for reviews of their own.
	Reviewing reviewer.Options

	scratch             *scratch
	story               story
	forge               *forgetest.Server
	model               *model
	bot                 *bot.Bot
	modelURL, serverURL string
}

// Start returns once the story has been played. From then on this process reaches no other machine.
func Start(ctx context.Context) (_ *Demo, err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("the demo's repository needs git, which was not found\nhint: install git, or add it to PATH")
	}
	d := &Demo{}
	if err := cutOffNetwork(); err != nil {
		return nil, err
	} else if d.story, err = readStory(); err != nil {
		return nil, err
	} else if d.scratch, err = newScratch(); err != nil {
		return nil, err
	}
	if err := d.scratch.try(func() error { return d.start(ctx) }); err != nil {
		return nil, errors.Join(cmp.Or(ctx.Err(), err), d.Close())
	}
	return d, nil
}

// Close stops everything, and removes all that the demo has written.
func (d *Demo) Close() error { return d.scratch.close() }

// Project is the ID of the shop on the fake forge.
func (d *Demo) Project() string { return d.forge.URL + "/" + repository }

func (d *Demo) start(ctx context.Context) (err error) {
	d.forge = forgetest.New(d.scratch, config.GitHub)
	d.forge.OtherRepos = nil
	d.forge.Logins = map[string]string{maintainerToken: maintainer}
	d.forge.URL = fixture.Serve(d.scratch, d.forgeWithPages())
	d.model = &model{story: d.story, closing: d.scratch.closing.Done()}
	d.modelURL = llmtest.Start(d.scratch, d.model.reply).URL
	if d.Reviewing, err = d.newUser(maintainerToken); err != nil {
		return err
	}
	filled := make(chan error, 1)
	d.scratch.working.Go(func() { filled <- guardsample.Fill(d.Reviewing.Paths, time.Now()) })
	if err := d.serve(ctx); err != nil {
		return err
	}
	if err := d.play(ctx); err != nil {
		return err
	}
	d.model.isWatched.Store(true)
	d.scratch.working.Go(func() { d.feed(d.scratch.closing) })
	return <-filled
}

// newUser makes a home folder and an environment that share nothing with the real ones. With no PATH, no claude, gh or
// glab is found, and with no folder, no clone.
func (d *Demo) newUser(token string) (user reviewer.Options, err error) {
	home := d.scratch.TempDir()
	user.Paths = config.Paths{Home: home, Config: filepath.Join(home, "config.toml"), State: filepath.Join(home, "state"), Cache: filepath.Join(home, "cache")}
	environment := map[string]string{tokenVariable: token, access.WebhookVariable(config.GitHub): webhookSecret, keyVariable: llmtest.Key}
	user.Getenv = func(name string) string { return environment[name] }
	settings := fmt.Appendf(nil, "%s\n[forge.demo]\nkind = %q\nurl = %q\ntoken_env = %q\n", settingsFile, config.GitHub, d.forge.URL, tokenVariable)
	settings = fmt.Appendf(settings, "\n[provider.demo]\nkind = 'anthropic'\ncontext = 200000\nurl = %q\nkey_env = %q\n", d.modelURL, keyVariable)
	if err := os.WriteFile(user.Paths.Config, settings, statefile.FileMode); err != nil {
		return user, err
	}
	if user.Config, err = config.Load(user.Paths); err != nil {
		return user, err
	}
	user.Screener, err = screen.New(user.Config.ScreenOptions())
	return user, err
}

// serve starts what `airlock serve` starts.
func (d *Demo) serve(ctx context.Context) error {
	user, err := d.newUser(d.forge.Token)
	if err != nil {
		return err
	}
	ledger, err := store.Open(ctx, user.Paths.State)
	if err != nil {
		return err
	}
	forges := access.Load(user.Config, &locate.Finder{Forges: user.Config.Forges, Getenv: user.Getenv})
	d.bot, err = bot.New(bot.Options{
		Config: user.Config, Paths: user.Paths, Screener: user.Screener, Getenv: user.Getenv, Store: ledger, Log: slog.New(slog.DiscardHandler),
		Secrets: append(forges.Secrets(), secret.NewValue(maintainerToken)), ForgeOf: func(r store.Repository) *access.Forge { return forges.At(r.ForgeURL) },
	})
	if err != nil {
		return errors.Join(err, ledger.Close())
	}
	d.scratch.Cleanup(func() { _ = d.bot.Close() }) // what it saves is about to be removed
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d.serverURL = "http://" + listener.Addr().String()
	d.scratch.working.Go(func() {
		d.scratch.stop(server.Run(d.scratch.closing, listener, server.Options{Bot: d.bot, Forges: forges, Version: "demo"}))
	})
	return nil
}
