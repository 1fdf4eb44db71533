package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

// surroundings are places where tokens turn up, with @ for the token.
var surroundings = []string{
	"@", "Use @.", "(@)", `"@"`, "'@'", "`@`", "<td>@</td>", "a\r\n@\r\nb", `{"log":"one\n@\ntwo"}`,
	"next%3D@", `\u003e@`, "\x1b[1;32m@\x1b[0m", "密钥@。", "x=@&y=1", "https://example.com/?t=@",
}

func wantOnly(t *testing.T, text, kind, value string) {
	t.Helper()
	start := strings.LastIndex(text, value)
	want := []Match{{kind, start, start + len(value)}}
	if got := Find(text); !slices.Equal(got, want) {
		t.Errorf("Find(%q) = %v, want %v", text, got, want)
	}
}

func wantNone(t *testing.T, text string) {
	t.Helper()
	if got := Find(text); len(got) > 0 {
		t.Errorf("Find(%q) = %v, want nothing", text, got)
	}
}

func TestTokensAreFound(t *testing.T) {
	for seed := range uint64(20) {
		for _, s := range samples(randomFiller(seed)) {
			for _, around := range surroundings {
				wantOnly(t, strings.Replace(around, "@", s.lead+s.token, 1), s.kind, s.token)
			}
		}
	}
}

func TestMadeUpTokensCountAsReal(t *testing.T) {
	for _, s := range samples(madeUpFiller) {
		wantOnly(t, s.lead+s.token, s.kind, s.token)
	}
}

func TestPlaceholderTokensAreIgnored(t *testing.T) {
	for _, s := range samples(placeholderFiller) {
		wantNone(t, s.lead+s.token)
		wantNone(t, "API_TOKEN="+s.lead+s.token)
	}
}

func TestTokenStubsAreIgnored(t *testing.T) {
	for _, s := range samples(randomFiller(1)) {
		wantNone(t, s.lead+s.token[:min(len(s.token)/2, 20)]+"...")
	}
}

func TestEveryFormatHasASample(t *testing.T) {
	all := samples(randomFiller(1))
	for _, format := range tokenFormats {
		if !slices.ContainsFunc(all, func(s sample) bool { return s.kind == format.kind && strings.HasPrefix(s.token, format.prefix) }) {
			t.Errorf("no sample starts with %q", format.prefix)
		}
	}
}

func TestLookalikesAreIgnored(t *testing.T) {
	fill := randomFiller(1)
	for _, text := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE",
		"sk-ant-" + "api03-your-api-key-goes-right-here",
		"glpat-" + "REPLACE_WITH_YOUR_OWN_TOKEN",
		"xoxb-" + "your-slack-bot-token-here",
		"sk_live_" + "YourSecretKeyGoesRightHere",
		"task-" + fill(base62, 40),
		"AKIA" + fill(base32, 17),
		"pk_live_" + fill(base62, 24),
		"AC" + fill(hexDigits, 32),
		"age1" + strings.ToLower(fill(bech32, 58)),
		"npm_config_registry npm_package_dependencies_typescript_version",
		"hf_hub_download(repo_id) hf_" + "downloadPretrainedModelWeightsAgain",
		"ASIAPACIFICREGIONALS1",
		encodeURL(`{"alg":"none","typ":"JWT"}`) + "." + encodeURL(`{"sub":"1234567890"}`) + ".",
		"//# sourceMappingURL=data:application/json;base64," + encodeURL(`{"version":3,"sources":["a.js"]}`),
		"commit " + fill(hexDigits, 40),
		"image@sha256:" + fill(hexDigits, 64),
		`"integrity": "sha512-` + fill(base62, 30) + "/AIza" + fill(base62, 35) + "+" + fill(base62, 15) + `=="`,
		"golang.org/x/oauth2 v0.1.0 h1:" + fill(base62, 43) + "=",
		"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + fill(base62, 43) + " me@host",
	} {
		wantNone(t, text)
	}
}

func TestEncodedDataHoldsNoTokens(t *testing.T) {
	data := []byte(randomFiller(1)(allBytes(), 3<<20))
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		text := encoding.EncodeToString(data)
		for _, m := range Find(text) {
			t.Errorf("%s in random data: %q", m.Kind, text[max(0, m.Start-30):min(m.End, m.Start+60)])
		}
	}
}

func allBytes() string {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return string(all)
}
