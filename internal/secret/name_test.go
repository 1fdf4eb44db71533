package secret

import (
	"strings"
	"testing"
)

func TestIsCredentialName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `GITHUB_TOKEN dbPassword password PGPASSWORD MYSQL_PWD DB_PASS apikey APIKey x-api-key --api-key
			AWS_SECRET_ACCESS_KEY SECRET_KEY_BASE client_secret _authToken OPENAI_KEY GH_PAT PRIVATE-TOKEN
			spring.datasource.password API_KEY_2 STRIPE_SECRET_PROD passphrase Authorization AccountKey
			SSH_PRIVATE_KEY_B64 client-key-secret credentials`,
		false: `max_tokens PUBLIC_KEY token_url tokenizer TOKEN_FILE password_hash secretName PWD OLDPWD PATH key
			keyboard monkey bypass compass pass FIRST_PASS sort_key CACHE_KEY PRIMARY_KEY nextPageToken eos_token
			SSH_AUTH_SOCK GIT_ASKPASS GIT_AUTHOR_NAME AWS_ACCESS_KEY_ID hasPassword STRIPE_PUBLISHABLE_KEY
			GOOGLE_APPLICATION_CREDENTIALS_FILE persist-credentials secretary _ 1`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := IsCredentialName(name); got != want {
				t.Errorf("IsCredentialName(%q) = %v, want %v", name, got, want)
			}
		}
	}
	if IsCredentialName("") {
		t.Error("the empty name is a credential")
	}
}
