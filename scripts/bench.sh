#!/usr/bin/env bash
# Installs what the benchmarks need, and runs a command.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

install_node_modules
# As a release is built.
export CGO_ENABLED=0
supervise "$@"
