package secret

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestURLPasswords(t *testing.T) {
	token := randomFiller(1)(hexDigits, 40)
	for _, tt := range []struct{ form, value string }{
		{"postgres://app:#@db:5432/shop", "hunter2"},
		{"redis://:#@cache", "s3cr%40t"},
		{"mongodb+srv://app:#@cluster/?w=1", "p@ss:w0rd"},
		{`{"url":"amqp://app:#@queue","mail":"a@b"}`, "swordfish"},
		{"https://#@example.com/repo.git", token},
		{"https://#:x-oauth-basic@example.com/repo.git", token},
	} {
		wantOnly(t, strings.Replace(tt.form, "#", tt.value, 1), KindURLPassword, tt.value)
	}
	for _, text := range []string{
		"ssh://git@example.com:22/repo", "https://example.com:8443/@me", "https://example.com:8443?mail=a@b.c", "http://[::1]:80/",
		"postgres://user:password@host", "https://user:pass@host", "https://x:${TOKEN}@host", "https://%s:%s@%s", "https://me:<password>@host",
		"https://me:***@host", "https://me:@host", "docker://alpine:3@sha256:" + token,
	} {
		wantNone(t, text)
	}
}

func TestAuthorization(t *testing.T) {
	token := randomFiller(1)(base62, 24)
	basic := base64.StdEncoding.EncodeToString([]byte("me:hunter2"))
	for _, tt := range []struct{ form, value string }{
		{"Authorization: Bearer @\r\n", token},
		{"proxy-authorization: basic @", basic},
		{`curl -H "Authorization: token @" host`, token},
		{`{"Authorization": "Bearer @"}`, token},
		{`req.Header.Set("Authorization", "Basic @")`, basic},
		{`headers['Authorization'] = 'Bot @'`, token},
		{"sent Bearer @.", token},
	} {
		wantOnly(t, strings.Replace(tt.form, "@", tt.value, 1), KindAuthorization, tt.value)
	}
	for _, text := range []string{
		"Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "Authorization: Bearer YOUR_ACCESS_TOKEN", `"Authorization": "Bearer " + token`,
		"Authorization: Basic authentication is off", "the bearer of bad news", "Bearer authentication/authorization",
		`Authorization: OAuth oauth_consumer_key="a"`, "Authorization: Bearer eyJhbGciOi...", "Bearer https://example.com/html/rfc6750",
	} {
		wantNone(t, text)
	}
}
