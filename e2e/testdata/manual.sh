# shellcheck shell=bash
# Goes before the shell blocks of a page of the manual, and does what its reader would do by hand.
set -euo pipefail

# serving waits for a server's sign-in link, sees that it answers, and stops it.
serving() {
  coproc server { exec "$@"; }
  local pid=$! line=
  while [[ $line != *"/login"* ]]; do read -r line <&"${server[0]}"; done
  curl -fsS "$(cat "$SIGNOFF_DATA/address")/readyz"
  kill "$pid"
  wait "$pid" || [ $? = 143 ]
}

signoff() {
  case ${1:---} in
    --*) serving "$BINARY" "$@" ;;
    ask | run) env -u SIGNOFF_ADDR "$BINARY" "$@" --interactive <<<approve ;;
    *) "$BINARY" "$@" ;;
  esac
}

make() {
  case $1 in
    run) serving make -C "$CHECKOUT" "$@" ;;
    test) command make -C "$CHECKOUT" -n "$@" ;;
    *) command make -C "$CHECKOUT" "$@" ;;
  esac
}

# sudo runs nothing. Signoff only parses its arguments, and make only finds its target.
sudo() {
  [ "$1" != -u ] || shift 2
  case $1 in
    signoff) "$BINARY" "${@:2}" --help ;;
    make) command make -C "$CHECKOUT" -n "${@:2}" ;;
  esac
}
