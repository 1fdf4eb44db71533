package claudecli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/secret"
)

const (
	// system is what the program needs to run, to find its login, and to pass a proxy.
	system = `HOME USER LOGNAME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT COMSPEC PATHEXT XDG_CONFIG_HOME
		CLAUDE_CONFIG_DIR CLAUDE_CODE_GIT_BASH_PATH HTTPS_PROXY https_proxy HTTP_PROXY http_proxy
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY
		ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS
		ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL`
	logins = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN`
)

// A cloud's variables are passed only while its switch is on: a CI job may hold the same keys for another purpose.
type cloud struct{ on, settings, keys string }

func clouds(getenv func(string) string) []cloud {
	return slices.DeleteFunc([]cloud{
		{
			"CLAUDE_CODE_USE_BEDROCK",
			`ANTHROPIC_BEDROCK_BASE_URL CLAUDE_CODE_SKIP_BEDROCK_AUTH AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE AWS_CONFIG_FILE
			AWS_SHARED_CREDENTIALS_FILE AWS_CA_BUNDLE AWS_ROLE_ARN AWS_ROLE_SESSION_NAME AWS_WEB_IDENTITY_TOKEN_FILE
			AWS_CONTAINER_CREDENTIALS_RELATIVE_URI AWS_CONTAINER_CREDENTIALS_FULL_URI AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE`,
			`AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_CONTAINER_AUTHORIZATION_TOKEN`,
		},
		{
			"CLAUDE_CODE_USE_VERTEX",
			`ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID CLAUDE_CODE_SKIP_VERTEX_AUTH CLOUD_ML_REGION
			GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT CLOUDSDK_CONFIG`,
			``,
		},
		{"CLAUDE_CODE_USE_FOUNDRY", `ANTHROPIC_FOUNDRY_BASE_URL ANTHROPIC_FOUNDRY_RESOURCE`, `ANTHROPIC_FOUNDRY_API_KEY`},
	}, func(c cloud) bool {
		return !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(getenv(c.on))))
	})
}

// Secrets returns the credentials that the program would be given.
func Secrets(getenv func(string) string) (secrets []secret.Value) {
	names := strings.Fields(logins)
	for _, c := range clouds(getenv) {
		names = append(names, strings.Fields(c.keys)...)
	}
	for _, name := range names {
		if value := strings.TrimSpace(getenv(name)); value != "" {
			secrets = append(secrets, secret.NewValue(value))
		}
	}
	return secrets
}

func environment(passed []string, getenv func(string) string) (variables []string) {
	names := strings.Fields(system + " " + logins)
	for _, c := range clouds(getenv) {
		names = append(names, strings.Fields(c.on+" "+c.settings+" "+c.keys)...)
	}
	for _, name := range append(names, passed...) {
		if value := getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	path := slices.DeleteFunc(filepath.SplitList(getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	direct := cmp.Or(getenv("no_proxy"), getenv("NO_PROXY"))
	if direct != "*" { // Tool results must not pass through a proxy.
		direct = strings.TrimPrefix(direct+","+loopback, ",")
	}
	return append(variables,
		"PATH="+strings.Join(path, string(filepath.ListSeparator)), "NO_PROXY="+direct, "no_proxy="+direct,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_MAX_RETRIES=2",
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1", // The review names its model, and counts at that one's price.
		"DISABLE_COMPACT=1",               // A summary would move outside text out of its fence.
		"ENABLE_TOOL_SEARCH=false",        // Offer every tool at once.
		"MAX_MCP_OUTPUT_TOKENS=1000000",   // The caller has capped results already.
		"CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT=0",
	)
}
