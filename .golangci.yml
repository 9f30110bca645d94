version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [errorlint, copyloopvar, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    nolintlint: {require-explanation: true, require-specific: true}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
