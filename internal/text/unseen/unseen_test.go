package unseen

import "testing"

func TestCut(t *testing.T) {
	for _, tt := range []struct{ text, before, name, after string }{
		{"é\t世\n\ufffd", "é\t世\n\ufffd", "", ""},
		{"a\u202e\x1bb\u200b", "a", "⟨U+202E⟩⟨U+001B⟩", "b\u200b"},
		{"\x9b1m", "", "⟨0x9B⟩", "1m"},
		{"a\r\r\r\r\x7f", "a", "⟨U+000D⟩⟨U+000D⟩⟨U+000D⟩⟨2 more hidden characters⟩", ""},
	} {
		if before, name, after := Cut(tt.text); before != tt.before || name != tt.name || after != tt.after {
			t.Errorf("Cut(%+q) = %+q, %q, %+q", tt.text, before, name, after)
		}
	}
}
