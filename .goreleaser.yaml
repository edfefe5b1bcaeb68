# goreleaser release --snapshot --clean builds the archives in dist/. See docs/install.md.
version: 2
project_name: taskdump

before:
  hooks:
    # The folder ignores itself, so that the tree stays clean.
    - sh -c 'mkdir -p completions && echo "*" > completions/.gitignore'
    - sh -c 'for pair in bash:taskdump.bash zsh:_taskdump fish:taskdump.fish powershell:taskdump.ps1; do CGO_ENABLED=0 go run -trimpath ./cmd/taskdump completion "${pair%:*}" > "completions/${pair#*:}" || exit; done'

builds:
  - main: ./cmd/taskdump
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - CHANGELOG*
      - docs
      - deploy/*.yaml
      - deploy/watch
      - completions/*taskdump*
      - src: fixtures/cases/jvm21-pinned-carriers/input/*
        dst: example
        strip_parent: true

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# The project is published nowhere: a release is the files in dist/.
release:
  disable: true
