#!/usr/bin/env bash
# Usage: run.sh PROGRAM [FLAG...]. Runs Signoff with an Ollama and a model behind it.
set -euo pipefail
# shellcheck source=scripts/ollama.sh
. "$(dirname "$0")/ollama.sh"

default_model=${SIGNOFF_PULL:-llama3.1:8b}
fallback_size=${SIGNOFF_IMPORT:-1.7B}

chosen=${SIGNOFF_MODEL:-}
previous=
for arg in "$@"; do
  case "$previous $arg" in
    "--model "*) chosen=$arg ;;
    *" --model="*) chosen=${arg#--model=} ;;
  esac
  previous=$arg
done

provide_model() {
  install_ollama
  say "Ollama has no chat model. Pulling $default_model."
  supervise ollama pull "$default_model" && return
  say "Ollama could not pull $default_model, for the reason above. A smaller model will stand in."
  import_smollm2 "$fallback_size" ||
    say "The import failed too. Signoff starts without a model, and its first page helps to get one."
}

if [ -z "$chosen" ] || [ "${chosen%%:*}" = ollama ]; then
  chat_models >/dev/null 2>&1 || start_ollama "$tools/ollama.log"
  # Signoff's first page offers to pull a chosen model that is missing.
  [ -n "$chosen" ] || [ -n "$(chat_models)" ] || provide_model
fi
supervise "$@"
