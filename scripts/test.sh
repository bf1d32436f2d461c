#!/usr/bin/env bash
# Usage: test.sh [GO TEST ARGUMENT...]. Runs tests with a browser, a private Ollama and PostgreSQL.
set -euo pipefail
# shellcheck source=scripts/ollama.sh
. "$(dirname "$0")/ollama.sh"

size=360M

have chromium || have chromium-browser || have google-chrome || have google-chrome-stable ||
  [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ] || install_package chromium
install_node_modules
# Without apt-get, the one test that needs Alertmanager is skipped until you install it.
have prometheus-alertmanager || have alertmanager || ! have apt-get || install_package prometheus-alertmanager
have jq || install_package jq
install_llama_server
"${as_release[@]}" go build -o "$tools/bin/withpostgres" ./scripts/withpostgres
"$tools/bin/withpostgres" 2>/dev/null || install_package postgresql

address=$("$tools/bin/probe" free-address)
model=$(smollm2_name "$size")
# The tests inherit OLLAMA_HOST, so none can reach your own Ollama by default.
export OLLAMA_HOST=$address OLLAMA_MODELS=$cache/test-models OLLAMA_NO_CLOUD=1
start_ollama "$tools/ollama-test.log"
chat_models | grep -qxF "$model" || import_smollm2 "$size" ||
  die "Could not import the test model. Check that Hugging Face is reachable, or set HF_ENDPOINT to a mirror."

export SIGNOFF_TEST_OLLAMA=http://$address SIGNOFF_TEST_MODEL=$model
supervise go test -race -timeout 30m "$@"

# The packages whose tests open a store through storetest run again, with the same flags, on PostgreSQL.
flags=() packages=()
for argument in "$@"; do
  case $argument in
    . | ./* | signoff/*) packages+=("$argument") ;;
    *) flags+=("$argument") ;;
  esac
done
uses_store='{{range .XTestImports}}{{if eq . "signoff/store/storetest"}}{{$.ImportPath}}{{end}}{{end}}'
again=$(go list -f "$uses_store" ${packages[@]+"${packages[@]}"})
if [ -n "$again" ]; then
  say "Again on PostgreSQL:"
  # shellcheck disable=SC2086 # one word for each package
  supervise "${as_release[@]}" "$tools/bin/withpostgres" go test $again ${flags[@]+"${flags[@]}"}
fi
