# Tests and packages kanban on each system. The packages are kept as artifacts, and go to no registry.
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
  release:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - name: Keep the line ends of the prompts, which the binary embeds
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the Rust that Cargo.toml names
        run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - name: Install the tools
        run: |
          cargo install --locked cargo-nextest
          pipx install maturin
          pipx install uv
      - name: Build the pages
        working-directory: ui
        run: npm ci --no-audit --no-fund && npm run build
      - name: Test
        run: cargo nextest run --locked --no-fail-fast
      - name: Build the packages
        run: packaging/build
      - name: Install and use them
        if: runner.os != 'Windows'
        run: packaging/try
      - name: Install and start them
        if: runner.os == 'Windows'
        run: |
          uvx --from target/packages/*.whl kanban --version
          npm install --global --offline ./target/packages/*.tgz
          kanban --version
      - uses: actions/upload-artifact@v4
        with:
          name: iii-kanban-${{ matrix.platform }}
          path: target/packages
          if-no-files-found: error
