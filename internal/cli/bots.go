package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/airlock/airlock/internal/bot"
	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/desk"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

// bots is what the commands of the bots work with.
type bots struct {
	*bot.Bot
	finder *locate.Finder
	// forges are the server's.
	forges *access.Forges
}

// A botUse says what a command does with the database.
type botUse int

const (
	// forCache never looks at DATABASE_URL, which in a developer's shell or a CI job is another program's.
	forCache botUse = iota
	forLedger
	forServer
)

func addEnvFile(cmd *cobra.Command) {
	cmd.PersistentFlags().String("env-file", "", "read the server's variables from this `file`, and not from serve.env beside the settings")
}

func (p place) serverEnvironment(cmd *cobra.Command) (func(string) string, error) {
	file, _ := cmd.Flags().GetString("env-file") // a command without the flag uses the default
	return access.Environment(p.paths, file)
}

func (p place) openBots(ctx context.Context, getenv func(string) string, use botUse, log *slog.Logger) (*bots, error) {
	policy, err := p.userPolicy()
	if err != nil {
		return nil, err
	}
	b := &bots{finder: &locate.Finder{Forges: policy.Forges, Getenv: getenv, State: p.paths.State}}
	b.forges = access.Load(policy.Config, b.finder)
	options := bot.Options{Config: policy.Config, Paths: p.paths, Screener: policy.Screener(), Getenv: getenv, Log: log, Attended: use != forServer}
	database := secret.NewValue(getenv("DATABASE_URL"))
	options.Secrets = append(b.forges.Secrets(), database, secret.NewValue(getenv(bot.NotifySecretVariable)))
	options.ForgeOf = func(r store.Repository) *access.Forge { return b.forges.At(r.ForgeURL) }
	if use == forCache || database.IsZero() {
		options.Store, err = store.Open(ctx, p.paths.State)
	} else {
		options.Store, err = store.OpenPostgres(ctx, database, use == forServer)
	}
	if err != nil {
		return nil, err
	}
	if b.Bot, err = bot.New(options); err != nil {
		return nil, errors.Join(err, options.Store.Close())
	}
	return b, nil
}

// withBots adapts the work of a command that a person attends.
func withBots(use func() botUse, run func(cmd *cobra.Command, p place, b *bots, args []string) error) func(*cobra.Command, []string) error {
	return inPlace(func(cmd *cobra.Command, p place, args []string) error {
		getenv, err := p.serverEnvironment(cmd)
		if err != nil {
			return err
		}
		return p.attend(cmd, getenv, use(), func(b *bots) error { return run(cmd, p, b, args) })
	})
}

func (p place) attend(cmd *cobra.Command, getenv func(string) string, use botUse, run func(*bots) error) error {
	b, err := p.openBots(cmd.Context(), getenv, use, slog.New(warningPrinter{cmd.ErrOrStderr()}))
	if err != nil {
		return err
	}
	defer func() {
		if err := b.Close(); err != nil {
			printProblem(cmd.ErrOrStderr(), err)
		}
	}()
	return run(b)
}

// withDesk adapts the work of a command that reads or decides as the operator.
func withDesk(run func(cmd *cobra.Command, b *bots, d desk.Desk, args []string) error) func(*cobra.Command, []string) error {
	return withBots(func() botUse { return forLedger }, func(cmd *cobra.Command, _ place, b *bots, args []string) error {
		return run(cmd, b, b.desk(), args)
	})
}

func (b *bots) desk() desk.Desk {
	var name string
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return desk.Desk{Bot: b.Bot, Who: desk.Operator(cmp.Or(name, "the operator") + " (command line)")}
}

// actAs makes the bot work with one forge, whatever the repository.
func (b *bots) actAs(from *access.Forge) {
	b.ForgeOf = func(store.Repository) *access.Forge { return from }
}

// personal returns the forge with the user's own token, or else the server's GitHub App, or else no token.
func (b *bots) personal(ctx context.Context, instance config.Forge) (*access.Forge, error) {
	token, err := b.finder.Token(ctx, instance)
	if servers := b.forges.At(instance.URL); err == nil && token.Value.IsZero() && servers != nil && servers.CanConnect() {
		return servers, nil
	}
	b.Secrets = append(b.Secrets, token.Value)
	return access.Personal(forge.Instance{Forge: instance, Token: token.Value}), err
}

// finish does a run here if it can. In a served repository only the bot's own account may, since it knows its comments by their author.
func (b *bots) finish(ctx context.Context, repositoryID, runID string) error {
	repository, err := b.Store.Repository(ctx, store.Everything(), repositoryID)
	if err != nil {
		return err
	}
	from := b.forges.At(repository.ForgeURL)
	if repository.IsServed() && (from == nil || !from.CanConnect()) {
		return nil
	} else if !repository.IsServed() {
		instance, err := b.finder.Instance(ctx, repository.ForgeURL, repository.ForgeKind)
		if err == nil {
			from, err = b.personal(ctx, instance)
		}
		if err != nil {
			return err
		}
	}
	b.actAs(from)
	return b.WorkThrough(ctx, runID)
}
