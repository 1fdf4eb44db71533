package action

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge"
)

// packagesWith returns the packages whose shipped code matches a pattern.
func packagesWith(t *testing.T, pattern string) []string {
	t.Helper()
	module, wanted, found := os.DirFS("../.."), regexp.MustCompile(pattern), map[string]bool{}
	for _, top := range []string{"cmd", "internal"} {
		err := fs.WalkDir(module, top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(path.Dir(name), "test") {
				return err
			}
			source, err := fs.ReadFile(module, name)
			if wanted.Match(source) {
				found[path.Dir(name)] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func TestOnlyTheWorkbenchApproves(t *testing.T) {
	if reflect.TypeFor[forge.Client]().Implements(reflect.TypeFor[forge.Approver]()) {
		t.Error("every holder of a client can approve")
	}
	for pattern, want := range map[string][]string{
		`\.SubmitApproval\b|\bforge\.Approver\b`: {"internal/action"},
		`\baction\.Approve\b`:                    {"internal/workbench"},
		// Under another name, or from inside this package, a call would escape the line above.
		`(?m)^(import)?\s*[\w.]+ "[^"]*/internal/action"`: nil,
		`(?ms)^package action$.*^\t[^\n]*[^.\w]Approve\(`: nil,
	} {
		if got := packagesWith(t, pattern); !slices.Equal(got, want) {
			t.Errorf("%s is in %q, want %q", pattern, got, want)
		}
	}
	for _, importer := range packagesWith(t, `"[^"]*/internal/workbench"`) {
		isScreen := func(screen string) bool { return strings.HasPrefix(importer+"/", "internal/"+screen+"/") }
		if !slices.ContainsFunc([]string{"cli", "tui", "web", "diffview", "demo"}, isScreen) {
			t.Errorf("%s imports the workbench, which is only for what a person looks at", importer)
		}
	}
}
