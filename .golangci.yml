version: "2"
run:
  build-tags: [jdk, browser, s3, kubernetes, releases, monitoring]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    # Data flows one way: bytes → parse → graph → report → an output.
    depguard:
      rules:
        graph:
          files: ["**/graph/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        identity:
          files: ["**/identity/*.go", "!$test"]
          deny:
            - { pkg: taskdump/parse, desc: both halves depend on identity }
            - { pkg: taskdump/report, desc: both halves depend on identity }
            - { pkg: taskdump/internal, desc: the library does not depend on the program }
        parse:
          files: ["**/parse/**", "!$test"]
          deny:
            - { pkg: taskdump/report, desc: no parser judges }
            - { pkg: taskdump/internal, desc: the library does not depend on the program }
        report:
          files: ["**/report/**", "!$test"]
          deny:
            - { pkg: taskdump/parse, desc: the two halves meet only at graph }
            - { pkg: taskdump/internal, desc: the library does not depend on the program }
        rules:
          files: ["**/report/rules/**", "**/report/catalog/**", "**/report/internal/**", "!$test"]
          deny:
            - { pkg: taskdump/report/render, desc: rules do not know how they are shown }
            - { pkg: os, desc: rules do no I/O }
            - { pkg: net, desc: rules do no I/O }
    misspell:
      locale: ""
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: superfluous-else
        - name: indent-error-flow
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
