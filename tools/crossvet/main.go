// Command crossvet runs the checks of go vet from source. For another platform that is several times as fast as go vet,
// which first compiles every dependency.
//
//	go build -o crossvet ./tools/crossvet && GOOS=windows ./crossvet ./...
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
