# Builds the packages for every system. For a tag, it attaches them to a draft release. It publishes to
# no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      # A smaller program that starts sooner. It takes twice as long to build, so `cargo install` does without.
      CARGO_PROFILE_RELEASE_LTO: fat
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: 1
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95.0 --profile minimal --target "$TARGET"
      - run: rustup default 1.95.0
      - run: python .ci/package "$TARGET"
      - name: Run what was built
        run: |
          version=$("target/$TARGET/release/ah" --version)
          [[ $GITHUB_REF_TYPE != tag || $version == "ah ${GITHUB_REF_NAME#v}" ]]
      - name: Install each package, and verify a project with it
        if: ${{ runner.os != 'Windows' && !endsWith(matrix.target, 'musl') }}
        run: AH_DIST=$PWD/target/dist .ci/install archive wheel npm
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          # The npm package ah-verify and SHA256SUMS are written again, for all systems together.
          path: |
            target/dist/ah*
            !target/dist/ah-verify-[0-9]*

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: "*64-*"
          merge-multiple: true
          path: target/dist
      - run: .ci/package --join
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist
      - if: ${{ github.ref_type == 'tag' }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" target/dist/* --draft --verify-tag \
            --notes "SHA-256 of SHA256SUMS: $(sha256sum < target/dist/SHA256SUMS | cut -d ' ' -f 1)"
