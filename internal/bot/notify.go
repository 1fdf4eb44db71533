package bot

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/httpclient"
	"github.com/airlock/airlock/internal/review"
)

// NotifySecretVariable holds the key with which notices are signed.
const NotifySecretVariable = "AIRLOCK_NOTIFY_SECRET"

// A notice says that actions are waiting. It holds nothing that a stranger or a model wrote.
type notice struct {
	// ID is the same if it has to be sent again.
	ID    string `json:"id"`
	Event string `json:"event"`
	// Text is what chat services show.
	Text       string `json:"text"`
	Repository string `json:"repository"`
	Issue      int    `json:"issue"`
	URL        string `json:"url"`
	Waiting    int    `json:"waiting"`
}

func (a *attempt) notify(ctx context.Context) error {
	if a.Config.Serve.NotifyURL == "" {
		return skipped("serve.notify_url is no longer set.")
	}
	page := PageOf(a.repository, a.run.Kind, a.run.Number)
	text := fmt.Sprintf("airlock has %s waiting for approval on %s", review.Count(a.task.Waiting, "action"), page)
	body := []byte(encode(notice{a.run.ID, "actions_waiting", text, a.repository.Name(), a.run.Number, page, a.task.Waiting}))
	header := http.Header{}
	if key := a.Getenv(NotifySecretVariable); key != "" {
		signature := hmac.New(sha256.New, []byte(key))
		signature.Write(body)
		header.Set("X-Airlock-Signature-256", fmt.Sprintf("sha256=%x", signature.Sum(nil)))
	}
	client, err := httpclient.New(config.TLS{})
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := httpclient.PostJSON(ctx, client, a.Config.Serve.NotifyURL, header, body); err != nil {
		return fmt.Errorf("the notice was not sent: %w\nhint: check serve.notify_url", err)
	}
	return nil
}
