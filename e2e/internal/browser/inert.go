//go:build e2e && linux

package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Hostile is text that a [Browser] notices if it becomes anything but text. Pages that show it contain "planted()".
const Hostile = `"'></textarea></title></pre><script>planted()</script><img data-planted src="http://planted.example/a.png" onerror="planted()">` +
	`<b data-planted hx-get="/planted" hx-trigger="load">b</b> [link](javascript:planted()) ![image](http://planted.example/b.png)`

// spy reports, on every page, what the policy has stopped and markup that a test has planted.
const spy = `addEventListener("securitypolicyviolation", (e) => planted("the policy stopped " + e.violatedDirective + " " + e.blockedURI));
{
	const report = planted;
	globalThis.planted = (what) => report(what ?? "a planted script ran");
	new MutationObserver(() => {
		const element = document.querySelector('[data-planted], [href^="javascript:" i], [onerror*="planted"]');
		if (element) report("outside text became markup: " + element.outerHTML);
	}).observe(document, {childList: true, subtree: true});
}`

// A watch gathers what should never happen.
type watch struct {
	mu       sync.Mutex
	origins  []string
	problems []string
}

func (*watch) startWatching() chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, unbound := chromedp.Call(ctx, runtime.AddBinding, runtime.AddBindingParams{Name: "planted"})
		_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: spy})
		return errors.Join(unbound, err)
	})
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return parsed.Scheme + "://" + parsed.Host
}

// Allow expects requests to the origin of an address, such as that of a forge where people sign in.
func (w *watch) Allow(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.origins = append(w.origins, originOf(address))
}

func (b *Browser) notice(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	report := func(format string, args ...any) { b.problems = append(b.problems, fmt.Sprintf(format, args...)) }
	switch e := event.(type) {
	case *runtime.EventBindingCalled:
		report("%s", e.Payload)
	case *network.EventRequestWillBeSent:
		// A data address goes nowhere.
		if origin := originOf(e.Request.URL); origin != "data://" && !slices.Contains(b.origins, origin) {
			report("a request left for %s", e.Request.URL)
		}
	case *page.EventJavascriptDialogOpening:
		report("a dialog opened: %s", e.Message)
		go chromedp.Call(b.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) //nolint:errcheck // the test has failed already
	case *runtime.EventExceptionThrown:
		report("a script failed: %v", &chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails})
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			report("a script logged an error: %s%s", e.Args[0].Value, e.Args[0].Description)
		}
	case *log.EventEntryAdded:
		// Chromium logs each refusal too, and tests ask for those.
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			report("Chromium logged an error: %s", e.Entry.Text)
		}
	}
}

// Problems returns, and forgets, what [Browser.CheckInert] would fail for. Call it to leave out what another site's pages did.
func (b *Browser) Problems() []string {
	_, _ = run(b, chromedp.Evaluate[bool]("true")) // whatever its answer, earlier events come before it
	b.mu.Lock()
	defer b.mu.Unlock()
	problems := slices.Compact(b.problems)
	b.problems = nil
	return problems
}

// CheckInert fails the test if [Hostile] text has become markup or run, a request has left the origins that were opened,
// a dialog has opened, the content security policy has stopped something, or an error was logged.
func (b *Browser) CheckInert() {
	b.t.Helper()
	for _, problem := range b.Problems() {
		b.t.Error(problem)
	}
}
