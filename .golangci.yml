version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # A failed write to the terminal has nowhere to be reported; buffered writers are checked when flushed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [noteable] # GitLab's own spelling
  exclusions:
    rules:
      - path: _test\.go
        text: ^stringsbuilder
      # Its loops are in hot paths, and most want the index.
      - text: ^slicesbackward
        linters: [modernize]
      # The option is newer than the linter.
      - text: unknown `embed` tag option
        linters: [staticcheck]
      # These files hold words of other languages, and misspellings on purpose.
      - path: screen/(rules_.*|words)\.go
        linters: [misspell]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/airlock/airlock]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
