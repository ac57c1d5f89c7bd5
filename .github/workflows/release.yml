# A tag such as v0.2.0 makes the tarball and the wheels, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl gh git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: git config --global --add safe.directory "$PWD" && ./bootstrap release
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes build/release/*
        env:
          GH_TOKEN: ${{ github.token }}
