// Package webhooktest makes the deliveries that a forge would send.
//
// Start with [Request]. The payloads hold only the fields that airlock reads.
package webhooktest

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/secret"
)

type object = map[string]any

// Request returns a signed delivery to url, for a client or a handler. An event without a Delivery gets a new one.
// It panics on an event that the kind of forge cannot send.
func Request(kind config.ForgeKind, url string, key secret.Value, event webhook.Event) *http.Request {
	payloadOf := hubPayload
	if kind == config.GitLab {
		payloadOf = gitLabPayload
	}
	name, payload := payloadOf(event)
	if name == "" || event.Kind == webhook.Installed && kind != config.GitHub {
		panic("webhooktest: " + string(kind) + " does not send " + string(event.Kind))
	}
	body, err := json.Marshal(payload, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header = Header(kind, key, name, cmp.Or(event.Delivery, rand.Text()), body)
	return request
}

// Header returns the headers for any body. name is the forge's own for the event, such as "issues" or "Note Hook".
func Header(kind config.ForgeKind, key secret.Value, name, delivery string, body []byte) http.Header {
	mac := hmac.New(sha256.New, []byte(key.Expose()))
	mac.Write(body)
	signature := hex.EncodeToString(mac.Sum(nil))
	header := http.Header{"Content-Type": {"application/json"}}
	switch kind {
	case config.GitLab:
		header.Set("X-Gitlab-Event", name)
		header.Set("Idempotency-Key", delivery)
		header.Set("X-Gitlab-Token", key.Expose())
	case config.Gitea:
		header.Set("X-Gitea-Event", name)
		header.Set("X-Gitea-Delivery", delivery)
		header.Set("X-Gitea-Signature", signature)
	default:
		header.Set("X-Github-Event", name)
		header.Set("X-Github-Delivery", delivery)
		header.Set("X-Hub-Signature-256", "sha256="+signature)
	}
	return header
}

func hubPayload(e webhook.Event) (name string, payload object) {
	user := func(u forge.User) object {
		return object{"id": u.ID, "login": u.Login, "type": map[bool]string{true: "Bot", false: "User"}[u.Bot]}
	}
	repo := object{"id": e.Repo.ID, "full_name": e.Repo.Path, "default_branch": e.Repo.DefaultBranch}
	item := object{"number": e.Number, "user": user(e.Author), "draft": e.Draft, "head": object{"sha": e.Head}}
	payload = object{"repository": repo, "sender": user(e.Sender), "installation": object{"id": e.Repo.Installation}}
	switch e.Kind {
	case webhook.RequestChanged:
		name, payload["action"], payload["pull_request"] = "pull_request", "opened", item
	case webhook.RequestCommented:
		payload["comment"] = object{"id": e.Comment.ID, "user": user(e.Comment.Author), "body": e.Comment.Body, "path": e.Comment.Path}
		item["pull_request"] = object{}
		name, payload["action"], payload["issue"] = "issue_comment", "created", item
	case webhook.IssueOpened:
		name, payload["action"], payload["issue"] = "issues", "opened", item
	case webhook.IssueChanged:
		name, payload["action"], payload["issue"] = "issues", "edited", item
	case webhook.Pushed:
		name, payload["ref"], payload["after"] = "push", "refs/heads/"+e.Repo.DefaultBranch, e.Head
	case webhook.Installed:
		name, payload["action"], payload["repositories"] = "installation", "created", []object{repo}
	case webhook.Removed:
		if name, payload["action"] = "repository", "deleted"; e.Repo.ID == 0 {
			name = "installation"
		}
	}
	return name, payload
}

func gitLabPayload(e webhook.Event) (name string, payload object) {
	item := object{
		"iid": e.Number, "author_id": e.Author.ID, "draft": e.Draft, "last_commit": object{"id": e.Head},
	}
	payload = object{
		"project": object{"id": e.Repo.ID, "path_with_namespace": e.Repo.Path, "default_branch": e.Repo.DefaultBranch},
		"user":    object{"id": e.Sender.ID, "username": e.Sender.Login}, "object_attributes": item,
	}
	switch e.Kind {
	case webhook.RequestChanged:
		name, payload["object_kind"], item["action"] = "Merge Request Hook", "merge_request", "open"
	case webhook.RequestCommented:
		name, payload["object_kind"], payload["merge_request"] = "Note Hook", "note", item
		payload["object_attributes"] = object{
			"id": e.Comment.ID, "action": "create", "noteable_type": "MergeRequest", "author_id": e.Comment.Author.ID,
			"note": e.Comment.Body, "position": object{"new_path": e.Comment.Path},
		}
	case webhook.IssueOpened:
		name, payload["object_kind"], item["action"] = "Issue Hook", "issue", "open"
	case webhook.IssueChanged:
		name, payload["object_kind"], item["action"] = "Issue Hook", "issue", "update"
	case webhook.Pushed:
		name, payload["object_kind"], payload["ref"], payload["after"] = "Push Hook", "push", "refs/heads/"+e.Repo.DefaultBranch, e.Head
		payload["user_id"], payload["user_username"] = e.Sender.ID, e.Sender.Login
	case webhook.Removed:
		name, payload = "Project Hook", object{"event_name": "project_destroy", "project_id": e.Repo.ID, "path_with_namespace": e.Repo.Path}
	}
	return name, payload
}
