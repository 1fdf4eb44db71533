# `goreleaser release --snapshot --clean` builds everything into dist/ and publishes nothing.
version: 2
project_name: airlock

before:
  hooks:
    - go run ./tools/packaging .cache/packaging

builds:
  - &program
    id: airlock
    main: ./cmd/airlock
    binary: airlock
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/airlock/airlock/internal/cli.releaseVersion=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: airlock-hook
    main: ./cmd/airlock-hook
    binary: airlock-hook

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"

# `airlock update` and install.sh rely on these names: see docs/update.md.
archives:
  - name_template: "airlock_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - NOTICE
      - README.md
      - { src: .cache/packaging/THIRD_PARTY_NOTICES, strip_parent: true }
      - { src: .cache/packaging/completions/*, dst: completions }
      - { src: .cache/packaging/man/*, dst: man }

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: install.sh

nfpms:
  - file_name_template: "airlock_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [deb, rpm]
    maintainer: The airlock authors
    description: Keep prompt injection away from coding agents and code review
    license: Apache-2.0
    section: devel
    recommends: [git, ca-certificates]
    suggests: [bubblewrap]
    contents:
      - { src: .cache/packaging/man/*, dst: /usr/share/man/man1/ }
      - { src: .cache/packaging/completions/airlock.bash, dst: /usr/share/bash-completion/completions/airlock }
      - { src: .cache/packaging/completions/airlock.fish, dst: /usr/share/fish/vendor_completions.d/airlock.fish }
      - { src: .cache/packaging/completions/_airlock, dst: /usr/share/zsh/vendor-completions/_airlock, packager: deb }
      - { src: .cache/packaging/completions/_airlock, dst: /usr/share/zsh/site-functions/_airlock, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/airlock/copyright }
      - { src: NOTICE, dst: /usr/share/doc/airlock/NOTICE }
      - { src: .cache/packaging/THIRD_PARTY_NOTICES, dst: /usr/share/doc/airlock/THIRD_PARTY_NOTICES }

changelog:
  disable: true

release:
  draft: true
  prerelease: auto
  extra_files:
    - glob: install.sh
