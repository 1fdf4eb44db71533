//go:build e2e && linux

// Package browser drives Chromium as a person would, inside the rig's network namespace.
//
// Start with [New] and [Browser.Open]. Every step waits for what it needs, and ends the test if that does not come.
// When the test ends, [Browser.CheckInert] runs by itself.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience ends a step that is stuck. It is far above any honest one.
const patience = 40 * time.Second

// Keys for [Browser.Press] that are no letters.
const (
	Enter  = kb.Enter
	Escape = kb.Escape
	Tab    = kb.Tab
)

// A Browser is one person's Chromium, with a profile of its own and one tab.
type Browser struct {
	t   *testing.T
	tab context.Context
	watch
}

// New starts Chromium in a light, wide window. It stops when the test ends.
func New(t *testing.T) *Browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v\nhint: install chromium", err)
	}
	// The default options switch off background networking.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+t.TempDir(), "PATH=/usr/bin:/bin"))
	b := &Browser{t: t}
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(b.notice))
	t.Cleanup(closeTab)
	b.tab = tab
	if err := chromedp.Do(tab, b.startWatching(), View{}.emulate()); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	t.Cleanup(b.CheckInert)
	return b
}

func run[T any](b *Browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func must[T any](b *Browser, step string, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := run(b, action)
	if err != nil {
		text, _ := run(b, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`)) // only to explain the failure
		b.t.Fatalf("%s: %v\nthe page is %s", step, err, text)
	}
	return result
}

// Open goes to an address as if it had been typed, and returns the status of the page. Requests to its origin are expected from then on.
func (b *Browser) Open(address string) int {
	b.t.Helper()
	b.Allow(address)
	return int(must(b, "open "+address, chromedp.NavigateResponse(address)).Status)
}

// Address returns what the address bar shows.
func (b *Browser) Address() string {
	b.t.Helper()
	return must(b, "read the address", chromedp.Location())
}

// Eval returns the value of a JavaScript expression, once any promise has settled.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return must(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Wait waits until a JavaScript expression is true, on this page or one that follows, and htmx is at rest.
func (b *Browser) Wait(expression string) {
	b.t.Helper()
	ready := chromedp.Evaluate[bool](`document.readyState === "complete" && !document.querySelector(".htmx-swapping, .htmx-settling, .htmx-added") && Boolean(` + expression + `)`)
	must(b, "wait for "+expression, chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			// It fails while one page gives way to the next.
			if isTrue, err := ready(ctx, tab); err == nil && isTrue {
				return nil
			}
		}
		return ctx.Err()
	}))
}

// WaitText waits until the page shows a text.
func (b *Browser) WaitText(text string) {
	b.t.Helper()
	b.Wait("document.body.innerText.includes(" + quote(text) + ")")
}

// WaitFor waits until an element that a CSS selector matches is shown.
func (b *Browser) WaitFor(selector string) {
	b.t.Helper()
	b.Wait(shown(selector))
}

// Text returns what the first shown match of a selector reads.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	b.WaitFor(selector)
	return Eval[string](b, shown(selector)+".innerText")
}

// Click clicks the first shown match of a selector with the mouse.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.click(shown(selector))
}

// ClickText clicks the first link, button, label or summary whose text starts so.
func (b *Browser) ClickText(text string) {
	b.t.Helper()
	b.click(allShown("a, button, label, summary") + ".find((e) => e.innerText.trim().startsWith(" + quote(text) + "))")
}

func (b *Browser) click(element string) {
	b.t.Helper()
	b.Wait(element)
	at := Eval[[2]float64](b, `((e) => { e.scrollIntoView({block: "center"}); const r = e.getClientRects()[0]; return [r.x + r.width/2, r.y + r.height/2] })(`+element+`)`)
	must(b, "click "+element, chromedp.MouseClickXY(at[0], at[1]))
}

// Fill replaces what a field holds, as a paste would, or chooses the option of a select that has this value.
func (b *Browser) Fill(selector, value string) {
	b.t.Helper()
	b.WaitFor(selector)
	Eval[bool](b, `((e) => { e.focus(); e.value = `+quote(value)+`; return ["input", "change"].every((type) => e.dispatchEvent(new Event(type, {bubbles: true}))) })(`+shown(selector)+`)`)
}

// Press types each of these keys.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		// As on a keyboard, the character goes with the press, so that a page can prevent it.
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			must(b, fmt.Sprintf("press %q", key), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
				_, err := chromedp.Call(ctx, input.DispatchKeyEvent, *event)
				return err
			}))
		}
	}
}

// Submit presses Ctrl+Enter.
func (b *Browser) Submit() {
	b.t.Helper()
	must(b, "press Ctrl+Enter", chromedp.KeyEvent(Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
}

func allShown(selector string) string {
	return "[...document.querySelectorAll(" + quote(selector) + ")].filter((e) => e.checkVisibility())"
}

func shown(selector string) string { return allShown(selector) + "[0]" }

// quote writes a JavaScript string.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			fmt.Fprintf(&quoted, `\u{%x}`, r)
		} else {
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
