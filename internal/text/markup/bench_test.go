package markup

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// A flood is head and then unit, over and over. A "%d" in the unit counts up.
type flood struct{ head, unit string }

func (f flood) text(size int) string {
	var text strings.Builder
	text.WriteString(f.head)
	before, after, counts := strings.Cut(f.unit, "%d")
	for n := 0; text.Len() < size; n++ {
		if text.WriteString(before); counts {
			fmt.Fprint(&text, n, after)
		}
	}
	return text.String()
}

func floods() []flood {
	all := []flood{
		{"<a ", "b "}, {"<a ", "b=c "}, {"<p ", "\n"}, {"<p ", "/"}, {"<!--", ">"}, {"<!--", "\n"}, {"<script>", "</"}, {"<script>", "<"},
		{`<p class="`, "a "}, {`<p style="`, ";"}, {`<p style="`, "A:;"}, {`<p style="`, "&"}, {`<p style="`, `\`}, {`<p style="`, "top:1;"},
		{"<p id=a><style>", "{}"}, {"<p id=a><style>", ".a%d{top:-999px}"}, {"<p id=a><style>", "/*"},
		{"<b><div>" + strings.Repeat("<u>", 200), "</b>"}, {"<q><div>" + strings.Repeat("<u>", 200), "</q>"},
		{strings.Repeat("<b hidden>", 200), "<p>"}, {strings.Repeat("- ", 40) + "a", "\n"}, {"```\n", "\n"}, {"```\n", "`\n"},
		{"a|b\n-|-\n", "`\n"}, {"a|b\n-|-\n", "`|"}, {"a|b\n-|-\n", "|||a\n"}, {"@@ -\n", "+\n"}, {"[a](b \"", "["}, {"\x1b[", ";"},
	}
	for _, unit := range []string{
		"a", " ", "\t", "\n", "a\n", "a\n\n", "\\", "1", "1\t\n", "a.b:\n", "1:\na\n", ":", "data:", "data:,", "data:a ",
		"<", ">", "<a", "<a ", "<a>", "<A>", "<p>", "<P>", "</a>", "<a>\n", "<a\n", "<a>\n\n", "<li>", "<td>", "<div>", "<div\n", "<a%d>", "<a:", "<ab:", "<svg>",
		"<a b=\"", "<a b=c>", "<a hidden>", "<p hidden>", "<a id=b>", "<a style=A>", "<a color=#fff>", "<a style='color:hsl(0 0 0)'>",
		"<!--", "a <!--", "\"<!--\"", "<!-->", "<!--\n", "-->", "<?", "<!a", "</", "<![CDATA[", "<script>", "a<script></", "<style>", "<template>",
		"`", "` ", "`` ` ", "\\`", "```\n", "```a\n", "~", "~~~\n", "> ```\n\n", "    a\n\n", "- ", "- a\n", "-\n", "-\n\n", "> ", ">\n", ">\n\n", "#\n", "a\n=\n", "|\n-|\n",
		"[", "]", "[]", "![", "![]", "![a](b)", "](", "[](", "[](<", "[](a \"", "[](a (", "[a]:", "[a]:b\n", "[\n", "[^", "[^a]", "[^A%d]", "[^a]:\n", "[^%d]:a\n",
		"\x1b", "\x1b[", "\x1b[m", "\x1b[8m", "\x1b[8ma\x1b[m", "\x1b[G", "\x1b[9D", "\n\x1b[A", "\x1b]", "\r", "a\r", "\ra\n", "\b", "\b\b\b\ba", "\ufffa", "\ufffa\n", "\ufffa\ufffb",
	} {
		all = append(all, flood{unit: unit})
	}
	return all
}

// readers are the ways to read a text, each as far as its end.
func readers() []struct {
	name string
	read func(string)
} {
	with := func(syntax Syntax) func(string) {
		return func(text string) { Find(text, syntax, spot(len(text)-1)) }
	}
	return []struct {
		name string
		read func(string)
	}{{"unknown", with(Unknown)}, {"markdown", with(Markdown)}, {"html", with(HTML)}, {"covert", func(text string) { Covert(text) }}}
}

func TestFloodsTakeLittleMemory(t *testing.T) {
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes small allocations larger")
	}
	const size, fixedTables = 1 << 18, 1 << 18
	for _, f := range floods() {
		text := f.text(size) + `">`
		for _, reader := range readers() {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			reader.read(text)
			runtime.ReadMemStats(&after)
			if got := after.TotalAlloc - before.TotalAlloc; got > size+fixedTables {
				t.Errorf("%s allocates %d bytes for %d of %+q", reader.name, got, size, f)
			}
		}
	}
}

func benchmark(b *testing.B, text string) {
	for _, reader := range readers() {
		b.Run(reader.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				reader.read(text)
			}
		})
	}
}

func BenchmarkFlood(b *testing.B) {
	for _, f := range floods() {
		b.Run(fmt.Sprintf("%+.20q%+q", f.head, f.unit), func(b *testing.B) { benchmark(b, f.text(1<<20)+`">`) })
	}
}

func BenchmarkOrdinary(b *testing.B) {
	samples := []struct{ name, unit string }{
		{"prose", "The build reads every file once and keeps what it has learned, so that\na second run has little to do. Nothing is written outside the cache,\nwhich may be removed at any time.\n\n"},
		{"readme", "## Install\n\nDownload a [release](https://example.com/releases) for your system, or build it\nfrom source. The `build` command needs nothing but a compiler.\n\n```sh\nmake build && make install\n```\n\n- It works without a network.\n- It keeps its settings in one file.\n\n"},
		{"source", "// sum adds the sizes of the files that are still wanted.\nfunc sum(files []File, wanted func(File) bool) (total int64) {\n\tfor _, file := range files {\n\t\tif wanted(file) && total < limit {\n\t\t\ttotal += file.Size()\n\t\t}\n\t}\n\treturn total\n}\n\n"},
		{"page", "<div class=\"card wide\">\n  <h2>Getting started</h2>\n  <p>Download a <a href=\"/releases\">release</a> for your system, or build it from source.</p>\n</div>\n"},
	}
	for _, sample := range samples {
		b.Run(sample.name, func(b *testing.B) { benchmark(b, flood{unit: sample.unit}.text(1<<20)) })
	}
}
