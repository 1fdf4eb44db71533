package reviewer

import (
	"context"

	"github.com/airlock/airlock/internal/action"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/locate"
	"github.com/airlock/airlock/internal/review/publish"
	"github.com/airlock/airlock/internal/secret"
)

// Hosted is a request that a server has admitted, draft or closed as it may be.
type Hosted struct {
	Target   locate.Target
	Client   forge.Client
	Self     forge.User
	GitToken secret.Value
	// DefaultBranch holds the repository's rules. The request's own base may be a branch that its author controls.
	DefaultBranch string
	// Head is the commit that was admitted. If it is empty, any will do.
	Head string
}

// ErrMoved means that a request is no longer at the commit that was admitted or reviewed, so nothing was posted.
var ErrMoved = publish.ErrMoved

func (h *Hosted) open(ctx context.Context) (*remote, error) {
	thread, err := action.Open(ctx, h.Client, h.Target.Ref(), h.Self)
	return &remote{target: h.Target, token: h.GitToken, thread: thread, isHosted: true}, err
}

func (r *Reviewer) hostedSource(ctx context.Context, h *Hosted) (source, error) {
	from := sourceAt(h.Target)
	remote, err := h.open(ctx)
	if err != nil {
		return from, err
	}
	request := remote.thread.Request
	if h.Head != "" && request.HeadSHA != h.Head {
		return from, ErrMoved
	}
	if err := r.fetch(ctx, remote, nil, &from); err != nil {
		return from, err
	}
	if request.BaseBranch == h.DefaultBranch {
		from.rulesTip = from.Repo.BaseTip
		return from, nil
	}
	origin := GitRemote(h.Target, h.GitToken)
	if from.rulesTip, err = origin.Tip(ctx, h.DefaultBranch); err != nil {
		return from, err
	}
	// It arrives in the clone that from.Repo reads.
	repo, err := Clones(r.Config.Review, r.Paths).FetchBranch(ctx, origin, h.DefaultBranch, from.rulesTip)
	if err != nil {
		return from, err
	}
	return from, repo.Close()
}
