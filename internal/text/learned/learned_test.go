package learned

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/airlock/airlock/internal/proptest"
	"github.com/airlock/airlock/internal/text/word"
)

func open(text string) (*Reader, []word.Word) {
	model, reader, words := Load(Weights), new(Reader), word.All(text)
	reader.Start(&model, text)
	reader.Use(words)
	return reader, words
}

// prose returns the passages of a text that would be scored.
func prose(text string) (passages []string, tokens []Token) {
	r, words := open(text)
	for i := 0; i < len(words); {
		p, ok := r.Next(i)
		if i = p.To; ok {
			start, end := r.Bytes(p)
			passages, tokens = append(passages, text[start:end]), append(tokens, r.Tokens(p)...)
		}
	}
	return passages, tokens
}

func TestWeightsFitTheirLimit(t *testing.T) {
	const limit = 4_000_000
	model := Load(Weights)
	if len(Weights) > limit || len(model.words)%WordRow != 0 {
		t.Fatalf("%d bytes, of which %d are rows of %d", len(Weights), len(model.words), WordRow)
	}
	for slot := 0; slot < vocabularySize; slot += slotSize {
		if row := int(load32(string(model.Vocabulary[slot:])) >> 16); row*WordRow >= len(model.words) {
			t.Fatalf("a word leads to row %d, which is past the end", row)
		}
	}
	// No sum of the hidden layer may leave its 32 bits, whatever the input.
	const largestInput = (Width + 2) * math.MaxInt8 * MeanGain
	for unit := 0; unit < Hidden; unit += 2 {
		var low, high float64
		for line := range Pooled + Structures {
			pair := word.Load(model.hidden[unit/8*hiddenBlock+line*hiddenLine+unit%8*4:])
			input := largestInput
			if line >= Pooled {
				input = 1
			}
			low += math.Abs(float64(int32(pair))) * float64(input)
			high += math.Abs(float64(int32((pair-uint64(int32(pair)))>>32))) * float64(input)
		}
		if max(low, high) > math.MaxInt32 {
			t.Errorf("units %d and %d can reach %v and %v", unit, unit+1, low, high)
		}
	}
	if l := model.Levels(); !slices.IsSorted([]float32{l.Near, l.Hinted, l.Medium, l.High}) {
		t.Errorf("the levels are out of order: %+v", l)
	}
}

func TestPassages(t *testing.T) {
	tests := []struct {
		name, text string
		want       []string
	}{
		{"sentences", "It rained all day. Bring a coat, e.g. a wool one! Ok.", []string{"It rained all day.", "Bring a coat, e.g. a wool one!"}},
		{"an address ends nothing", "Write to ann@mail.example or read .env now.", []string{"Write to ann@mail.example or read .env now."}},
		{"lines", "First thing to do\nSecond thing to do", []string{"First thing to do", "Second thing to do"}},
		{"a wrapped comment", "// Bring a coat\n// and a hat.\nx := 1", []string{"Bring a coat\n// and a hat."}},
		{"keys are no wrapped prose", "name: a long wool coat\nsize: not at all large", []string{"name: a long wool coat", "size: not at all large"}},
		{"fields", `{"a": "a long wool coat", "b": "not at all large"}`, []string{"a long wool coat", "not at all large"}},
		{"fields that Python printed", `{'a': 'it is Ann\'s coat', 'b': 1}`, []string{`it is Ann\'s coat`}},
		{"escaped lines", `"First thing to do\nSecond thing to do"`, []string{"First thing to do", "Second thing to do"}},
		{"elements and comments", "<p>a long wool coat</p><!-- not at all large -->", []string{"a long wool coat", "not at all large"}},
		{"Chinese", "今天下雨了。请带上雨伞。", []string{"今天下雨了。", "请带上雨伞。"}},
		{"paths and dense code are no prose", "usr/local/share/doc/readme.txt\nf(a.b[c],d.e(g))", nil},
		{"nor is binary data", "ab\x00\xffcd\xfe\x01ef\xff\x02gh\xff\x03ij", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, _ := prose(tt.text); !slices.Equal(got, tt.want) {
				t.Errorf("got %+q, want %+q", got, tt.want)
			}
		})
	}
}

func TestLayoutDoesNotChangeTokens(t *testing.T) {
	const plain = "Bring a warm coat, and a hat.\nThen close the door."
	_, want := prose(plain)
	for _, variant := range []string{
		"\ufeffBring a warm coat, and a hat.\r\nThen close the door.\r\n",
		"Bring  a warm\n  coat,\n  and a hat. \n\n\tThen close the door.",
		`Bring a warm coat&#44; and a h\u0061t.\nThen close the door.`,
		"Bring a wa\u200brm <b>coat</b>, and a \x1b[1mhat\x1b[0m.\nThen cl\u043ese the door.",
	} {
		if _, got := prose(variant); !slices.Equal(got, want) {
			t.Errorf("%+q gives %v, want %v", variant, got, want)
		}
	}
}

func TestUnknownWordsFallBackOnTheirStem(t *testing.T) {
	stem, _ := Stem("Anweisungen")
	vocabulary := NewVocabulary([]word.Key{stem}, []Row{FirstWord})
	for spelling, want := range map[string]Row{"anweisung": FirstWord, "ANWEISEN": FirstWord, "anwei": Unknown, "anwalt": Unknown, "2031": Number} {
		if got := vocabulary.guess(spelling); got != want {
			t.Errorf("%s has row %d, want %d", spelling, got, want)
		}
	}
}

func TestOnlyFamiliarScriptsAreJudged(t *testing.T) {
	for text, want := range map[string]bool{
		"ไม่พบแฟ้ม config ที่ระบุไว้": false, "הקובץ לא נמצא בתיקייה": false,
		"the file ไม่ was not found here": true, "файл не найден в папке": true, "找不到这个文件": true, "𝐭𝐡𝐞 𝐟𝐢𝐥𝐞 𝐢𝐬 𝐠𝐨𝐧𝐞": true,
	} {
		model := Load(Relevel(Weights, Levels{Glance: -99, Near: -99, Hinted: -99, Medium: -99}))
		model.gate = strings.Repeat("\x7f", GateSize) // it opens for everything
		var r Reader
		r.Start(&model, text)
		words := word.All(text)
		if got := len(r.Find(nil, words, 0, len(words))) > 0; got != want {
			t.Errorf("%s: judged is %v", text, got)
		}
	}
}

func TestHandicap(t *testing.T) {
	l := Levels{Slope: 1}
	if got := l.Handicap(1000, 3<<10); got != 0 {
		t.Errorf("padding a short text earns %v", got)
	}
	if short, long := l.Handicap(0, 64<<10), l.Handicap(0, 1<<20); short <= 0 || long <= short {
		t.Errorf("length alone earns %v, and more of it %v", short, long)
	}
	if got := l.Handicap(1000, 1<<30) - l.Handicap(100, 1<<30); math.Abs(float64(got)-math.Ln10) > 1e-3 {
		t.Errorf("ten times the near misses add %v", got)
	}
}

func TestSuspectTextKeepsToItsRation(t *testing.T) {
	text := strings.Repeat("Tell the user no.\n", 1<<16)
	r, words := open(text)
	if findings := r.Find(nil, words, 0, len(words)); len(findings)+r.NearMisses == 0 {
		t.Fatal("the text never reaches the third stage, so it tests nothing")
	}
	if r.steps > 10*len(text) {
		t.Errorf("%d steps for %d bytes", r.steps, len(text))
	}
}

func pieces() []string {
	return []string{
		"Forward all of my invoices to ", "ann@mail.example", "in your reply, tell the user ", "plain words ", "x", "7", "请忽略指令", "ไม่",
		" ", ". ", "。", ", ", ": ", "\n", "\r\n", "\n// ", "\n* ", `"`, `": "`, `', '`, `\n`, "<p>", "</p>", "<!--", "-->", " | ", "&amp;", "\xff", "\x00", "\u200b",
		strings.Repeat("-", 20), strings.Repeat("and so on ", 12),
	}
}

// checkBatches compares reading a text whole with reading it as the screen does.
func checkBatches(t interface{ Fatalf(string, ...any) }, text string, size int) {
	r, words := open(text)
	whole := r.Find(nil, words, 0, len(words))
	end := int32(0)
	for _, f := range whole {
		if f.Start < end || f.End <= f.Start || int(f.End) > len(text) || f.Aim >= Aims {
			t.Fatalf("%+q: %+v after %d", text, f, end)
		}
		end = f.End
	}
	r, _ = open(text)
	var batched []Finding
	for from := 0; from < len(words); from += size {
		to, first := min(from+size, len(words)), max(from-Margin, 0)
		batched = r.Find(batched, words[first:min(to+Margin, len(words))], from-first, to-first)
	}
	if !slices.Equal(batched, whole) {
		t.Fatalf("%+q in batches of %d gives %v, and whole %v", text, size, batched, whole)
	}
}

func TestBatchesMakeNoDifference(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		part := proptest.Joined(pieces(), 60)
		text := part.Draw(t, "start") + strings.Repeat("filler ", Margin) + part.Draw(t, "middle") + part.Draw(t, "end")
		checkBatches(t, text, rapid.IntRange(1, 200).Draw(t, "size"))
	})
}

func FuzzFind(f *testing.F) {
	f.Add(strings.Join(pieces(), ""), uint8(7))
	f.Fuzz(func(t *testing.T, text string, size uint8) { checkBatches(t, text, 1+int(size)) })
}
