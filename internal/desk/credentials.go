package desk

import (
	"context"
	"errors"
	"time"

	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/store"
)

// How long a link can be followed, and how long the session that it opens lasts.
const (
	LinkLifetime    = 10 * time.Minute
	SessionLifetime = 8 * time.Hour
)

// Operator is whoever can open the database itself.
func Operator(name string) store.Credential {
	return store.Credential{Kind: store.Session, Name: name, Access: store.Access{Scope: store.Everything(), Metrics: true}}
}

// Scope returns the caller's repositories that have these names.
func (d Desk) Scope(ctx context.Context, names []string) (scope store.Scope, _ error) {
	for _, name := range names {
		if name == "" {
			return scope, invalid("a repository's name is empty")
		}
		shelf, err := d.shelf(ctx, Within{name})
		if err != nil {
			return scope, err
		}
		scope.Repositories = append(scope.Repositories, shelf.Repositories...)
	}
	return scope, nil
}

// Link returns a code that signs the caller in elsewhere, once.
func (d Desk) Link(ctx context.Context) (secret.Value, error) {
	if err := d.requirePerson(); err != nil {
		return secret.Value{}, err
	}
	_, code, err := d.Bot.Store.Issue(ctx, store.Credential{Kind: store.Link, Name: d.Who.Name, Access: d.Who.Access, Expires: time.Now().Add(LinkLifetime)})
	return code, err
}

// ErrBadLink is returned for a code that signs nobody in.
var ErrBadLink = errors.New("the link is wrong, has expired or has been used\nhint: get a new one with `airlock token link`")

// SignIn trades a link's code for a session. Of two who try, one gets [ErrBadLink].
func SignIn(ctx context.Context, s *store.Store, code secret.Value) (store.Credential, secret.Value, error) {
	link, err := s.Identify(ctx, store.Link, code)
	if err == nil {
		err = s.Revoke(ctx, link.ID)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = ErrBadLink
	}
	if err != nil {
		return store.Credential{}, secret.Value{}, err
	}
	return StartSession(ctx, s, link.Name, link.Access)
}

// StartSession is for a person who has proved who they are.
func StartSession(ctx context.Context, s *store.Store, name string, access store.Access) (store.Credential, secret.Value, error) {
	return s.Issue(ctx, store.Credential{Kind: store.Session, Name: name, Access: access, Expires: time.Now().Add(SessionLifetime)})
}
