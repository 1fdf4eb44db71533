// Package reviewingtest has the large diff that the handlers and the browser are both measured on.
package reviewingtest

import (
	"fmt"
	"strings"

	"github.com/airlock/airlock/internal/forge/forgetest"
	"github.com/airlock/airlock/internal/workbench/workbenchtest"
)

// Large has a diff of about so many lines, in which every third line of the files is changed.
func Large(files, lines int) workbenchtest.Setup {
	proposal := forgetest.Proposal{Title: "Large", Base: map[string]string{}, Head: map[string]string{}}
	for file := range files {
		var before, after strings.Builder
		for line := range lines * 3 / 4 / files {
			const format = "\ttotal%d += price(items[%d], %q) // in cents\n"
			fmt.Fprintf(&before, format, file, line, "net")
			fmt.Fprintf(&after, format, file, line, [...]string{"net", "gross", "net"}[line%3])
		}
		path := fmt.Sprintf("part%d/file%d.go", file/20, file)
		proposal.Base[path], proposal.Head[path] = before.String(), after.String()
	}
	return workbenchtest.Setup{Proposal: proposal}
}
