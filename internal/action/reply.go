package action

import (
	"context"
	"crypto/sha256"

	"github.com/airlock/airlock/outbound"
)

func asAnswer(text outbound.Text, key string) outbound.Text {
	digest := sha256.Sum256([]byte(key))
	return text.WithMarker(outbound.Marker{Kind: outbound.AnswerMarker, Data: digest[:12]})
}

// HasReplied reports whether [Thread.Reply] has posted under key.
func (t *Thread) HasReplied(key string) bool { return t.has(asAnswer(outbound.Text{}, key)) }

// Reply posts a comment, once for each key. The key names what is answered, such as a comment.
func (t *Thread) Reply(ctx context.Context, key string, text outbound.Text) error {
	return t.untilCertain(ctx, func() error {
		if t.HasReplied(key) {
			return nil
		}
		return t.client.PostComment(ctx, t.Request.Ref, asAnswer(text, key))
	})
}
