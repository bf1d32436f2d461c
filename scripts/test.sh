#!/usr/bin/env bash
# Usage: test.sh [GO TEST ARGUMENT...]. Runs tests with a browser and a private Ollama.
set -euo pipefail
# shellcheck source=scripts/ollama.sh
. "$(dirname "$0")/ollama.sh"

size=360M

have chromium || have chromium-browser || have google-chrome || have google-chrome-stable ||
  [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ] || install_package chromium
install_node_modules
# Without apt-get, the one test that needs Alertmanager is skipped until you install it.
have prometheus-alertmanager || have alertmanager || ! have apt-get || install_package prometheus-alertmanager

address=$("$tools/bin/probe" free-address)
model=$(smollm2_name "$size")
# The tests inherit OLLAMA_HOST, so none can reach your own Ollama by default.
export OLLAMA_HOST=$address OLLAMA_MODELS=$cache/test-models OLLAMA_NO_CLOUD=1
start_ollama "$tools/ollama-test.log"
chat_models | grep -qxF "$model" || import_smollm2 "$size" ||
  die "Could not import the test model. Check that Hugging Face is reachable, or set HF_ENDPOINT to a mirror."

export SIGNOFF_TEST_OLLAMA=http://$address SIGNOFF_TEST_MODEL=$model
supervise go test -race "$@"
