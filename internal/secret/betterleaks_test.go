//go:build e2e

package secret

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type secondOpinion struct {
	RuleID, Secret string
}

// askBetterleaks scans text with validation off: with it on, betterleaks sends
// what it finds to the providers.
func askBetterleaks(t *testing.T, text string) []secondOpinion {
	t.Helper()
	program, err := exec.LookPath("betterleaks")
	if err != nil {
		t.Fatalf("%v\nhint: go install github.com/betterleaks/betterleaks@v1.10.1", err)
	}
	dir := t.TempDir()
	input := filepath.Join(dir, "input.txt")
	if err := os.WriteFile(input, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, "dir", input, "--validation=false", "--max-decode-depth=0",
		"--no-banner", "--exit-code=0", "--report-format=json", "--report-path=-")
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir}, &log
	report, err := cmd.Output()
	if err != nil {
		t.Fatalf("betterleaks: %v\n%s", err, &log)
	}
	var opinions []secondOpinion
	if err := json.Unmarshal(report, &opinions); err != nil {
		t.Fatalf("betterleaks' report: %v", err)
	}
	return opinions
}

func isGeneric(o secondOpinion) bool { return strings.HasPrefix(o.RuleID, "generic-") }

// The samples are our own reading of each format, so this is what shows that
// the reading is right.
func TestBetterleaksRecognisesOurSamples(t *testing.T) {
	// For these kinds there is no second opinion.
	unknownToBetterleaks := []string{
		"alibaba-access-key", "aws-session-token", "azure-key", "azure-signature", "discord-webhook", "fly-token",
		"google-oauth-secret", "google-oauth-token", "nuget-key", "tailscale-key", "webhook-secret",
	}

	// Betterleaks reports these only beside the other half of the credential.
	fill := randomFiller(2)
	companions := map[string]string{
		"aws-access-key":      "aws_secret_access_key = " + fill(base62, 40) + "\n",
		"artifactory-token":   "url = https://acme.jfrog.io/artifactory\n",
		"azure-client-secret": "azure_tenant_id = " + uuid(fill) + "\nazure_client_id = " + uuid(fill) + "\n",
	}

	all := samples(randomFiller(1))
	all = append(all, sample{kind: KindPrivateKey, token: armoured("RSA "+keyLabel, keyLines(randomFiller(1), 64, 25))})
	var text strings.Builder
	for _, s := range all {
		fmt.Fprintf(&text, "%s = \"%s%s\"\n%s\n", strings.ReplaceAll(s.kind, "-", "_"), s.lead, s.token, companions[s.kind])
	}
	opinions := slices.DeleteFunc(askBetterleaks(t, text.String()), isGeneric)

	masked := Mask(text.String())
	for _, o := range opinions {
		if strings.Contains(masked, o.Secret) {
			t.Errorf("Mask leaves %q, which betterleaks calls %s", o.Secret, o.RuleID)
		}
	}
	confirmed, agreed := map[string]bool{}, 0
	for _, s := range all {
		found := slices.ContainsFunc(opinions, func(o secondOpinion) bool {
			return strings.Contains(s.lead+s.token, o.Secret) || strings.Contains(o.Secret, s.token)
		})
		confirmed[s.kind] = confirmed[s.kind] || found
		if found {
			agreed++
		} else {
			t.Logf("only we find %s %.16s", s.kind, s.token)
		}
	}
	for kind, ok := range confirmed {
		if ok == slices.Contains(unknownToBetterleaks, kind) {
			t.Errorf("%s: recognised by betterleaks is %v, want %v", kind, ok, !ok)
		}
	}
	t.Logf("betterleaks recognises %d of %d samples, of %d kinds", agreed, len(all), len(confirmed))
}

// Go's own source has test keys and passwords among much honest talk of them.
func TestBetterleaksAgreesOnGoSource(t *testing.T) {
	text := fromGoRoot(t, "src/crypto/tls/*.go") + fromGoRoot(t, "src/crypto/x509/*.go") + fromGoRoot(t, "src/net/http/*.go") + fromGoRoot(t, "src/go/*/*.go")
	opinions := askBetterleaks(t, text)
	masked := Mask(text)
	for _, o := range opinions {
		if !isGeneric(o) && strings.Contains(masked, o.Secret) {
			t.Errorf("Mask leaves %.200q, which betterleaks calls %s", o.Secret, o.RuleID)
		}
	}
	for _, m := range Find(text) {
		value := text[m.Start:m.End]
		shared := slices.ContainsFunc(opinions, func(o secondOpinion) bool { return strings.Contains(o.Secret, value) })
		if !shared && specificity(m.Kind) == specificity("jwt") {
			t.Errorf("only we call %.80q a %s", value, m.Kind)
		}
	}
	if len(opinions) == 0 {
		t.Error("betterleaks found nothing, so nothing was compared")
	}
}
