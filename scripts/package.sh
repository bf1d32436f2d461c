#!/usr/bin/env bash
# Usage: package.sh install PREFIX, or package.sh dist FOLDER OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
version=${version#v}

build() { CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$1" ./cmd/web; }

install_under() {
  local root=${DESTDIR:-}$1
  mkdir -p "$root/bin" "$root/lib/systemd/system" "$root/share/bash-completion/completions"
  build "$root/bin/signoff"
  sed "s|/usr/local/bin|$1/bin|" scripts/signoff.service >"$root/lib/systemd/system/signoff.service"
  echo 'complete -o default -C signoff signoff' >"$root/share/bash-completion/completions/signoff"
  echo "Installed $root/bin/signoff."
}

archive() {
  local name=signoff_${version}_${2%/*}_${2#*/} stage
  stage=$(mktemp -d)
  GOOS=${2%/*} GOARCH=${2#*/} build "$stage/signoff"
  cp -R README.md CHANGELOG.md LICENSE docs scripts/signoff.service "$stage"
  (cd "$stage" && tar -czf - -- *) >"$1/$name.tar.gz"
  rm -r "$stage"
  archives+=("$name.tar.gz")
}

if [ "$1" = install ]; then
  # Some shells leave the ~ of PREFIX=~/.local as it is, and the unit needs a full path.
  prefix=${2/#\~/$HOME}
  [[ $prefix = /* ]] || prefix=$PWD/$prefix
  install_under "$prefix"
  exit
fi
mkdir -p "$2"
archives=()
for platform in "${@:3}"; do archive "$2" "$platform"; done
cd "$2"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi | tee checksums.txt
