package webhook

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/secret"
)

var (
	errNoSecret = errors.New("no webhook secret is set for this forge\nhint: run `airlock setup`, or set the forge's variable, such as GITHUB_WEBHOOK_SECRET")
	errNoProof  = errors.New("the delivery is not signed\nhint: enter the secret in the forge's webhook settings, and check that the address ends in that forge's name")
	errMismatch = errors.New("the delivery was signed with another secret\nhint: use the same secret here and in the forge's webhook settings")
)

// ErrStale is returned for a delivery whose signature is right, and whose signed time is not the present.
var ErrStale = errors.New("the delivery was signed over five minutes from this server's time\nhint: check the clocks of both machines, and have the forge send it again")

// Precheck refuses a delivery that no body could make valid, so that its body need not be read.
func Precheck(kind config.ForgeKind, key secret.Value, header http.Header) error {
	_, err := readProof(kind, key, header)
	return err
}

// Verify returns nil only if the delivery was made with key. How long it takes says nothing about the key.
func Verify(kind config.ForgeKind, key secret.Value, header http.Header, body []byte) error {
	proof, err := readProof(kind, key, header)
	if err != nil || proof.isToken {
		return err
	}
	if kind == config.Gitea {
		// Gitea signs the JSON before it puts it into a form.
		if body, err = payloadOf(body); err != nil {
			return errMismatch
		}
	}
	mac := hmac.New(sha256.New, proof.key)
	mac.Write([]byte(proof.prefix))
	mac.Write(body)
	want := mac.Sum(nil)
	if !slices.ContainsFunc(proof.signatures, func(signature []byte) bool { return hmac.Equal(signature, want) }) {
		return errMismatch
	}
	if proof.timestamp != "" && !isRecent(proof.timestamp) {
		return ErrStale
	}
	return nil
}

func isRecent(timestamp string) bool {
	const tolerance = 5 * 60 // as in the libraries of Standard Webhooks
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	now := time.Now().Unix()
	return err == nil && now-tolerance <= seconds && seconds <= now+tolerance
}

// A proof is GitLab's plain token, already compared, or signatures of which one must be that of prefix and body.
type proof struct {
	isToken    bool
	key        []byte
	prefix     string
	timestamp  string
	signatures [][]byte
}

func readProof(kind config.ForgeKind, key secret.Value, header http.Header) (proof, error) {
	if key.IsZero() {
		return proof{}, errNoSecret
	}
	var digits string
	switch kind {
	case config.GitLab:
		return readGitLabProof(key, header)
	case config.GitHub:
		if rest, ok := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256="); ok {
			digits = rest
		}
	case config.Gitea:
		digits = giteaHeader(header, "Signature")
	}
	signature, err := hex.DecodeString(digits)
	if err != nil || len(signature) != sha256.Size {
		return proof{}, errNoProof
	}
	return proof{key: []byte(key.Expose()), signatures: [][]byte{signature}}, nil
}

// readGitLabProof takes either proof: a hook can have both a token and a signing key, and key is only one of them.
func readGitLabProof(key secret.Value, header http.Header) (proof, error) {
	token := header.Get("X-Gitlab-Token")
	// Digests have one length, so the comparison does not give away the key's.
	if got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(key.Expose())); hmac.Equal(got[:], want[:]) {
		return proof{isToken: true}, nil
	}
	id, timestamp := header.Get("Webhook-Id"), header.Get("Webhook-Timestamp")
	p := proof{prefix: id + "." + timestamp + ".", timestamp: timestamp}
	for field := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		encoded, isV1 := strings.CutPrefix(field, "v1,")
		if signature, err := base64.StdEncoding.DecodeString(encoded); isV1 && err == nil && len(signature) == sha256.Size {
			p.signatures = append(p.signatures, signature)
		}
	}
	isSigned := len(p.signatures) > 0 && id != "" && timestamp != ""
	if !isSigned && token == "" {
		return proof{}, errNoProof
	}
	encoded, isSigningKey := strings.CutPrefix(key.Expose(), "whsec_")
	var err error
	if p.key, err = base64.StdEncoding.DecodeString(encoded); !isSigned || !isSigningKey || err != nil || len(p.key) == 0 {
		return proof{}, errMismatch
	}
	return p, nil
}

func giteaHeader(header http.Header, name string) string {
	return cmp.Or(header.Get("X-Gitea-"+name), header.Get("X-Forgejo-"+name))
}
