#!/usr/bin/env bash
# Runs every static check, changes no file, and fails if any check did.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

golangci_version=v2.16.0
python_tools=$tools/peers/venv/bin

failed=
check() {
  say "== $1"
  "${@:2}" || failed="$failed $1"
}

# templ rewrites files in place, so it works on a copy.
templates_are_current() {
  local templ file stale=0
  templ=$(go tool -n templ)
  scratch=$(mktemp -d)
  git ls-files -co --exclude-standard go.mod '*.templ' | while read -r file; do
    [ ! -f "$file" ] || { mkdir -p "$scratch/$(dirname "$file")" && cp "$file" "$scratch/$file"; }
  done
  (cd "$scratch" && "$templ" fmt -log-level error . && "$templ" generate -log-level error) || return
  while read -r file; do
    cmp -s "$scratch/$file" "$file" || { say "$file is out of date: run make generate."; stale=1; }
  done < <(cd "$scratch" && find . -type f)
  return "$stale"
}

golangci=$cache/golangci-lint-$golangci_version/golangci-lint
if [ ! -x "$golangci" ]; then
  say "Building golangci-lint $golangci_version."
  GOBIN=$(dirname "$golangci") go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$golangci_version"
fi
ln -sf "$golangci" "$tools/bin/golangci-lint"
have shellcheck || install_package shellcheck
install_node_modules
scripts/peers.sh --types

check golangci-lint "${as_release[@]}" "$golangci" run
check templ templates_are_current
check eslint node_modules/.bin/eslint --max-warnings 0 .
check tsc node_modules/.bin/tsc --checkJs --strict --noEmit
check peers-tsc node_modules/.bin/tsc --project "$tools/peers"
check ruff "$python_tools/ruff" check --no-cache --config bench/peers/ruff.toml bench/peers skills/builtin
check ruff-format "$python_tools/ruff" format --no-cache --check bench/peers
check ty "$python_tools/ty" check --python "$tools/peers/venv" --extra-search-path bench/peers bench/peers skills/builtin
check shellcheck shellcheck -x scripts/*.sh e2e/testdata/*.sh .ci/run
[ -z "$failed" ] || die "Failed:$failed"
