package markup

import (
	"strings"
	"testing"
)

func isHidden(t *testing.T, page string) bool {
	t.Helper()
	return kindAt(find(t, page, HTML, Everything{}), strings.Index(page, "WORD")) == Element
}

func TestStyles(t *testing.T) {
	tests := []struct{ hiding, innocent string }{
		{"display:none", "display:block"},
		{"DISPLAY : None ! important", "--display:none"},
		{"display:/* a; */none", "/* display:none */"},
		{`\64 isplay:n\one`, "dis/**/play:none"},
		{"display&colon;&#110;&#x6f;ne", "display&amp;none"},
		{"visibility:hidden", "visibility:visible"},
		{"mso-hide:all", "mso-hide:none"},
		{"opacity:0", "opacity:.5"},
		{"opacity:3%", "opacity:30%"},
		{"opacity:1e-3", "opacity:1e0"},
		{"filter:blur(1px) opacity(0)", "filter:opacity(80%)"},
		{"font-size:1px", "font-size:1em"},
		{"font:0/0 a", "font-size:0.2in"},
		{"position:absolute;left:-9999px", "left:-2px"},
		{"transform:scale(0, 0)", "transform:scale(0.9)"},
		{"transform:translateX(-100vw)", "transform:translateX(-50%)"},
		{"clip:rect(0 0 0 0)", "clip:auto"},
		{"clip-path:inset(50%)", "clip-path:circle(50%)"},
		{"height:0;overflow:hidden", "height:0"},
		{"color:#FFF", "color:#fff;background:#000"},
		{"color:#123;background:#112233", "color:inherit;background:inherit"},
		{"color:red;background-color:red", "color:red"},
		{"color:#0000", "color:#000;background:transparent"},
		{"color:rgb(255 255 255)", "color:rgb(255 0 255)"},
		{"color:rgb(100%,100%,100%)", "color:rgb(100,100,100)"},
		{"color:rgba(0,0,0,0)", "color:rgba(0,0,0,.5)"},
		{"color:rgb(0 0 0 / 2%)", "color:rgb(0 0 0 / 20%)"},
		{"color:hsl(0 0% 100%)", "color:hsl(0 100% 50%)"},
		{"color:hsl(120deg,100%,50%);background:#0f0", "color:hsl(240,100%,50%);background:#0f0"},
	}
	for _, tt := range tests {
		t.Run(tt.hiding, func(t *testing.T) {
			for style, want := range map[string]bool{tt.hiding: true, tt.innocent: false} {
				if got := isHidden(t, `<p style="`+style+`">WORD</p>`); got != want {
					t.Errorf("%q hides = %v, want %v", style, got, want)
				}
			}
		})
	}
}

func TestStyleSheetsAndAttributes(t *testing.T) {
	tests := []struct {
		name, page string
		want       bool
	}{
		{"class", `<style>.a, p.bB { display: none }</style><p class="c bB">WORD`, true},
		{"id", `<style>#a{opacity:0}</style><p id=a>WORD`, true},
		{"rule after the element", `<p class=a>WORD</p><STYLE>.a{display:none}</STYLE>`, true},
		{"comments", `<style>.a /* b */ {/* } */display:none}</style><p class=a>WORD`, true},
		{"another class", `<style>.a{display:none}</style><p class=ab id=a>WORD`, false},
		{"child of the class", `<style>.a p{display:none}</style><div class=a>WORD`, false},
		{"white font", `<font color=White>WORD`, true},
		{"red font", `<font color=red>WORD`, false},
		{"transparent drawing", `<svg><text opacity=0>WORD`, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := isHidden(t, tt.page); got != tt.want {
				t.Errorf("%q hides = %v, want %v", tt.page, got, tt.want)
			}
		})
	}
}
