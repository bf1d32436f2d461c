# shellcheck shell=bash
# Shared by the scripts. Written for Bash 3.2, which macOS ships.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=$PWD/.tools
# Large downloads and tool builds live here, so that a fresh clone finds them.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/signoff
mkdir -p "$tools/bin" "$cache"

say() { printf '%s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Whatever is built without the race detector is built as a release is, so that the dependencies are compiled once.
# shellcheck disable=SC2034 # the other scripts use it
as_release=(env CGO_ENABLED=0 "GOFLAGS=${GOFLAGS:-} -trimpath")

children=
scratch=

# spawn starts a command in a process group of its own, so that Ctrl-C reaches
# only this script, which then stops its children in order: the newest first.
spawn() {
  set -m
  "$@" </dev/null &
  set +m
  children="$! $children"
}

# supervise runs a command to its end. Unlike a plain call, it lets a signal
# interrupt the script at once.
supervise() {
  local status=0
  spawn "$@"
  wait "$!" || status=$?
  children=${children#* }
  return "$status"
}

clean_up() {
  trap '' INT TERM HUP
  for pid in $children; do
    kill -- "-$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  [ -z "$scratch" ] || rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# install_package installs a package with apt-get or Homebrew.
install_package() {
  say "Installing $1."
  if have apt-get; then
    local elevate=env
    [ "$(id -u)" = 0 ] || elevate=sudo
    "$elevate" apt-get update -qq &&
      "$elevate" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null && return
  elif have brew; then
    brew install "$1" && return
  fi
  die "Could not install $1. Install it with your package manager, and run this again."
}

install_node_modules() {
  have npm || die "This needs Node.js 20 or newer, with npm. Install it, and run this again."
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --ignore-scripts
}
