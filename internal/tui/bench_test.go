package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// longDiff has one file of 20,000 changed lines.
func longDiff(b *testing.B) *workbenchtest.Bench {
	b.Helper()
	var before, after strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&before, "\tsum += price(%q, %d) // old\n", "item", i)
		fmt.Fprintf(&after, "\tsum += cost(%q, %d) // new\n", "item", i)
	}
	return workbenchtest.Start(b, workbenchtest.Setup{Proposal: forgetest.Proposal{
		Title: "Rename", Base: map[string]string{"long.go": before.String()}, Head: map[string]string{"long.go": after.String()},
	}})
}

// BenchmarkOpen goes from a new workbench, whose cache has the commits, to the first frame of the diff.
func BenchmarkOpen(b *testing.B) {
	bench := longDiff(b)
	drive(b, bench, bench.ID)
	for b.Loop() {
		bench.Restart()
		d := drive(b, bench, bench.ID)
		d.press("2")
		d.sees("+10000 -10000")
	}
}

// BenchmarkFrame is a key and the frame that follows it, at 160 by 45.
func BenchmarkFrame(b *testing.B) {
	bench := longDiff(b)
	for name, keys := range map[string]string{"unified": "2", "split": "2 s"} {
		b.Run(name, func(b *testing.B) {
			d := drive(b, bench, bench.ID)
			d.resize(160, 45)
			d.press(keys)
			down := pressOf("j")
			for b.Loop() {
				d.Update(down)
				d.View()
			}
		})
	}
}
