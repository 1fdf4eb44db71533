package secret

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

func TestWholeKeysAreFound(t *testing.T) {
	layouts := map[string]string{
		"plain": "\n", "CRLF": "\r\n", "JSON": `\n`, "JSON and CRLF": `\r\n`, "JSON twice": `\\n`, "one line": " ",
		"YAML": "\n      ", "quoted": "\n> ", "diff": "\n+", "comment": "\n// ", "concatenated": "\\n\" +\n\t\"",
		"numbered": "\n    12\t", "grep": "\nkeys/id_rsa:12:",
	}
	for seed := range uint64(10) {
		fill := randomFiller(seed)
		keys := []string{
			armoured(keyLabel, fill(base62, 64)),
			armoured("RSA "+keyLabel, keyLines(fill, 64, 25)),
			armoured("EC "+keyLabel, keyLines(fill, 64, 2)),
			armoured("ENCRYPTED "+keyLabel, keyLines(fill, 64, 4)),
			armoured("OPENSSH "+keyLabel, keyLines(fill, 70, 5)),
			armoured("OPENSSH "+keyLabel, strings.Repeat(madeUpMark, 16)),
			armoured("DSA "+keyLabel, "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,"+fill(digits, 32)+"\n\n"+keyLines(fill, 64, 4)),
			armoured("PGP "+keyLabel+" BLOCK", "Version: GnuPG v2\n\n"+keyLines(fill, 64, 9)+"\n=Ab1c"),
			"---- BEGIN SSH2 ENCRYPTED " + keyLabel + " ----\n" + keyLines(fill, 70, 4) + "\n---- END SSH2 ENCRYPTED " + keyLabel + " ----",
		}
		for _, key := range keys {
			for _, lineEnd := range layouts {
				laidOut := strings.ReplaceAll(key, "\n", lineEnd)
				wantOnly(t, "before\n"+laidOut+"\nafter", KindPrivateKey, laidOut)
				wantOnly(t, `{"private_key": "`+laidOut+`"}`, KindPrivateKey, laidOut)
			}
		}
	}
}

func TestCutOffKeysAreFound(t *testing.T) {
	for seed := range uint64(20) {
		fill := randomFiller(seed)
		begin, end := armour("BEGIN", "RSA "+keyLabel), armour("END", "RSA "+keyLabel)
		for _, lineEnd := range []string{"\n", "\r\n", `\n`, "\n    ", "\n    12\t"} {
			for _, part := range []string{
				begin + "\n" + keyLines(fill, 64, 3),
				begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n" + keyLines(fill, 64, 3),
				begin + "\n" + fill(base62, 64),
				"M" + keyLines(fill, 64, 3) + "\n" + end,
			} {
				part = strings.ReplaceAll(part, "\n", lineEnd)
				wantOnly(t, "Output:\n"+part+"\nThat is all.", KindPrivateKey, part)
			}
		}
		midLine := begin + "\n" + fill(base62, 64) + "\n" + fill(base62, 5)
		wantOnly(t, midLine, KindPrivateKey, midLine)
	}
}

func TestPuTTYKey(t *testing.T) {
	fill := randomFiller(1)
	key := fmt.Sprintf("PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\nComment: me\nPublic-Lines: 2\n%s\nPrivate-Lines: 1\n%s\nPrivate-MAC: %s",
		keyLines(fill, 64, 1), fill(base62, 48), fill(hexDigits, 64))
	for _, lineEnd := range []string{"\n", "\r\n", `\n`} {
		laidOut := strings.ReplaceAll(key, "\n", lineEnd)
		wantOnly(t, "file: "+laidOut+lineEnd, KindPrivateKey, laidOut)
	}
	wantNone(t, "Private-Lines: 14\n...\nPrivate-MAC: ...")
}

func TestKeyEncodedAgain(t *testing.T) {
	encode := func(label string) string {
		return base64.StdEncoding.EncodeToString([]byte(armoured(label, keyLines(randomFiller(1), 64, 3))))
	}
	key := encode("OPENSSH " + keyLabel)
	wantOnly(t, "client-key-data: "+key+"\n", KindPrivateKey, key)
	wantNone(t, "client-certificate-data: "+encode("CERTIFICATE"))
}

func TestTextBetweenKeysStays(t *testing.T) {
	key := armoured(keyLabel, keyLines(randomFiller(1), 64, 2))
	got := Mask("It starts with " + armour("BEGIN", keyLabel) + " as here:\n" + key + "\nand\n" + key)
	want := "It starts with " + armour("BEGIN", keyLabel) + " as here:\n[secret:private-key]\nand\n[secret:private-key]"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestArmourWithoutAKeyIsIgnored(t *testing.T) {
	body := keyLines(randomFiller(1), 64, 3)
	begin, end := armour("BEGIN", "RSA "+keyLabel), armour("END", "RSA "+keyLabel)
	for _, text := range []string{
		begin, end,
		begin + "\n...\n" + end,
		begin + "\nMIIEpAIBAAKCAQEA...\n" + end,
		begin + "\n<paste your key here>\n" + end,
		begin + "\n" + strings.Repeat("X", 64) + "\n" + end,
		"A key starts with `" + begin + "` and ends with `" + end + "`.",
		`var headers = []string{"` + begin + `", "` + armour("BEGIN", "EC "+keyLabel) + `"}`,
		`if strings.HasPrefix(s, "` + begin + `") { return parseEncryptedPrivateKeyFromString(s) }; trimSuffixAndAllSurroundingSpace("` + end + `")`,
		armoured("PUBLIC KEY", body), armoured("CERTIFICATE", body), armoured("PGP PUBLIC KEY BLOCK", body),
	} {
		wantNone(t, text)
	}
}
