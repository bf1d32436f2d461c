#!/usr/bin/env bash
# Installs the benchmark's peers in .tools/peers, and copies their programs beside them.
# With --types it leaves out SQLite's native module, which may have to be compiled and which type checks do not need.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

have npm || die "This needs Node.js 20 or newer, with npm. Install it, and run this again."
have python3 || die "This needs Python 3.11 or newer. Install it, and run this again."
mkdir -p "$tools/peers"
cp bench/peers/*.* "$tools/peers"
cd "$tools/peers"

if ! cmp -s package-lock.json node_modules/installed; then
  say "Installing the JavaScript peer."
  npm ci --no-audit --no-fund --ignore-scripts >&2
  cp package-lock.json node_modules/installed
fi
if ! cmp -s requirements.txt venv/installed; then
  say "Installing the Python peers."
  python3 -m venv --clear venv
  venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
  cp requirements.txt venv/installed
fi
if [ "${1:-}" != --types ] && [ ! -f node_modules/better-sqlite3/build/Release/better_sqlite3.node ]; then
  say "Building better-sqlite3."
  (cd node_modules/better-sqlite3 && npm run install >&2)
fi
