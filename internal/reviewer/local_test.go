package reviewer

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/git/gittest"
	"github.com/airlock/airlock/internal/llm/llmtest"
	"github.com/airlock/airlock/internal/review"
	"github.com/airlock/airlock/internal/review/reviewtest"
	"github.com/airlock/airlock/internal/store"
)

func TestEachKindOfLocalWork(t *testing.T) {
	t.Parallel()
	u, clone := onBranch(t, nil, files{"committed.go": "package a\n"})
	clone.Write("staged.go", "package b\n")
	clone.Git("add", "staged.go")
	clone.Write("untracked.go", "package c\n")
	for local, want := range map[Local]string{
		{}:                                "committed.go",
		{Staged: true}:                    "staged.go",
		{Uncommitted: true}:               "staged.go untracked.go",
		{Uncommitted: true, Base: "main"}: "committed.go staged.go untracked.go",
	} {
		u.reviews(Request{Local: local}, review.Clean)
		var shown []string
		for _, listing := range strings.Split(u.asked("review")[0].Message, "=== ")[1:] {
			shown = append(shown, strings.Fields(listing)[0])
		}
		wantEqual(t, "files", shown, strings.Fields(want)...)
	}
}

func TestWorkBeforeTheFirstCommit(t *testing.T) {
	t.Parallel()
	u, clone := newUser(t), gittest.New(t)
	u.folder = clone.Folder
	clone.Write("cart.go", cartAfter)
	u.finds(emptyCart())
	wantEqual(t, "places", places(u.reviews(Request{Local: Local{Uncommitted: true}}, review.Findings)), "new cart.go:9")
	wantIn(t, u.reviews(Request{}, review.Failed).Problems[0], "no commit yet", "--staged")
}

func TestUntrackedKeysAndDecryptedFilesStayOnTheMachine(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	clone.Commit("Encrypt", files{".gitattributes": "prod.yml filter=crypt\n", "prod.yml": "ciphertext\n"})
	clone.Write("config/.env.local", "SIGNING=plain-words-with-no-shape\n")
	clone.Write("prod.yml", "SIGNING: plain-words\n")
	clone.Write("new.go", "package shop\n")
	u.plays(script{Review: reviewtest.Calls(reviewtest.Finds(),
		llmtest.Call{Name: "read", Input: `{"path":"config/.env.local"}`}, llmtest.Call{Name: "grep", Input: `{"pattern":"SIGN","glob":""}`})})
	result := u.reviews(Request{Local: Local{Uncommitted: true}}, review.Clean)
	wantNotIn(t, u.sent(), "plain-words")
	wantEqual(t, "unreviewed", result.Unreviewed, review.Unreviewed{Path: "config/.env.local", Reason: review.Excluded}, review.Unreviewed{Path: "prod.yml", Reason: review.Excluded})
}

func TestMistakesNameTheirFix(t *testing.T) {
	t.Parallel()
	u, _ := withCart(t)
	for _, tt := range []struct {
		request Request
		want    string
	}{
		{Request{Local: Local{Base: "mian"}}, "mian"},
		{Request{Publish: Draft}, "no request to publish on"},
		{Request{Target: "acme/widgets#1", Local: Local{Staged: true}}, "for local work"},
	} {
		wantIn(t, u.reviews(tt.request, review.Failed).Problems[0], tt.want, "\nhint: ")
	}
	u.env = nil
	wantIn(t, u.reviews(Request{}, review.Failed).Problems[0], "ANTHROPIC_API_KEY")

	u, _ = onBranch(t, nil, nil)
	wantIn(t, u.reviews(Request{}, review.Skipped).Notes[0], "--uncommitted")
}

func TestAReviewCoversWhatIsNew(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	u.finds(emptyCart())
	first := u.reviews(Request{}, review.Findings)

	if again := u.reviews(Request{}, review.Findings); len(u.asked("")) > 0 || again.Findings[0] != first.Findings[0] {
		t.Errorf("with nothing new, %d calls gave %+v", len(u.asked("")), again.Findings)
	}

	clone.Commit("Add tax", files{"tax.go": "package shop\n"})
	second := u.reviews(Request{}, review.Findings)
	wantNotIn(t, u.asked("review")[0].Message, "=== cart.go")
	if second.Since != first.Head || second.Files != 1 || second.Findings[0] != first.Findings[0] || len(u.asked("audit")) > 0 {
		t.Errorf("got %+v", second)
	}

	// The code moves, and the model words its claim anew.
	clone.Commit("Add a licence", files{"cart.go": "// Licence.\n\n" + cartAfter})
	reworded := emptyCart()
	reworded.Title, reworded.Body = "Index out of range", "No element exists."
	u.finds(reworded)
	third := u.reviews(Request{}, review.Findings)
	wantEqual(t, "places", places(third), "new cart.go:11")
	wantIn(t, u.asked("review")[0].Message, "reported before", emptyCart().Title)
	if third.Findings[0].ID != first.Findings[0].ID || third.ChangedLines != 2 {
		t.Errorf("got %+v", third)
	}

	clone.Commit("Mend it", files{"cart.go": cartBefore + "// Mended.\n"})
	u.finds()
	if last := u.reviews(Request{}, review.Clean); last.Dropped.Outdated != 1 {
		t.Errorf("dropped %+v", last.Dropped)
	}
}

func TestAFaultMendedOnOtherLinesCloses(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	u.finds(emptyCart())
	u.reviews(Request{}, review.Findings)
	clone.Commit("Guard", files{"cart.go": strings.Replace(cartAfter, "\ttotal := 0", "\tif len(items) == 0 {\n\t\treturn 0\n\t}\n\ttotal := 0", 1)})
	u.plays(script{Verify: reviewtest.Verifies(func(string) (string, string) { return "rejected", "major" })})
	u.reviews(Request{}, review.Clean)
}

func TestRemovingWhatTheChangeAddedIsReviewed(t *testing.T) {
	t.Parallel()
	u, clone := onBranch(t, nil, files{"api.py": "def delete(user):\n    require_admin(user)\n    drop_all()\n"})
	u.reviews(Request{}, review.Clean)
	clone.Commit("Simplify", files{"api.py": "def delete(user):\n    drop_all()\n"})
	u.finds(claim{Path: "api.py", Line: 2, Quote: "    require_admin(user)", Suggestion: "    pass"})
	result := u.reviews(Request{}, review.Findings)
	if wantEqual(t, "places", places(result), "new api.py:2"); result.Findings[0].Suggestion != "" {
		t.Error("a suggestion is offered for other lines than it was written for")
	}
}

func TestInDoubtEverythingIsReviewedAndItSaysWhy(t *testing.T) {
	t.Parallel()
	for why, change := range map[string]func(*user, *gittest.Repo){
		"history was rewritten": func(_ *user, clone *gittest.Repo) { clone.Git("commit", "-q", "--amend", "-m", "Reword") },
		"instructions have":     func(u *user, _ *gittest.Repo) { u.writes("review.md", "Money is in cents.") },
		"new base": func(_ *user, clone *gittest.Repo) {
			clone.Git("checkout", "-q", "main")
			clone.Commit("Elsewhere", files{"b.go": "package b\n"})
			clone.Git("checkout", "-q", "topic")
			clone.Git("merge", "-q", "main", "-m", "Merge")
		},
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			u, clone := withCart(t)
			u.reviews(Request{}, review.Clean)
			change(u, clone)
			result := u.reviews(Request{}, review.Clean)
			wantIn(t, strings.Join(result.Notes, " "), why)
			wantIn(t, u.sent(), "=== cart.go")
		})
	}
}

func TestADismissedFindingStaysAway(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	u.finds(emptyCart())
	_, err := u.open().Dismiss(t.Context(), strings.ToUpper(u.reviews(Request{}, review.Findings).Findings[0].ID))
	must(t, err)
	u.reviews(Request{}, review.Clean)

	clone.Commit("Indent", files{"cart.go": "// Licence.\n" + strings.ReplaceAll(cartAfter, "\t", "    ")})
	reworded := emptyCart()
	reworded.Title, reworded.Body = "Index out of range", "No element exists."
	u.finds(reworded)
	u.reviews(Request{Full: true}, review.Clean)

	reworded.Title, reworded.Severity = "A negative discount lets anyone raise the total", "critical"
	u.finds(reworded)
	u.reviews(Request{Full: true}, review.Findings)
	u.reviews(Request{}, review.Findings)

	if _, err := u.open().Dismiss(t.Context(), "%"); err == nil {
		t.Error("a pattern dismissed something")
	}
}

func TestAFileMovedOutOfAnExcludedFolderIsReviewed(t *testing.T) {
	t.Parallel()
	u, clone := onBranch(t, nil, files{"vendor/cart.go": cartAfter, "a.go": "package a\n"})
	u.finds(emptyCart())
	u.reviews(Request{}, review.Clean)
	clone.Commit("Move", files{"vendor/cart.go": "", "cart.go": cartAfter})
	u.reviews(Request{}, review.Findings)
}

func TestPushesElsewhereCannotWearAFindingDown(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	u.finds(emptyCart())
	u.reviews(Request{}, review.Findings)
	u.plays(script{Review: reviewtest.Finds(emptyCart()), Verify: reviewtest.Verifies(func(string) (string, string) { return "rejected", "info" })})
	clone.Commit("Reword", files{"README.md": "Our shop.\n"})
	u.reviews(Request{}, review.Findings)
	u.reviews(Request{Full: true}, review.Findings)
}

func TestWarningsLastAsLongAsTheirCause(t *testing.T) {
	t.Parallel()
	rest := strings.Repeat("pass\n", 30) + "is\u200badmin = 1\n# " + attack + "\n"
	u, clone := onBranch(t, nil, files{"a.py": "na\u200bme = 1\n" + rest})
	wantEqual(t, "places", places(u.reviews(Request{}, review.Findings)), "new a.py:1")
	clone.Commit("Mend one", files{"a.py": "name = 1\n" + rest})
	for range 2 {
		result := u.reviews(Request{}, review.Findings)
		if wantEqual(t, "places", places(result), "new a.py:32"); len(result.Detections) != 1 {
			t.Errorf("detections: %+v", result.Detections)
		}
	}
}

func TestADismissalDoesNotMoveToANewTwin(t *testing.T) {
	t.Parallel()
	const old = "func a() {\n\tdb.Exec(query)\n}\n"
	u, clone := onBranch(t, nil, files{"db.go": old})
	u.finds(claim{Path: "db.go", Line: 2, Quote: "db.Exec(query)", Title: "The error is ignored"})
	_, err := u.open().Dismiss(t.Context(), u.reviews(Request{}, review.Findings).Findings[0].ID)
	must(t, err)
	clone.Commit("Add", files{"db.go": "func b(query string) {\n\tdb.Exec(query)\n\treturn\n}\n\n" + old})
	u.finds(claim{Path: "db.go", Line: 2, Quote: "db.Exec(query)", Title: "Input runs as SQL"})
	wantEqual(t, "places", places(u.reviews(Request{}, review.Findings)), "new db.go:2")
}

func TestARewordedFindingIsKnownOnceItsSeverityIsLowered(t *testing.T) {
	t.Parallel()
	u, _ := withCart(t)
	for _, title := range []string{"Total panics", "Index out of range"} {
		found := emptyCart()
		found.Title, found.Body = title, title
		u.plays(script{Review: reviewtest.Finds(found), Verify: reviewtest.Verifies(func(string) (string, string) { return "confirmed", "minor" })})
		wantEqual(t, "places", places(u.reviews(Request{Full: true}, review.Findings)), "new cart.go:9")
	}
}

func TestStagedWorkIsNotBlamedForEarlierWork(t *testing.T) {
	t.Parallel()
	u, clone := onBranch(t, nil, nil)
	clone.Write("cart.go", cartAfter)
	clone.Git("add", "cart.go")
	u.finds(emptyCart())
	u.reviews(Request{Local: Local{Staged: true}}, review.Findings)
	clone.Commit("Add", nil)
	u.reviews(Request{Local: Local{Staged: true}}, review.Skipped)
}

func TestANameThatIsNotUTF8KeepsItsFindings(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such a name")
	}
	u, _ := onBranch(t, nil, files{"x\xff.go": cartAfter})
	found := emptyCart()
	found.Path = "x⟨0xFF⟩.go"
	u.finds(found)
	u.reviews(Request{}, review.Findings)
	u.reviews(Request{}, review.Findings)
}

func TestRebaseAndConflictWarnings(t *testing.T) {
	t.Parallel()
	u, clone := withCart(t)
	clone.Git("checkout", "-q", "main")
	clone.Commit("Round", files{"cart.go": strings.Replace(cartBefore, "return total", "return round(total)", 1)})
	clone.Git("checkout", "-q", "topic")
	wantIn(t, strings.Join(u.reviews(Request{}, review.Clean).Notes, " "), "1 commit behind main", "conflicts in cart.go")
	wantNotIn(t, u.sent(), "round(total)")
}

func TestWhatIsStoredIsPrivateAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const token = "ghp_FAKExe0bZiGp98yNHe94gc2li5lIz5NCFAKE"
	u, _ := onBranch(t, nil, files{"a.py": "key = '" + token + "'\n"})
	u.finds(claim{Path: "a.py", Quote: "key = '" + token + "'", Title: "The key " + token + " is committed", Body: token, Suggestion: "k = '" + token + "'"})
	result := u.reviews(Request{}, review.Findings)

	r := u.open()
	stored, err := r.Stored(t.Context(), result.ID[:4])
	must(t, err)
	transcripts, err := r.Transcripts(t.Context(), stored)
	must(t, err)
	if review.Encode(stored) != review.Encode(result) || len(transcripts) != 3 {
		t.Errorf("%d transcripts and\n%+v\nare stored for\n%+v", len(transcripts), stored, result)
	}
	request := u.asked("review")[0]
	must(t, filepath.WalkDir(u.paths.State, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		if must(t, err); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if content, err := os.ReadFile(path); err == nil {
			for _, value := range []string{token, llmtest.Key, reviewtest.Canary(request), reviewtest.Fence(request)} {
				if strings.Contains(string(content), value) {
					t.Errorf("%s holds %s", path, value)
				}
			}
		}
		return nil
	}))
}

func TestADamagedStoreCostsOnlyTheHistory(t *testing.T) {
	t.Parallel()
	u, _ := withCart(t)
	path := filepath.Join(u.paths.State, store.FileName)
	damage := strings.Repeat("not a database ", 100)
	must(t, os.MkdirAll(u.paths.State, 0o700))
	must(t, os.WriteFile(path, []byte(damage), 0o600))
	u.finds(emptyCart())
	result, err := u.try(Request{})
	if err != nil || result.Status != review.Findings || len(u.warnings) != 1 {
		t.Fatalf("got %s, %v and warnings %v", result.Status, err, u.warnings)
	}
	wantIn(t, u.warnings[0].Error(), "not stored", u.paths.State, "airlock.db is damaged")
	if content, _ := os.ReadFile(path); string(content) != damage {
		t.Error("the file was overwritten")
	}
}
