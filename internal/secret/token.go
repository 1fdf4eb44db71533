package secret

import "strings"

// A tokenFormat is a fixed prefix and then a body in one alphabet.
type tokenFormat struct {
	kind, prefix      string
	body              alphabet
	shortest, longest int // of the body
}

// unbounded suits a prefix that nothing else uses: providers lengthen their
// tokens without notice.
const unbounded = 1 << 30

var tokenFormats = [...]tokenFormat{
	{"github-token", "ghp_", alnum, 36, unbounded},
	{"github-token", "gho_", alnum, 36, unbounded},
	{"github-token", "ghu_", alnum, 36, unbounded},
	{"github-token", "ghs_", dotted, 36, unbounded}, // may hold a JWT
	{"github-token", "ghr_", alnum, 36, unbounded},
	{"github-token", "github_pat_", alnum | underscore, 40, unbounded},

	// Routable GitLab tokens end in dotted version and checksum fields.
	{"gitlab-token", "glpat-", dotted, 20, unbounded},
	{"gitlab-token", "gloas-", dotted, 20, unbounded},
	{"gitlab-token", "gldt-", dotted, 20, unbounded},
	{"gitlab-token", "glrt-", dotted, 20, unbounded},
	{"gitlab-token", "glrtr-", dotted, 20, unbounded},
	{"gitlab-token", "glcbt-", dotted, 20, unbounded},
	{"gitlab-token", "glptt-", dotted, 20, unbounded},
	{"gitlab-token", "glft-", dotted, 20, unbounded},
	{"gitlab-token", "glimt-", dotted, 20, unbounded},
	{"gitlab-token", "glagent-", dotted, 20, unbounded},
	{"gitlab-token", "glwt-", dotted, 20, unbounded},
	{"gitlab-token", "glsoat-", dotted, 20, unbounded},
	{"gitlab-token", "glffct-", dotted, 20, unbounded},
	{"gitlab-token", "GR1348941", base64URL, 20, unbounded},
	{"gitlab-token", "_gitlab_session=", lowerHex, 32, 32},

	{"anthropic-key", "sk-ant-", base64URL, 24, unbounded},
	{"openai-key", "sk-proj-", base64URL, 24, unbounded},
	{"openai-key", "sk-svcacct-", base64URL, 24, unbounded},
	{"openai-key", "sk-admin-", base64URL, 24, unbounded},
	{"openai-key", "sk-None-", base64URL, 24, unbounded},
	{"openai-key", "sk-", alnum, 32, 64}, // compatible services use it too
	{"openrouter-key", "sk-or-v1-", alnum, 64, unbounded},
	{"groq-key", "gsk_", alnum, 48, 56},
	{"xai-key", "xai-", alnum, 80, 80},
	{"perplexity-key", "pplx-", alnum, 48, 48},
	{"replicate-token", "r8_", alnum, 37, 37},
	{"nvidia-key", "nvapi-", base64URL, 60, unbounded},
	{"huggingface-token", "hf_", alnum, 34, 40},
	{"huggingface-token", "api_org_", alnum, 34, 34},
	{"langsmith-key", "lsv2_", alnum | underscore, 46, 46},
	{"pinecone-key", "pcsk_", alnum | underscore, 60, unbounded},

	{"aws-access-key", "AKIA", upper | digit, 16, 16},
	{"aws-access-key", "ASIA", upper | digit, 16, 16},
	{"aws-access-key", "ABIA", upper | digit, 16, 16},
	{"aws-access-key", "ACCA", upper | digit, 16, 16},
	{"aws-session-token", "IQoJb3JpZ2lu", base64Std, 100, unbounded},
	{"aws-bedrock-key", "ABSKQmVkcm9ja0FQSUtleS", base64Std, 60, unbounded},
	{"aws-bedrock-key", "bedrock-api-key-", base64Std, 100, unbounded},
	{"google-api-key", "AIza", base64URL, 35, 35},
	{"google-oauth-secret", "GOCSPX-", base64URL, 28, unbounded},
	{"google-oauth-token", "ya29.", dotted, 30, unbounded},
	{"google-oauth-token", "1//0", base64URL, 40, 200},
	{"alibaba-access-key", "LTAI", alnum, 20, 20},
	{"digitalocean-token", "dop_v1_", alnum, 64, unbounded},
	{"digitalocean-token", "doo_v1_", alnum, 64, unbounded},
	{"digitalocean-token", "dor_v1_", alnum, 64, unbounded},
	{"heroku-key", "HRKU-", base64URL, 36, unbounded},
	{"fly-token", "fm2_", base64Std, 100, unbounded},
	{"fly-token", "fo1_", base64URL, 43, 43},
	{"netlify-token", "nfp_", alnum, 36, 36},
	{"databricks-token", "dapi", lowerHex, 32, 32},
	{"supabase-token", "sbp_", alnum, 40, 40},
	{"supabase-token", "sb_secret_", base64URL, 30, unbounded},
	{"planetscale-token", "pscale_tkn_", dotted, 32, unbounded},
	{"planetscale-token", "pscale_pw_", dotted, 32, unbounded},
	{"planetscale-token", "pscale_oauth_", dotted, 32, unbounded},
	{"tailscale-key", "tskey-", alnum | dash, 30, unbounded},
	{"pulumi-token", "pul-", lowerHex, 40, 40},

	{"vault-token", "hvs.", base64URL, 24, unbounded},
	{"vault-token", "hvb.", base64URL, 24, unbounded},
	{"vault-token", "hvr.", base64URL, 24, unbounded},
	{"doppler-token", "dp.pt.", alnum, 40, unbounded},
	{"doppler-token", "dp.ct.", alnum, 40, unbounded},
	{"doppler-token", "dp.sa.", alnum, 40, unbounded},
	{"doppler-token", "dp.st.", dotted, 40, unbounded},
	{"1password-token", "ops_eyJ", base64Std | base64URL, 100, unbounded},
	{KindPrivateKey, "AGE-SECRET-KEY-1", upper | digit, 58, unbounded},
	{KindPrivateKey, "AGE-SECRET-KEY-PQ-1", upper | digit, 58, unbounded},

	{"npm-token", "npm_", alnum, 36, 48},
	{"pypi-token", "pypi-AgE", base64URL, 50, unbounded},
	{"rubygems-key", "rubygems_", alnum, 48, 48},
	{"crates-token", "cio", alnum, 32, 32},
	{"nuget-key", "oy2", lower | digit, 43, 43},
	{"docker-token", "dckr_pat_", base64URL, 27, unbounded},
	{"docker-token", "dckr_oat_", base64URL, 27, unbounded},
	{"docker-token", "SWMTKN-1-", alnum | dash, 70, unbounded},
	{"artifactory-token", "AKCp", alnum, 69, 69},
	{"artifactory-token", "cmVmdGtu", alnum, 56, 56},
	{"circleci-token", "CCIPAT_", alnum | underscore, 60, unbounded},
	{"buildkite-token", "bkua_", alnum, 40, unbounded},
	{"sonar-token", "squ_", alnum, 40, 40},
	{"sonar-token", "sqp_", alnum, 40, 40},
	{"sonar-token", "sqa_", alnum, 40, 40},
	{"sentry-token", "sntrys_", base64Std | underscore, 60, unbounded},
	{"sentry-token", "sntryu_", alnum, 64, unbounded},
	{"grafana-token", "glsa_", alnum | underscore, 41, 41},
	{"grafana-token", "glc_", base64Std, 32, unbounded},
	{"newrelic-key", "NRAK-", upper | digit, 27, 27},
	{"postman-key", "PMAK-", alnum | dash, 59, 59},

	{"slack-token", "xoxb-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxp-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxa-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxr-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxs-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxc-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxd-", base64Std | percent, 40, unbounded},
	{"slack-token", "xoxe-", alnum | dash, 20, unbounded},
	{"slack-token", "xoxe.", alnum | dash, 20, unbounded},
	{"slack-token", "xapp-", alnum | dash, 20, unbounded},
	{"atlassian-token", "ATATT3", base64URL | equals, 100, unbounded},
	{"atlassian-token", "ATCTT3", base64URL | equals, 100, unbounded},
	{"linear-key", "lin_api_", alnum, 40, unbounded},
	{"notion-token", "ntn_", alnum, 46, 46},
	{"figma-token", "figd_", base64URL, 40, unbounded},

	{"stripe-key", "sk_live_", alnum, 20, unbounded},
	{"stripe-key", "sk_test_", alnum, 20, unbounded},
	{"stripe-key", "rk_live_", alnum, 20, unbounded},
	{"stripe-key", "rk_test_", alnum, 20, unbounded},
	{"webhook-secret", "whsec_", base64Std, 24, unbounded},
	{"square-token", "sq0atp-", base64URL, 22, unbounded},
	{"square-token", "sq0csp-", base64URL, 43, unbounded},
	{"shopify-token", "shpat_", alnum, 32, unbounded},
	{"shopify-token", "shpca_", alnum, 32, unbounded},
	{"shopify-token", "shppa_", alnum, 32, unbounded},
	{"shopify-token", "shpss_", alnum, 32, unbounded},
	{"sendgrid-key", "SG.", dotted, 66, 66},
	{"brevo-key", "xkeysib-", alnum | dash, 81, 81},
	{"mailgun-key", "key-", lowerHex, 32, 32},

	// The index needs three characters, and Twilio's prefix has two.
	{"twilio-key", "SK0", hex, 31, 31}, {"twilio-key", "SK1", hex, 31, 31},
	{"twilio-key", "SK2", hex, 31, 31}, {"twilio-key", "SK3", hex, 31, 31},
	{"twilio-key", "SK4", hex, 31, 31}, {"twilio-key", "SK5", hex, 31, 31},
	{"twilio-key", "SK6", hex, 31, 31}, {"twilio-key", "SK7", hex, 31, 31},
	{"twilio-key", "SK8", hex, 31, 31}, {"twilio-key", "SK9", hex, 31, 31},
	{"twilio-key", "SKa", hex, 31, 31}, {"twilio-key", "SKb", hex, 31, 31},
	{"twilio-key", "SKc", hex, 31, 31}, {"twilio-key", "SKd", hex, 31, 31},
	{"twilio-key", "SKe", hex, 31, 31}, {"twilio-key", "SKf", hex, 31, 31},
}

func (f *tokenFormat) find(text string, at int) (Match, int) {
	if !startsWord(text, at) {
		return Match{}, at
	}
	bodyStart := at + len(f.prefix)
	runEnd := f.body.skip(text, bodyStart)
	body := strings.TrimRight(text[bodyStart:runEnd], ".") // a full stop is the sentence's
	end := bodyStart + len(body)
	if len(body) < f.shortest || len(body) > f.longest || alnum.has(text, end) ||
		isPlaceholderBody(body) || f.insideEncodedData(text, at, end) {
		return Match{}, runEnd
	}
	return Match{f.kind, at, end}, runEnd
}

// insideEncodedData reports whether a prefix with no punctuation of its own is
// only a chance stretch of base64, such as a lock file's integrity value.
func (f *tokenFormat) insideEncodedData(text string, start, end int) bool {
	const encoded, longerThanAWord = alnum | plusOrSlash, 24
	if !plusOrSlash.has(text, start-1) || !base64Std.spells(f.prefix) {
		return false
	}
	before := text[encoded.skipBack(text, start, longerThanAWord):start]
	after := text[end:encoded.skip(text[:min(len(text), end+longerThanAWord)], end)]
	return len(before) == longerThanAWord && !isWords(before) || len(after) == longerThanAWord && !isWords(after)
}
