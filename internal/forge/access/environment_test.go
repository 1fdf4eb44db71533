package access

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/secret"
)

func withFile(t *testing.T, content string) config.Paths {
	t.Helper()
	paths := config.Paths{Config: filepath.Join(t.TempDir(), "config.toml")}
	must(t, os.WriteFile(DefaultFile(paths), []byte(content), 0o644)) //nolint:gosec // As an editor leaves it.
	return paths
}

func TestReadingAFile(t *testing.T) {
	for _, tt := range []struct{ name, content, want string }{
		{"plain", "BOT_KEY=FAKE", "FAKE"},
		{"from Windows", "\ufeffBOT_KEY=FAKE\r\n\r\n# note\r\n", "FAKE"},
		{"lines that end in CR alone", "# note\rBOT_KEY=FAKE\rC=d\r", "FAKE"},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split("BOT_KEY=FAKE", ""), "\x00") + "\x00", "FAKE"},
		{"spaces, case and export", "\n  export bot_key = FAKE  \n", "FAKE"},
		{"a dollar sign is not expanded", "A=1\nBOT_KEY=FA$A${HOME}KE==#x", "FA$A${HOME}KE==#x"},
		{"quotes", `BOT_KEY="FAKE $A # b"`, "FAKE $A # b"},
		{"several lines", "BOT_KEY='FAKE\r\nA=b\r\n'\r\nC=d", "FAKE\nA=b\n"},
		{"a Windows path", `BOT_KEY=C:\new\app.pem`, `C:\new\app.pem`},
		{"the last counts", "BOT_KEY=old\nBOT_KEY=FAKE", "FAKE"},
		{"empty", "BOT_KEY=\nOTHER=FAKE", ""},
	} {
		getenv, err := Environment(withFile(t, tt.content), "")
		if err != nil {
			t.Errorf("%s: %v", tt.name, err)
		} else if got := getenv("BOT_KEY"); got != tt.want || os.Getenv("BOT_KEY") != "" {
			t.Errorf("%s: got %q, want %q, and only from getenv", tt.name, got, tt.want)
		}
	}
}

func TestTheProcessComesFirst(t *testing.T) {
	t.Setenv("BOT_A", "process")
	t.Setenv("BOT_B", "")
	getenv, err := Environment(withFile(t, "BOT_A=file\nBOT_B=file"), "")
	if must(t, err); getenv("BOT_A") != "process" || getenv("BOT_B") != "file" {
		t.Errorf("got %q and %q", getenv("BOT_A"), getenv("BOT_B"))
	}
}

func TestOnlyTheDefaultFileMayBeAbsent(t *testing.T) {
	paths := config.Paths{Config: filepath.Join(t.TempDir(), "config.toml")}
	_, err := Environment(paths, "")
	must(t, err)
	if _, err := Environment(paths, DefaultFile(paths)); err == nil {
		t.Error("a file that was named may be absent")
	}
}

func TestABadLineIsNamedAndNotQuoted(t *testing.T) {
	for _, bad := range []string{"FAKE-token", "FAKE", "KEY=\"FAKE\nB=c", "MY KEY=FAKE", "=FAKE", "A='FAKE' B=c", "A=FAKE\x00"} {
		_, err := Environment(withFile(t, "A='1\n2'\n"+bad), "")
		if err == nil || !strings.Contains(err.Error(), "serve.env:3:") || strings.Contains(err.Error(), "FAKE") {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestUpdateLosesNothing(t *testing.T) {
	path := DefaultFile(withFile(t, "# mine\nSAME=1\nkey='FAKE\nold'\nGONE=2\n"))
	file, err := OpenEnvFile(path)
	must(t, err)
	other, err := OpenEnvFile(path)
	must(t, err)
	must(t, other.Update(map[string]secret.Value{"MEANWHILE": secret.NewValue("3")}))
	must(t, file.Update(map[string]secret.Value{"SAME": secret.NewValue("1"), "KEY": secret.NewValue("FAKE$new=="), "GONE": {}}))
	if err := file.Update(map[string]secret.Value{"KEY": secret.NewValue("FAKE\nEXTRA=line")}); err == nil {
		t.Error("a value with a line break was written")
	}
	const want = "# mine\nSAME=1\n# replaced: key='FAKE\n# old'\n# replaced: GONE=2\nMEANWHILE=3\nKEY=FAKE$new==\n"
	if got, _ := os.ReadFile(path); string(got) != want || file.Getenv("KEY") != "FAKE$new==" {
		t.Errorf("got %q", got)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("others can read it: %v", err)
	}
}

// checkEditing holds for any text: setting one variable in a readable file changes no other.
func checkEditing(t rapid.TB, text string) {
	entries, badLine := parseEntries(text)
	if badLine > strings.Count(text, "\n")+strings.Count(text, "\r")-strings.Count(text, "\r\n")+1 {
		t.Fatalf("there is no line %d", badLine)
	}
	file := &EnvFile{entries: entries}
	other := file.Value("B").Expose()
	if err := file.set("A", secret.NewValue("new")); err != nil {
		t.Fatal(err)
	}
	if file.entries, badLine = parseEntries(file.text()); badLine > 0 || file.Value("A").Expose() != "new" || file.Value("B").Expose() != other {
		t.Fatalf("editing %q broke it at line %d", text, badLine)
	}
}

func TestEditingChangesOneVariable(t *testing.T) {
	pieces := []string{"A=", "B=", "\nA=", "\nB=", "a", "\n", "\r\n", "\r", `"`, "'", `\`, "#", " ", "$B", "export "}
	proptest.Check(t, func(t *rapid.T) { checkEditing(t, "B="+proptest.Joined(pieces, 12).Draw(t, "text")) })
}

func FuzzEnvFile(f *testing.F) {
	f.Add("# c\r\nA=\"1\n2\"\nexport B = '$A' # d")
	f.Add("#00\r0")
	f.Fuzz(func(t *testing.T, text string) { checkEditing(t, text) })
}
