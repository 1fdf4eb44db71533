//go:build e2e && linux

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/airlock/airlock/internal/web"
	"github.com/airlock/airlock/internal/web/reviewing"
	"github.com/airlock/airlock/internal/web/reviewing/reviewingtest"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// firstRows is the time from the start of the visit until the page is painted and all of it has been read.
const firstRows = `new Promise((done) => new PerformanceObserver((paints) => done(document.querySelector(".line") &&
	Math.max(paints.getEntries().at(-1).startTime, performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd))).observe({type: "paint", buffered: true}))`

// scrolling moves 100 pixels, which is 5 rows, in each of 300 frames. It counts those in which the window lacks some rows.
const scrolling = `(async () => {
	const frame = () => new Promise(requestAnimationFrame), result = {Frames: [], Blank: 0};
	for (let last = await frame(); result.Frames.length < 300; ) {
		scrollBy(0, 100);
		const now = await frame();
		result.Frames.push(now - last);
		result.Blank += document.elementFromPoint(innerWidth / 2, innerHeight - 5).matches(".chunk:empty, .far");
		last = now;
	}
	return result;
})()`

// BenchmarkReviewDiff opens and scrolls a 20,000-line diff that has been fetched.
func BenchmarkReviewDiff(b *testing.B) {
	for _, files := range []int{1, 300} {
		b.Run(fmt.Sprintf("%d files", files), func(b *testing.B) {
			bench, mux := workbenchtest.Start(b, reviewingtest.Large(files, 20_000)), http.NewServeMux()
			reviewing.Mount(mux, bench.Workbench)
			server := httptest.NewServer(web.Serve(mux))
			defer server.Close()
			allocator, stop := chromedp.NewExecAllocator(b.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
				chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.NoInheritEnv, chromedp.Env("HOME="+b.TempDir(), "PATH=/usr/bin:/bin"))...)
			defer stop()
			tab, closeTab := chromedp.NewContext(allocator)
			defer closeTab()
			must := func(err error) {
				b.Helper()
				if err != nil {
					b.Fatal(err)
				}
			}
			var opens, frames []float64
			blank := 0
			for b.Loop() {
				must(chromedp.Do(tab, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(server.URL+reviewing.PathOf(bench.ID))))
				must(chromedp.Do(tab, chromedp.Navigate(server.URL+web.Query("/review/change/files", "id", bench.ID))))
				open, err := chromedp.Run(tab, chromedp.Evaluate[float64](firstRows, chromedp.EvalAwaitPromise))
				must(err)
				scrolled, err := chromedp.Run(tab, chromedp.Evaluate[struct {
					Frames []float64
					Blank  int
				}](scrolling, chromedp.EvalAwaitPromise))
				must(err)
				opens, frames, blank = append(opens, open), append(frames, scrolled.Frames...), blank+scrolled.Blank
			}
			slices.Sort(opens)
			slices.Sort(frames)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(opens[len(opens)/2], "ms-to-rows")
			b.ReportMetric(frames[len(frames)/2], "ms-frame-p50")
			b.ReportMetric(frames[len(frames)*99/100], "ms-frame-p99")
			b.ReportMetric(100*float64(blank)/float64(len(frames)), "%-frames-blank")
		})
	}
}
