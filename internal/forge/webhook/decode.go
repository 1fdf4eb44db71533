package webhook

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/airlock/airlock/internal/config"
)

var (
	errTooLarge  = errors.New("the delivery is larger than 25 MiB\nhint: nothing needs doing; the next catch-up finds what it was about")
	errMalformed = errors.New("the delivery is not what this kind of forge sends\nhint: check that the webhook's address ends in the forge's name, and that it has no custom template")
)

// Decode returns the events of a verified delivery, and none for what airlock has no use for.
func Decode(kind config.ForgeKind, header http.Header, body []byte) (events []Event, err error) {
	if len(body) > MaxBody {
		return nil, errTooLarge
	}
	var delivery string
	switch kind {
	case config.GitHub:
		delivery = header.Get("X-Github-Delivery")
		events, err = decodeHub(kind, header.Get("X-Github-Event"), body)
	case config.Gitea:
		delivery = giteaHeader(header, "Delivery")
		events, err = decodeHub(kind, giteaHeader(header, "Event"), body)
	case config.GitLab:
		// X-Gitlab-Event-UUID is no use: events that cause each other share it.
		delivery = cmp.Or(header.Get("Webhook-Id"), header.Get("Idempotency-Key"))
		events, err = decodeGitLab(header.Get("X-Gitlab-Event"), body)
	default:
		err = errMalformed
	}
	if err != nil || len(events) == 0 {
		return nil, err
	}
	const longestID = 128
	if delivery == "" || len(delivery) > longestID || strings.ContainsFunc(delivery, func(r rune) bool { return r <= ' ' || r > '~' }) {
		digest := sha256.Sum256(body)
		delivery = hex.EncodeToString(digest[:])
	}
	for i := range events {
		if events[i].Delivery = delivery; !events[i].isComplete() {
			return nil, errMalformed
		}
	}
	return events, nil
}

// isComplete also vouches for what ends up in an address or in git's arguments.
func (e *Event) isComplete() bool {
	if e.Kind == Removed && e.Repo.ID == 0 {
		return e.Repo.Installation > 0 && e.Repo.Path == ""
	}
	if e.Repo.ID <= 0 || !isPath(e.Repo.Path) || e.Head != "" && !isCommit(e.Head) {
		return false
	}
	switch e.Kind {
	case Installed, Removed:
		return true
	case Pushed:
		return e.Head != ""
	case RequestCommented:
		return e.Number > 0 && e.Comment.ID > 0
	default:
		return e.Number > 0
	}
}

func isPath(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		if strings.Trim(segment, ".") == "" || strings.ContainsFunc(segment, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`\?#%:`, r) }) {
			return false
		}
	}
	return strings.Contains(path, "/")
}

func isCommit(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

// pushed is a push to the default branch that leaves it with a head.
func pushed(event Event, ref, after string) []Event {
	if ref != "refs/heads/"+event.Repo.DefaultBranch || strings.Trim(after, "0") == "" {
		return nil
	}
	event.Kind, event.Head = Pushed, after
	return []Event{event}
}

// payloadOf takes the JSON out of a form. No JSON starts as a form does, so the unsigned Content-Type has no say.
func payloadOf(body []byte) ([]byte, error) {
	escaped, isForm := bytes.CutPrefix(body, []byte("payload="))
	if !isForm {
		return body, nil
	}
	payload, err := url.QueryUnescape(string(escaped))
	return []byte(payload), err
}

// unmarshal drops the cause of an error, which would quote the body.
func unmarshal[T any](body []byte, into *T) error {
	payload, err := payloadOf(body)
	if err != nil || json.Unmarshal(payload, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
		return errMalformed
	}
	return nil
}
