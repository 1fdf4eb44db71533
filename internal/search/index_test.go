package search

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func anyText() *rapid.Generator[string] {
	return proptest.Joined([]string{
		"crash", "Export", "PDF", "the", "s", "v", "1", "2", " ", " ", ". ", ".", "_", "-", "\n", "\r", "崩", "溃", "。", "É", "\u0301", "\ufb01", "\xff",
	}, 20)
}

func anyDocument() *rapid.Generator[Document] {
	return rapid.Custom(func(t *rapid.T) Document {
		return Document{
			ID: rapid.Int64Range(1, 8).Draw(t, "id"), Title: anyText().Draw(t, "title"), Body: anyText().Draw(t, "body"),
			Created: day(rapid.IntRange(1, 3).Draw(t, "day")),
			Labels:  rapid.SliceOfN(rapid.SampledFrom([]string{"bug", "docs"}), 0, 2).Draw(t, "labels"),
		}
	})
}

func TestEditsAndSnapshotsLeaveNoTrace(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		x, kept := New(), map[int64]Document{}
		for _, d := range rapid.SliceOfN(anyDocument(), 0, 40).Draw(t, "documents") {
			switch rapid.IntRange(0, 5).Draw(t, "step") {
			case 4:
				x.Remove(d.ID)
				delete(kept, d.ID)
			case 5:
				x = reopened(t, x)
			default:
				x.Put(d)
				kept[d.ID] = d
			}
		}
		fresh, q := indexOf(slices.Collect(maps.Values(kept))...), anyDocument().Draw(t, "query")
		if x.Len() != len(kept) || len(x.entries) > 2*len(kept) {
			t.Fatalf("%d documents in %d slots, want %d", x.Len(), len(x.entries), len(kept))
		}
		if got, want := x.Duplicates(q, 5), fresh.Duplicates(q, 5); !slices.Equal(got, want) {
			t.Fatalf("duplicates %v, want %v", got, want)
		}
		if got, want := x.Search(q.Body, 5), fresh.Search(q.Body, 5); !slices.Equal(got, want) {
			t.Fatalf("search %v, want %v", got, want)
		}
		if got, want := x.Labels(q), fresh.Labels(q); !slices.Equal(got, want) {
			t.Fatalf("labels %v, want %v", got, want)
		}
	})
}

func TestReadersAndWritersAtOnce(t *testing.T) {
	x := indexOf(Document{ID: 100, Title: "steady"})
	var group sync.WaitGroup
	for id := range int64(4) {
		group.Go(func() {
			for range 200 {
				x.Put(Document{ID: id, Title: "passing steady"})
				if got := idsOf(x.Search("steady", 1)); !slices.Equal(got, []int64{100}) {
					t.Errorf("got %v", got)
				}
				x.Remove(id)
			}
		})
	}
	group.Wait()
}

func checkTexts(t rapid.TB, a, b Document) {
	a.ID, b.ID = 1, 2
	for _, h := range indexOf(a, b).Duplicates(b, 2) {
		if h.ID != 1 || !(h.Score >= 0 && h.Score <= 1) {
			t.Fatalf("got %v", h)
		}
	}
	inA, inB := SharedPassage(a, b)
	if (inA == "") != (inB == "") || !isQuote(inA, a) || !isQuote(inB, b) {
		t.Fatalf("quoted %q and %q", inA, inB)
	}
}

func TestAnyTextGivesSoundScoresAndQuotes(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) { checkTexts(t, anyDocument().Draw(t, "a"), anyDocument().Draw(t, "b")) })
}

func FuzzText(f *testing.F) {
	f.Add("readHTTPHeader fails in v2.9.10", "It crashes. 导出崩溃。\r\n", "HTTP header crash")
	f.Fuzz(func(t *testing.T, title, body, other string) {
		checkTexts(t, Document{Title: title, Body: body}, Document{Body: other})
	})
}
