version: "2"

run:
  build-tags: [duckdb]

linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - rowserrcheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    staticcheck:
      # The defaults, less the advice to drop an embedded field's name: diagnostic.Position.String() says more.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    gocognit:
      min-complexity: 30
    depguard:
      rules:
        schema-is-a-leaf:
          files: ["**/schema/*.go", "!$test"]
          deny:
            - {pkg: github.com/datus/datus, desc: schema imports no other package of the module}
        compiler:
          files: ["**/compiler/**"]
          deny:
            - {pkg: github.com/datus/datus/planner, desc: compiler and planner meet only in schema}
            - {pkg: github.com/datus/datus/cmd, desc: imports run from cmd downwards}
        planner:
          files: ["**/planner/**"]
          deny:
            - {pkg: github.com/datus/datus/compiler, desc: compiler and planner meet only in schema}
            - {pkg: github.com/datus/datus/cmd, desc: imports run from cmd downwards}
        cue:
          files: ["!**/compiler/config/**"]
          deny:
            - {pkg: cuelang.org/go, desc: only compiler/config speaks CUE}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/datus/datus]
