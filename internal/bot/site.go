package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/access"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/store"
	"github.com/airlock/airlock/internal/textfile"
)

// A site is a repository that the bot is connected to.
type site struct {
	stored store.Repository
	// Repository is as the forge has it now.
	forge.Repository
	forge  *access.Forge
	client forge.Client
	// self is zero without a token.
	self forge.User
}

var errNoCredentials = errors.New("there are no credentials for the repository's forge\nhint: see docs/setup.md")

func (b *Bot) connect(ctx context.Context, stored store.Repository) (s site, err error) {
	if s.stored, s.forge = stored, b.ForgeOf(stored); s.forge == nil || !s.forge.CanConnect() {
		return s, errNoCredentials
	}
	known := forge.Repository{ID: stored.ForgeID, Path: stored.Path, Installation: stored.Installation}
	if s.client, err = s.forge.Client(ctx, known); err != nil {
		return s, err
	}
	if s.Repository, err = s.client.Repository(ctx, stored.Path); err != nil {
		return s, err
	}
	// What is known of one repository must never be posted in another.
	if s.Installation = stored.Installation; s.ID != stored.ForgeID {
		return s, fmt.Errorf("the repository was %w: another one has its name now", forge.ErrNotFound)
	}
	if s.Path != stored.Path {
		stored.Path = s.Path
		if s.stored, err = b.Store.SaveRepository(ctx, stored); err != nil {
			return s, err
		}
	}
	if s.self, err = s.forge.Self(ctx, known); err == nil {
		b.logins.Store(s.forge.URL, s.self.Login)
	}
	return s, err
}

// CanWrite asks a repository's forge whether a user may push to it.
func (b *Bot) CanWrite(ctx context.Context, repository store.Repository, user forge.User) (bool, error) {
	s, err := b.connect(ctx, repository)
	if err != nil {
		return false, err
	}
	return s.client.CanWrite(ctx, s.Path, user)
}

func (s site) ref(number int) forge.Ref { return forge.Ref{Repo: s.Path, Number: number} }

func (s site) target(number int) locate.Target {
	return locate.Target{Forge: s.forge.Forge, Repo: s.Path, Number: number}
}

// mandate returns what the operator allows, narrowed by the default branch. A chosen autonomy takes the place of the stored one.
func (b *Bot) mandate(ctx context.Context, s site, chosen config.Autonomy) (config.Mandate, error) {
	mandate := b.Config.MandateFor(s.stored.Name(), cmp.Or(chosen, s.stored.Autonomy))
	content, err := s.client.File(ctx, s.Path, config.ProjectFile)
	if errors.Is(err, forge.ErrNotFound) {
		return mandate, nil
	} else if err != nil {
		return config.Mandate{}, err
	}
	text, err := textfile.Decode([]byte(content))
	if err == nil {
		mandate, err = mandate.Narrow(config.File{Path: config.ProjectFile, Text: text})
	}
	// The file can only take away, so to go on without it could do what it forbids.
	if err != nil {
		return config.Mandate{}, lasting(fmt.Errorf("%w\nhint: mend it on the default branch, and retry the run", err))
	}
	return mandate, nil
}
