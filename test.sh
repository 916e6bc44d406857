#!/usr/bin/env bash
# Runs the tests; with --all, the longest ones too.
# The browser tests need Chromium; REQUIRE_BROWSER=1 makes its absence a failure.
set -euo pipefail
cd "$(dirname "$0")"

case "$*" in
  '') profile=quick browser_tests=test:quick ;;
  --all) profile=default browser_tests=test ;;
  *)
    echo "usage: ./test.sh [--all]" >&2
    exit 2
    ;;
esac

if cargo nextest --version >/dev/null 2>&1; then
  cargo nextest run --locked --profile "$profile"
else
  cargo test --locked
fi

KANBAN_BIN=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/kanban
export KANBAN_BIN
cd ui
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --include=dev --no-audit --no-fund
npm run types -- --check

if [ -z "${CHROMIUM:-}$(type -P chromium-headless-shell chromium chromium-browser google-chrome)" ]; then
  echo "The browser tests did NOT run: no Chromium on PATH. Install it, or name it in CHROMIUM." >&2
  [ "${REQUIRE_BROWSER:-}" != 1 ]
  exit
fi

npm run "$browser_tests"
