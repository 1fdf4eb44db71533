package jsonstrings

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
)

func read(json string) (Value, error) {
	data := []byte(json)
	return Read(NewDecoder(data), data)
}

// texts replaces bad UTF-8 as the decoder does. Read may leave it, to save a copy.
func texts(v Value) (all []string) {
	for _, s := range v.Strings {
		all = append(all, string([]rune(s.Text)))
	}
	return all
}

func TestReadPlacesEachString(t *testing.T) {
	v, err := read(` {"a": ["b", {"c": "d"}, "e"], "f" : "\u0067\n\ud800!"} trailing`)
	if err != nil {
		t.Fatal(err)
	}
	want := []String{
		{Text: "a", IsKey: true, Depth: 1}, {Text: "b", Key: "a", Depth: 2},
		{Text: "c", IsKey: true, Depth: 3}, {Text: "d", Key: "c", Depth: 3}, {Text: "e", Key: "a", Depth: 2},
		{Text: "f", IsKey: true, Depth: 1}, {Text: "g\n\ufffd!", Key: "f", Depth: 1},
	}
	if !slices.EqualFunc(v.Strings, want, func(got, want String) bool { got.start, got.end = 0, 0; return got == want }) {
		t.Errorf("Strings = %+v, want %+v", v.Strings, want)
	}
}

func TestField(t *testing.T) {
	for _, tt := range []struct{ name, json, want string }{
		{"string", `{"a":"x"}`, "x"},
		{"number", `{"a":12}`, "12"},
		{"escaped name", `{"\u0061":"x"}`, "x"},
		{"the last of two wins", `{"a":"x","a":"y"}`, "y"},
		{"nested member", `{"b":{"a":"x"}}`, ""},
		{"array", `{"a":["x"]}`, ""},
		{"no object", `"a"`, ""},
	} {
		if v, err := read(tt.json); err != nil || v.Field("a") != tt.want {
			t.Errorf("%s: Field = %q, %v, want %q", tt.name, v.Field("a"), err, tt.want)
		}
	}
}

func TestReplaceKeepsEveryOtherByte(t *testing.T) {
	v, err := read(`{ "k\u0065y" : [1.50, "old", 1e400] }`)
	if got, want := string(v.Replace(map[int]string{1: "a\"\x00"})), `{ "k\u0065y" : [1.50, "a\"\u0000", 1e400] }`; err != nil || got != want {
		t.Errorf("Replace = %s, %v, want %s", got, err, want)
	}
}

// decoderStrings is a second opinion on the strings of valid JSON.
func decoderStrings(json []byte) (all []string) {
	for decoder := NewDecoder(json); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return all
		}
		if token.Kind() == '"' {
			all = append(all, token.String())
		}
	}
}

func checkRoundTrip(t rapid.TB, json, replacement string) {
	v, err := read(json)
	if _, wantErr := NewDecoder([]byte(json)).ReadValue(); (err != nil) != (wantErr != nil) {
		t.Fatalf("Read fails with %v, and the decoder with %v", err, wantErr)
	}
	if err != nil {
		return
	}
	want := decoderStrings(v.Raw)
	if !slices.Equal(texts(v), want) || !bytes.Equal(v.Replace(nil), v.Raw) {
		t.Fatalf("read %+q from %+q, want %+q", texts(v), v.Raw, want)
	}
	replacements := map[int]string{}
	for i := 0; i < len(want); i += 2 {
		replacements[i], want[i] = replacement, string([]rune(replacement))
	}
	replaced := v.Replace(replacements)
	if !jsontext.Value(replaced).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) || !slices.Equal(decoderStrings(replaced), want) {
		t.Fatalf("Replace = %+q, want the strings %+q", replaced, want)
	}
}

func drawJSON(t *rapid.T, depth int) string {
	text := func() string {
		return `"` + proptest.Joined([]string{"a", " ", ",", ":", "{", `\"`, `\\`, `\n`, `\ud83d`, `\ude00`, "\u00e9", "\xff"}, 4).Draw(t, "text") + `"`
	}
	kind := rapid.IntRange(0, min(1+2*depth, 3)).Draw(t, "kind")
	if kind < 2 {
		return [...]string{text(), rapid.SampledFrom([]string{"null", "true", "-1.5e3"}).Draw(t, "literal")}[kind]
	}
	parts := make([]string, rapid.IntRange(0, 3).Draw(t, "length"))
	for i := range parts {
		if parts[i] = drawJSON(t, depth-1); kind == 3 {
			parts[i] = text() + " :\t" + parts[i]
		}
	}
	if kind == 3 {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[ " + strings.Join(parts, " ,\n") + "]"
}

func TestAnyValueSurvivesReplacing(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) { checkRoundTrip(t, drawJSON(t, 3), rapid.String().Draw(t, "replacement")) })
}

func FuzzReplace(f *testing.F) {
	for _, json := range []string{`{"a":["b",1,{"c":"\ud800\n"}]}`, `""`, ` 1 `, `{"a":`, `]`, ""} {
		f.Add(json, "new \"\xff")
	}
	f.Fuzz(func(t *testing.T, json, replacement string) { checkRoundTrip(t, json, replacement) })
}
