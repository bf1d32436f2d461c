# shellcheck shell=bash
# Finds, installs and starts Ollama, and imports a model into it.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

ollama_package='ollama=0.24.0=cpu*'
micromamba_releases=${SIGNOFF_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}
PATH=$PATH:/Applications/Ollama.app/Contents/Resources:$tools/ollama/bin:$tools/bin

"${as_release[@]}" go build -o "$tools/bin/probe" ./scripts/probe

# chat_models lists them, and fails when no Ollama answers at OLLAMA_HOST.
chat_models() { "$tools/bin/probe" models; }

fetch_micromamba() {
  local platform
  case "$(uname -s) $(uname -m)" in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=osx-64 ;;
    "Darwin arm64") platform=osx-arm64 ;;
    *) return 1 ;;
  esac
  curl -fsSL --connect-timeout 20 -o "$tools/micromamba.part" "$micromamba_releases/micromamba-$platform" &&
    chmod +x "$tools/micromamba.part" && mv "$tools/micromamba.part" "$tools/bin/micromamba"
}

install_ollama() {
  have ollama && return
  say "Installing Ollama from conda-forge into .tools/ollama."
  # An interrupted installation leaves a folder that micromamba refuses.
  rm -rf "$tools/ollama"
  { have micromamba || fetch_micromamba; } &&
    supervise micromamba create -q -y -r "$cache/mamba" -p "$tools/ollama" --override-channels -c conda-forge "$ollama_package" &&
    return
  die "Could not install Ollama. Get it from https://ollama.com/download, or set OLLAMA_HOST to a running one, and run this again."
}

# start_ollama serves at OLLAMA_HOST until the script ends, logging to $1.
start_ollama() {
  install_ollama
  say "Starting Ollama; its log is $1."
  spawn ollama serve >"$1" 2>&1
  local pid=$! deadline=$((SECONDS + 60))
  until chat_models >/dev/null 2>&1; do
    if ! kill -0 "$pid" 2>/dev/null || [ "$SECONDS" -gt "$deadline" ]; then
      tail -n 5 "$1" >&2
      die "Ollama did not start. Check OLLAMA_HOST (${OLLAMA_HOST:-not set}) and the log, which ends as above."
    fi
    sleep 0.2
  done
}

smollm2_name() { printf 'smollm2:%s\n' "$1" | tr '[:upper:]' '[:lower:]'; }

# import_smollm2 imports the given size of SmolLM2 from Hugging Face.
import_smollm2() {
  local repo=HuggingFaceTB/SmolLM2-$1-Instruct file progress
  say "Importing $repo from Hugging Face."
  scratch=$(mktemp -d "$cache/import.XXXXXX")
  mkdir "$scratch/weights"
  for file in config.json special_tokens_map.json tokenizer.json tokenizer_config.json model.safetensors; do
    progress=-sS
    [ "$file" = model.safetensors ] && [ -t 2 ] && progress=--progress-bar
    supervise curl -fL "$progress" --retry 3 --connect-timeout 20 -o "$scratch/weights/$file" \
      "${HF_ENDPOINT:-https://huggingface.co}/$repo/resolve/main/$file" || return
  done
  printf 'FROM ./weights\nTEMPLATE """%s\n"""\nPARAMETER stop <|im_end|>\n' "$(cat scripts/smollm2.tmpl)" >"$scratch/Modelfile"
  say "Converting it to 8-bit weights, which can take a minute."
  if ! supervise ollama create "$(smollm2_name "$1")" -q q8_0 -f "$scratch/Modelfile" >"$scratch/log" 2>&1; then
    tail -n 1 "$scratch/log" >&2
    return 1
  fi
  rm -rf "$scratch"
}

# install_llama_server provides llama.cpp's server, for the tests of OpenAI-compatible servers.
install_llama_server() {
  export PATH=$PATH:$cache/llama.cpp/bin
  have llama-server && return
  say "Installing llama.cpp from conda-forge."
  rm -rf "$cache/llama.cpp"
  { have micromamba || fetch_micromamba; } &&
    supervise micromamba create -q -y -r "$cache/mamba" -p "$cache/llama.cpp" --override-channels -c conda-forge 'llama.cpp=9222=cpu*' &&
    return
  die "Could not install llama.cpp. Put its llama-server on the PATH, and run this again."
}
