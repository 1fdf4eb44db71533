package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFaultOfTheFileNamesItsOwnFix(t *testing.T) {
	for _, tt := range []struct{ pragma, fix string }{{"max_page_count = 1", "free some space"}, {"query_only = 1", "writable"}} {
		s := open(t, t.TempDir())
		if _, err := s.db.ExecContext(t.Context(), "PRAGMA "+tt.pragma); err != nil {
			t.Fatal(err)
		}
		long := strings.Repeat("x", 100_000)
		_, _, direct := s.Issue(t.Context(), Credential{Kind: Key, Name: long})
		for _, err := range []error{direct, s.SaveReview(t.Context(), Review{ID: "a"}, []string{long})} {
			if err == nil || !strings.Contains(err.Error(), tt.fix) || strings.Count(err.Error(), "hint:") != 1 || strings.Contains(err.Error(), "move") {
				t.Errorf("with %s: %v", tt.pragma, err)
			}
		}
	}
}

func TestADamagedFileIsNamedAndKept(t *testing.T) {
	folder, garbage := t.TempDir(), strings.Repeat("garbage", 1000)
	path := filepath.Join(folder, FileName)
	if err := os.WriteFile(path, []byte(garbage), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), folder); err == nil || !strings.Contains(err.Error(), folder+": airlock.db is damaged") || !strings.Contains(err.Error(), "restore a backup") {
		t.Errorf("got %v", err)
	}
	if kept, err := os.ReadFile(path); string(kept) != garbage {
		t.Errorf("the file was changed: %v", err)
	}
}
