package webhook_test

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // To show that it is refused.
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/forge/webhook"
	"github.com/airlock/airlock/internal/forge/webhook/webhooktest"
	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/secret"
)

const key = "FAKE-webhook-secret"

func mac(h func() hash.Hash, key, message string) []byte {
	m := hmac.New(h, []byte(key))
	m.Write([]byte(message))
	return m.Sum(nil)
}

func headers(pairs ...string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

func TestVerify(t *testing.T) {
	const body = `{"a": "b c"}`
	form := "payload=" + url.QueryEscape(body)
	sign := func(key, message string) string { return hex.EncodeToString(mac(sha256.New, key, message)) }
	hub := func(value string) http.Header { return headers("X-Hub-Signature-256", value) }
	signingKey := "whsec_" + base64.StdEncoding.EncodeToString([]byte(key))
	v1 := func(key, message string) string {
		return "v1," + base64.StdEncoding.EncodeToString(mac(sha256.New, key, message))
	}
	at := func(offset time.Duration) string { return strconv.FormatInt(time.Now().Add(offset).Unix(), 10) }
	now := at(0)
	signedAt := func(timestamp string) http.Header {
		return headers("Webhook-Id", "id1", "Webhook-Timestamp", timestamp, "Webhook-Signature", v1(key, "id1."+timestamp+"."+body))
	}
	signed := func(signatures string, more ...string) http.Header {
		return headers(append(more, "Webhook-Id", "id1", "Webhook-Timestamp", now, "Webhook-Signature", signatures)...)
	}
	message := "id1." + now + "." + body

	type result int
	const (
		accepted result = iota
		refusedEarly
		refusedLate
	)
	for _, tt := range []struct {
		name   string
		kind   config.ForgeKind
		key    string
		header http.Header
		body   string
		want   result
	}{
		{"GitHub's signature", config.GitHub, key, hub("sha256=" + sign(key, body)), body, accepted},
		{"GitHub signs a form as it is sent", config.GitHub, key, hub("sha256=" + sign(key, form)), form, accepted},
		{"another secret", config.GitHub, key, hub("sha256=" + sign("FAKE-other", body)), body, refusedLate},
		{"the same JSON with other spacing", config.GitHub, key, hub("sha256=" + sign(key, body)), body + " ", refusedLate},
		{"no signature", config.GitHub, key, nil, body, refusedEarly},
		{"a shortened signature", config.GitHub, key, hub("sha256=" + sign(key, body)[:62]), body, refusedEarly},
		{"a signature without its prefix", config.GitHub, key, hub(sign(key, body)), body, refusedEarly},
		{"SHA-1", config.GitHub, key, headers("X-Hub-Signature", "sha1="+hex.EncodeToString(mac(sha1.New, key, body))), body, refusedEarly},
		{"no secret is not the empty secret", config.GitHub, "", hub("sha256=" + sign("", body)), body, refusedEarly},
		{"GitLab's token on GitHub's route", config.GitHub, key, headers("X-Gitlab-Token", key), body, refusedEarly},

		{"Gitea's signature", config.Gitea, key, headers("X-Gitea-Signature", sign(key, body)), body, accepted},
		{"Forgejo's signature", config.Gitea, key, headers("X-Forgejo-Signature", sign(key, body)), body, accepted},
		{"Gitea signs the JSON in a form", config.Gitea, key, headers("X-Gitea-Signature", sign(key, body)), form, accepted},
		{"a form with more in it", config.Gitea, key, headers("X-Gitea-Signature", sign(key, body)), form + "&payload={}", refusedLate},
		{"a broken form", config.Gitea, key, headers("X-Gitea-Signature", sign(key, "")), "payload=%", refusedLate},
		{"GitHub's header on Gitea's route", config.Gitea, key, hub("sha256=" + sign(key, body)), body, refusedEarly},

		{"GitLab's token", config.GitLab, key, headers("X-Gitlab-Token", key), body, accepted},
		{"the start of the token", config.GitLab, key, headers("X-Gitlab-Token", key[:len(key)-1]), body, refusedEarly},
		{"no token", config.GitLab, key, nil, body, refusedEarly},
		{"no token and no secret", config.GitLab, "", headers("X-Gitlab-Token", ""), body, refusedEarly},
		{"GitLab's signature", config.GitLab, signingKey, signed(v1(key, message)), body, accepted},
		{"a signature of four minutes ago", config.GitLab, signingKey, signedAt(at(-4 * time.Minute)), body, accepted},
		{"a signature of six minutes ago", config.GitLab, signingKey, signedAt(at(-6 * time.Minute)), body, refusedLate},
		{"a signature from the future", config.GitLab, signingKey, signedAt(at(time.Hour)), body, refusedLate},
		{"a signature with no time", config.GitLab, signingKey, signedAt("soon"), body, refusedLate},
		{"one of several signatures", config.GitLab, signingKey, signed("v2,x " + v1("FAKE-old", message) + " " + v1(key, message)), body, accepted},
		{"a signature beside another token", config.GitLab, signingKey, signed(v1(key, message), "X-Gitlab-Token", "FAKE-other"), body, accepted},
		{"a token beside another signature", config.GitLab, key, signed(v1("FAKE-other", message), "X-Gitlab-Token", key), body, accepted},
		{"a signature for another delivery", config.GitLab, signingKey, signed(v1(key, "id2."+now+"."+body)), body, refusedLate},
		{"a signature without a signing key", config.GitLab, key, signed(v1(key, message)), body, refusedEarly},
		{"an empty signing key", config.GitLab, "whsec_", signed(v1("", message)), body, refusedEarly},

		{"an unknown forge", "", key, hub("sha256=" + sign(key, body)), body, refusedEarly},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if err := webhook.Precheck(tt.kind, secret.NewValue(tt.key), tt.header); (err != nil) != (tt.want == refusedEarly) {
				t.Errorf("Precheck = %v", err)
			}
			err := webhook.Verify(tt.kind, secret.NewValue(tt.key), tt.header, []byte(tt.body))
			if (err == nil) != (tt.want == accepted) || err != nil && strings.Contains(err.Error(), "FAKE") {
				t.Errorf("Verify = %v", err)
			}
		})
	}
}

func TestAnyChangeToASignedBodyIsRefused(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]config.ForgeKind{config.GitHub, config.Gitea}).Draw(t, "kind")
		key := secret.NewValue(rapid.StringN(1, 80, -1).Draw(t, "key"))
		body := rapid.SliceOfN(rapid.Byte(), 1, 200).Draw(t, "body")
		header := webhooktest.Header(kind, key, "push", "1", body)
		if err := webhook.Verify(kind, key, header, body); err != nil {
			t.Fatal(err)
		}
		body[rapid.IntRange(0, len(body)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "bits")
		if webhook.Verify(kind, key, header, body) == nil {
			t.Fatal("a changed body was accepted")
		}
	})
}

func FuzzVerify(f *testing.F) {
	f.Add("sha256="+strings.Repeat("0", 64), []byte("{}"))
	f.Add("v1,"+strings.Repeat("A", 43)+"=", []byte("payload=%7B"))
	f.Fuzz(func(t *testing.T, proof string, body []byte) {
		const unguessable = "whsec_FAKEq7Rk2mVx9LpT4wZc8HnB3yJd6FsG"
		header := headers("Webhook-Id", "1", "Webhook-Timestamp", "1")
		for _, name := range []string{"X-Hub-Signature-256", "X-Gitea-Signature", "X-Gitlab-Token", "Webhook-Signature"} {
			header.Set(name, proof)
		}
		for _, kind := range kinds() {
			if webhook.Verify(kind, secret.NewValue(unguessable), header, body) == nil {
				t.Errorf("%s accepted a proof that was made without the key", kind)
			}
		}
	})
}
