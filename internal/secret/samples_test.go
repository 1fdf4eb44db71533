package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
)

// Tokens are made at run time, so that no scanner finds one in this repository.

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
	capitals  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	minuscles = "abcdefghijklmnopqrstuvwxyz"
	base32    = capitals + "234567"
	base62    = digits + capitals + minuscles
	urlSafe   = base62 + "-_"
	bech32    = "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"
)

// A filler returns n characters from an alphabet.
type filler func(alphabet string, n int) string

func randomFiller(seed uint64) filler {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(alphabet string, n int) string {
		out := make([]byte, n)
		for i := range out {
			out[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(out)
	}
}

// madeUpFiller writes FAKE and pads it with zeros wherever the alphabet allows.
func madeUpFiller(alphabet string, n int) string {
	if n < 16 || !strings.Contains(alphabet, "K") {
		return randomFiller(1)(alphabet, n)
	}
	return madeUpMark + strings.Repeat("0", n-len(madeUpMark))
}

func placeholderFiller(alphabet string, n int) string {
	for _, c := range []string{"x", "X", "0"} {
		if strings.Contains(alphabet, c) {
			return strings.Repeat(c, n)
		}
	}
	return ""
}

// A sample is a token and the text that must come before it to be one.
type sample struct{ kind, lead, token string }

func encodeURL(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func uuid(fill filler) string {
	return strings.Join([]string{fill(hexDigits, 8), fill(hexDigits, 4), fill(hexDigits, 4), fill(hexDigits, 4), fill(hexDigits, 12)}, "-")
}

// samples spells out each provider's format apart from the table under test.
func samples(fill filler) []sample {
	var all []sample
	add := func(kind, body string, prefixes ...string) {
		for _, prefix := range prefixes {
			all = append(all, sample{kind: kind, token: prefix + body})
		}
	}
	jwt := encodeURL(`{"alg":"HS256","typ":"JWT"}`) + "." + encodeURL(`{"sub":"1234567890"}`) + "." + fill(urlSafe, 42) + "A"

	add("github-token", fill(base62, 36), "ghp_", "gho_", "ghu_", "ghs_", "ghr_")
	add("github-token", fill(base62, 22)+"_"+fill(base62, 59), "github_pat_")
	add("gitlab-token", fill(urlSafe, 20), "glpat-", "gldt-", "glrt-", "glrtr-", "glft-", "glwt-", "glsoat-", "glffct-", "GR1348941", "glcbt-64_")
	add("gitlab-token", fill(urlSafe, 27)+".01."+fill(digits+minuscles, 9), "glpat-")
	add("gitlab-token", fill(hexDigits, 64), "gloas-")
	add("gitlab-token", fill(hexDigits, 40), "glptt-")
	add("gitlab-token", fill(urlSafe, 25), "glimt-")
	add("gitlab-token", fill(urlSafe, 50), "glagent-")
	add("gitlab-token", fill(hexDigits, 32), "_gitlab_session=")
	add("anthropic-key", fill(urlSafe, 93)+"AA", "sk-ant-api03-", "sk-ant-admin01-", "sk-ant-oat01-")
	add("openai-key", fill(urlSafe, 74)+"T3Blbk"+"FJ"+fill(urlSafe, 74), "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-")
	add("openai-key", fill(base62, 20)+"T3Blbk"+"FJ"+fill(base62, 20), "sk-")
	add("openrouter-key", fill(hexDigits, 64), "sk-or-v1-")
	add("groq-key", fill(base62, 52), "gsk_")
	add("xai-key", fill(base62, 80), "xai-")
	add("perplexity-key", fill(base62, 48), "pplx-")
	add("replicate-token", fill(base62, 37), "r8_")
	add("nvidia-key", fill(urlSafe, 64), "nvapi-")
	add("huggingface-token", fill(capitals+minuscles, 34), "hf_", "api_org_")
	add("langsmith-key", fill(hexDigits, 32)+"_"+fill(hexDigits, 10), "lsv2_pt_", "lsv2_sk_")
	add("pinecone-key", fill(base62, 6)+"_"+fill(base62, 63), "pcsk_")

	add("aws-access-key", fill(base32, 16), "AKIA", "ASIA", "ABIA", "ACCA")
	add("aws-session-token", fill(base62+"+/", 400), "IQoJb3JpZ2lu")
	add("aws-bedrock-key", fill(base62, 109)+"=", "ABSKQmVkcm9ja0FQSUtleS")
	add("aws-bedrock-key", fill(base62, 400), "bedrock-api-key-")
	add("google-api-key", fill(urlSafe, 33), "AIzaSy")
	add("google-oauth-secret", fill(urlSafe, 28), "GOCSPX-")
	add("google-oauth-token", fill(urlSafe, 100), "ya29.", "1//0")
	add("azure-key", fill(base62, 52)+"JQQJ"+"99BAACAAAAAAAAAAAAASAZDO"+fill(base62, 4), "")
	add("azure-client-secret", fill(base62, 3)+"8Q~"+fill(urlSafe+"~", 34), "")
	add("azure-client-secret", fill(base62, 3)+"7Q~"+fill(urlSafe+"~", 31), "")
	add("alibaba-access-key", fill(base62, 20), "LTAI")
	add("digitalocean-token", fill(hexDigits, 64), "dop_v1_", "doo_v1_", "dor_v1_")
	add("heroku-key", fill(urlSafe, 58), "HRKU-AA")
	add("fly-token", fill(base62, 200), "fm2_")
	add("fly-token", fill(urlSafe, 43), "fo1_")
	add("netlify-token", fill(base62, 36), "nfp_")
	add("databricks-token", fill(hexDigits, 32), "dapi")
	add("supabase-token", fill(hexDigits, 40), "sbp_")
	add("supabase-token", fill(urlSafe, 31), "sb_secret_")
	add("planetscale-token", fill(urlSafe, 43), "pscale_tkn_", "pscale_pw_", "pscale_oauth_")
	add("tailscale-key", fill(base62, 12)+"CNTRL-"+fill(base62, 33), "tskey-auth-", "tskey-api-")
	add("pulumi-token", fill(hexDigits, 40), "pul-")
	add("terraform-token", fill(base62, 14)+".atlasv1."+fill(base62, 67), "")
	add("vault-token", fill(urlSafe, 95), "hvs.")
	add("vault-token", fill(urlSafe, 140), "hvb.")
	add("vault-token", fill(base62, 24), "hvs.", "hvr.")
	add("doppler-token", fill(base62, 43), "dp.pt.", "dp.ct.", "dp.sa.", "dp.st.dev.")
	add("1password-token", fill(base62, 400), "ops_eyJ")
	add(KindPrivateKey, fill(bech32, 58), "AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1")

	add("npm-token", fill(base62, 36), "npm_")
	add("pypi-token", fill(urlSafe, 150), "pypi-AgEIcHlwaS5vcmc")
	add("rubygems-key", fill(hexDigits, 48), "rubygems_")
	add("crates-token", fill(base62, 32), "cio")
	add("nuget-key", fill(digits+minuscles, 43), "oy2")
	add("docker-token", fill(urlSafe, 27), "dckr_pat_")
	add("docker-token", fill(urlSafe, 32), "dckr_oat_")
	add("docker-token", fill(digits+minuscles, 50)+"-"+fill(digits+minuscles, 25), "SWMTKN-1-")
	add("artifactory-token", fill(base62, 69), "AKCp")
	add("artifactory-token", fill(base62, 56), "cmVmdGtu")
	add("circleci-token", fill(base62, 22)+"_"+fill(hexDigits, 40), "CCIPAT_")
	add("buildkite-token", fill(hexDigits, 40), "bkua_")
	add("sonar-token", fill(hexDigits, 40), "squ_", "sqp_", "sqa_")
	add("sentry-token", fill(base62, 120)+"_"+fill(base62, 43), "sntrys_")
	add("sentry-token", fill(hexDigits, 64), "sntryu_")
	add("grafana-token", fill(base62, 32)+"_"+fill(hexDigits, 8), "glsa_")
	add("grafana-token", fill(base62, 120), "glc_")
	add("newrelic-key", fill(digits+capitals, 27), "NRAK-")
	add("postman-key", fill(hexDigits, 24)+"-"+fill(hexDigits, 34), "PMAK-")

	add("slack-token", fill(digits, 12)+"-"+fill(digits, 13)+"-"+fill(base62, 24), "xoxb-", "xoxa-", "xoxr-")
	add("slack-token", fill(digits, 12)+"-"+fill(digits, 12)+"-"+fill(digits, 13)+"-"+fill(hexDigits, 32), "xoxp-", "xoxs-", "xoxc-")
	add("slack-token", fill(base62, 146), "xoxe-1-", "xoxe.xoxp-1-", "xoxd-")
	add("slack-token", fill(digits+capitals, 10)+"-"+fill(digits, 13)+"-"+fill(hexDigits, 64), "xapp-1-A")
	add("telegram-token", fill(digits, 10)+":AA"+fill(urlSafe, 33), "")
	add("atlassian-token", fill(urlSafe, 177)+"="+fill(digits, 8), "ATATT3", "ATCTT3")
	add("linear-key", fill(base62, 40), "lin_api_")
	add("notion-token", fill(digits, 11)+fill(base62, 35), "ntn_")
	add("figma-token", fill(urlSafe, 40), "figd_")
	add("stripe-key", fill(base62, 24), "sk_live_", "sk_test_")
	add("stripe-key", fill(base62, 99), "rk_live_", "rk_test_")
	add("webhook-secret", fill(base62, 32), "whsec_")
	add("square-token", fill(urlSafe, 22), "sq0atp-")
	add("square-token", fill(urlSafe, 43), "sq0csp-")
	add("shopify-token", fill(hexDigits, 32), "shpat_", "shpca_", "shppa_", "shpss_")
	add("sendgrid-key", fill(urlSafe, 22)+"."+fill(urlSafe, 43), "SG.")
	add("brevo-key", fill(hexDigits, 64)+"-"+fill(base62, 16), "xkeysib-")
	add("mailgun-key", fill(hexDigits, 32), "key-")
	add("mailchimp-key", fill(hexDigits, 32)+"-us14", "")
	add("heroku-key", uuid(fill), "HRKU-")
	for _, first := range hexDigits {
		add("twilio-key", fill(hexDigits, 31), "SK"+string(first))
	}
	add("jwt", jwt, "")

	return append(all,
		sample{"slack-webhook", "https://hooks.slack.com/services/", "T" + fill(base32, 10) + "/B" + fill(base32, 10) + "/" + fill(base62, 24)},
		sample{"discord-webhook", "https://discord.com/api/webhooks/", fill(digits, 19) + "/" + fill(urlSafe, 68)},
		sample{"azure-signature", "https://a.blob.core.windows.net/c?sv=2022-11-02&sig=", fill(base62, 42) + "%2B%3D"},
	)
}

func armour(verb, label string) string { return "-----" + verb + " " + label + "-----" }

// keyLines is the body of a key: random lines and a short last one.
func keyLines(fill filler, width, count int) string {
	var lines strings.Builder
	for range count {
		lines.WriteString(fill(base62+"+/", width) + "\n")
	}
	return lines.String() + fill(base62, 10) + "=="
}

func armoured(label, body string) string {
	return armour("BEGIN", label) + "\n" + body + "\n" + armour("END", label)
}
