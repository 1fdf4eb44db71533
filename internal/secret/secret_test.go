package secret

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	token := "ghp_" + strings.Repeat("FAKE", 9)
	tests := []struct{ name, in, want string }{
		{"clean text stays", "max_tokens: 4096", "max_tokens: 4096"},
		{"the provider's kind wins", "GITHUB_TOKEN=" + token, "GITHUB_TOKEN=[secret:github-token]"},
		{"every secret goes", token + " and postgres://app:hunter2@db/app", "[secret:github-token] and postgres://app:[secret:url-password]@db/app"},
		{"an overlap leaves nothing behind", "DB_PASSWORD=a1-" + token + "-b2 ok", "DB_PASSWORD=[secret:github-token] ok"},
		{"a mask is not a secret", "TOKEN=[secret:github-token]", "TOKEN=[secret:github-token]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Mask(tt.in); got != tt.want {
				t.Errorf("Mask(%q) = %q, want %q", tt.in, got, tt.want)
			}
		})
	}
}
