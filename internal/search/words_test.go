package search

import (
	"slices"
	"strings"
	"testing"
)

func TestSpellingsThatMeet(t *testing.T) {
	for _, tt := range []struct {
		name, text, query string
		want              bool
	}{
		{"case", "CRASH", "crash", true},
		{"endings", "crashing", "crashes", true},
		{"accents", "d\u00e9marrage", "de\u0301marrage", true},
		{"no accents", "d\u00e9marrage", "demarrage", true},
		{"ligature", "\ufb01le", "file", true},
		{"invisible character", "time\u200bout", "timeout", true},
		{"part of camelCase", "readHTTPHeader", "http", true},
		{"last part of camelCase", "readHTTPHeader", "headers", true},
		{"camelCase whole", "JavaDoc", "javadoc", true},
		{"plural of an acronym", "parseURLs", "url", true},
		{"word of s after an acronym", "HTTPServer", "server", true},
		{"snake_case", "max_retry_count", "retries", true},
		{"path", "internal/store/ledger.go", "ledger", true},
		{"Cyrillic in either case", "ВЫЛЕТ", "вылет", true},
		{"Chinese", "导出文件时程序崩溃", "崩溃", true},
		{"Japanese beside Latin", "PDFを保存できない", "pdf", true},
		{"Korean with a particle", "파일을 열 수 없음", "파일", true},
		{"Thai", "เปิดไฟล์ไม่ได้", "ไฟล์", true},
		{"not the inside of a word", "concatenate", "cat", false},
		{"not a stop word", "the crash", "the theme", false},
		{"not punctuation", "--- ...", "--- ...", false},
		{"not past the last word read", strings.Repeat("x ", maxWords) + "crash", "crash", false},
		{"the last word read", strings.Repeat("x ", maxWords-1) + "crash", "crash", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := indexOf(Document{ID: 1, Body: tt.text}).Search(tt.query, 1); len(got) == 1 != tt.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestOrderMattersInVersionsAndIdeographs(t *testing.T) {
	for _, tt := range []struct{ query, wrong, right string }{
		{"v2.9.10.", "10.2.9", "2.9.10"},
		{"东京", "京东", "东京"},
	} {
		x := indexOf(Document{ID: 1, Title: tt.wrong}, Document{ID: 2, Title: tt.right})
		if got := idsOf(x.Search(tt.query, 2)); !slices.Equal(got, []int64{2, 1}) {
			t.Errorf("%s: got %v", tt.query, got)
		}
	}
}
