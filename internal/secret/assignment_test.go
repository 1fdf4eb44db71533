package secret

import (
	"strings"
	"testing"
)

// assignments hold @ where the value goes.
var assignments = []string{
	"DB_PASSWORD=@", "export API_KEY='@'", `set TOKEN="@" && run`, "AWS_SECRET_ACCESS_KEY=@ aws s3 ls", "ENV APP_SECRET @",
	`{"password": "@", "user": "me"}`, `{"apiKey":"@"}`, `{"cmd":"run --token=\"@\""}`, `"{\"client_secret\":\"@\"}"`, `A=1\nTOKEN=@\nB=2`,
	"password: @", "  api_key: '@' # rotate", "- REDIS_PASSWORD=@", "{token: @}", `secret = "@"`, "aws_secret_access_key = @",
	"spring.datasource.password=@", "//registry.example.com/:_authToken=@", "<password>@</password>",
	`token := "@"`, `Config{Password: "@"}`, `connect(password="@")`, `'secret' => '@',`, `os.environ["API_KEY"] = "@"`,
	`api_key: str = "@"`, `var apiKey string = "@"`, `os.Setenv("API_KEY", "@")`, "SECRET_KEY ?= @",
	"run --password=@ --verbose", "run --api-key @ --verbose", `run --token "@"`, "aws configure set aws_secret_access_key @",
	"curl -H 'X-Api-Key: @' host", "PRIVATE-TOKEN: @", "https://host/a?access_token=@&page=2",
	"Server=db;Password=@;Encrypt=true", "DSN=db;UID=me;PWD=@;", "AccountName=a;AccountKey=@;EndpointSuffix=b",
	"machine example.com login me password @", "ALTER USER me WITH PASSWORD '@';",
	"curl -s -u me:@ https://host", "curl --user 'me:@' https://host", "mysql -u root -p@ shop", "sshpass -p @ ssh host",
	"docker login -u me -p @ host",
	"env:\n  - name: DB_PASSWORD\n    value: @\n", `{"name": "API_KEY", "value": "@"}`,
}

func TestAssignedCredentialsAreFound(t *testing.T) {
	for seed := range uint64(20) {
		fill := randomFiller(seed)
		for _, value := range []string{fill(base62, 32), fill(hexDigits, 32), fill(base62+"+/", 43) + "=", fill(urlSafe, 40), "FAKEFAKEFAKEFAKE"} {
			for _, form := range assignments {
				if value[0] != '-' { // after a flag, that is another flag
					wantOnly(t, strings.Replace(form, "@", value, 1), KindCredential, value)
				}
			}
		}
	}
}

func TestRandomValuesRarelyPassForWords(t *testing.T) {
	const tries, mostMissed = 5000, 5
	fill, missed := randomFiller(1), 0
	for range tries {
		missed += countIf(len(Find("api_key: "+fill(base62, 32))) == 0)
	}
	if missed > mostMissed {
		t.Errorf("missed %d of %d random keys, want at most %d", missed, tries, mostMissed)
	}
}

func TestChosenPasswordsAreFound(t *testing.T) {
	for _, tt := range []struct{ form, value string }{
		{"password: @", "hunter2"},
		{"password: @", "Tr0ub4dor&3"},
		{"DB_PASSWORD=@", "swordfish"},
		{"DB_PASSWORD=@", "pa$$w0rd!"},
		{"DB_PASSWORD=@", "12345678"},
		{"POSTGRES_PASSWORD: @", "swordfish"},
		{`password = "@"`, `say\"when`},
		{`password = "@"`, "contraseña"},
		{`passphrase = "@"`, "correct horse battery staple"},
		{`"password": "@`, "cut0ff"},
		{"JWT_SECRET=@", "super-secret-signing-phrase"},
	} {
		wantOnly(t, strings.Replace(tt.form, "@", tt.value, 1), KindCredential, tt.value)
	}
}

func TestAssignedPlaceholdersAreIgnored(t *testing.T) {
	for _, value := range []string{
		"$TOKEN", "${API_KEY}", "${API_KEY:-}", "$(pass)", "${{secrets.TOKEN}}", "{{vault_password}}", "%API_KEY%", "{password}", "%s",
		"<your-token>", "your_api_key_here", "YOUR_API_KEY", "changeme", "REPLACE_ME", "xxxxxxxxxxxx", "********", "...", "abcd1234...",
		"[REDACTED]", "password", "null", "false", "/run/secrets/db", "./secrets/token.txt",
	} {
		for _, form := range assignments {
			wantNone(t, strings.Replace(form, "@", value, 1))
		}
	}
}

func TestHonestCodeIsIgnored(t *testing.T) {
	fill := randomFiller(1)
	for _, text := range []string{
		`token := os.Getenv("GITHUB_TOKEN")`, "password = request.form['password']", "apiKey: process.env.API_KEY,",
		"Password: cfg.Password,", "connect(password=password)", "password: string;", "token: Optional[str] = None",
		"secret = base64Secret", "privateKey: ed25519.PrivateKey", "token = tokens[i+1]", "if password == other {",
		`const TokenKey = "access_token"`, `API_KEY = "X-Api-Key"`, `"password": "Password must be longer"`,
		"max_tokens=4096", "token_url: https://example.com/oauth2/token", "secretName: db-credentials-v2", "PWD=/home/me",
		"GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}", "id-token: write", "TOKEN=", `password: ""`, "DB_PASSWORD=\nDB_HOST=db1.internal",
		"Enter your password: then press return", "use the --password option", "run --password --verbose", "docker login --password-stdin",
		"arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-Ab12Cd", "docker run -u 1000:1000 image", "mysql -u root -p shop",
		"sshpass -f file ssh -p 2222 host", "docker login host && docker run -p 8080:80 image", "--- PASS: TestToken (0.00s)",
		`"js-tokens": "^4.0.0"`, `"registry-auth-token": "^5.0.2-beta.1"`, `"csrf-token": "sha512-` + fill(base62, 86) + `=="`,
		"PrivateKey: testP256PrivateKey,", "dk.encryptionKey = ek.encryptionKey1024", `HEX_PAT = "[0-9A-F]{1,4}"`,
		`CHALLENGE_PASSWORD: "challengePassword"`, `Token: "urn:uuid:` + fill(hexDigits, 32) + `"`,
		"PUBLIC_KEY=" + fill(base62, 44), "nextPageToken: " + fill(base62, 44), "password: $2b$12$" + fill(base62, 53),
		"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
	} {
		wantNone(t, text)
	}
}
