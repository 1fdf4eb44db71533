//go:build e2e && linux

package browser

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/airlock/airlock/e2e/internal/rig"
)

// shotsVariable names the folder for [Browser.Shots].
const shotsVariable = "AIRLOCK_E2E_SHOTS"

// A View is a window's size and colour scheme. The zero value is wide and light.
type View struct{ Narrow, Dark bool }

func (v View) names() (size, scheme string) {
	return map[bool]string{false: "wide", true: "narrow"}[v.Narrow], map[bool]string{false: "light", true: "dark"}[v.Dark]
}

func (v View) emulate() chromedp.Action[chromedp.Void] {
	size := chromedp.EmulateViewport(1280, 800)
	if v.Narrow {
		size = chromedp.EmulateViewport(390, 844)
	}
	_, scheme := v.names()
	return chromedp.Steps(size, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	}))
}

// SetView changes the window.
func (b *Browser) SetView(v View) {
	b.t.Helper()
	must(b, "change the window", v.emulate())
}

// Screenshot saves the whole page as a PNG, and leaves the window in that view.
func (b *Browser) Screenshot(path string, v View) {
	b.t.Helper()
	b.SetView(v)
	rig.Must(b.t, os.MkdirAll(filepath.Dir(path), 0o750))
	rig.Must(b.t, os.WriteFile(path, must(b, "take a screenshot", chromedp.FullScreenshot(100)), 0o600))
}

// Shots checks that the page fits a phone and that its controls have labels. If AIRLOCK_E2E_SHOTS names a folder, it also
// saves NAME-wide-light.png and the three other views there.
func (b *Browser) Shots(name string) {
	b.t.Helper()
	b.SetView(View{Narrow: true})
	if excess := Eval[int](b, "document.documentElement.scrollWidth - innerWidth"); excess > 0 {
		b.t.Errorf("%s is %d pixels too wide for a phone", name, excess)
	}
	const unlabelled = `.filter((e) => !e.labels?.length && !e.ariaLabel && !e.ariaLabelledByElements?.length && !(e.matches("a, button") && e.textContent.trim())).map((e) => e.outerHTML)`
	for _, control := range Eval[[]string](b, allShown("input, select, textarea, button, a")+unlabelled) {
		b.t.Errorf("%s has a control without a label: %s", name, control)
	}
	if folder := os.Getenv(shotsVariable); folder != "" {
		for _, v := range []View{{true, true}, {true, false}, {false, true}, {}} {
			size, scheme := v.names()
			b.Screenshot(filepath.Join(folder, name+"-"+size+"-"+scheme+".png"), v)
		}
	}
	b.SetView(View{})
}
