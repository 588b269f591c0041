# shellcheck shell=bash
# Running the steps of a long script, some of them side by side.

background=()

# step COMMAND...: also says how long it took, and how much CPU it used with its servers.
step() {
  local status=0 TIMEFORMAT="Took %0R s (%0U s user, %0S s system): ${*//%/%%}"
  time "$@" || status=$?
  ((status == 0)) || printf 'Failed: %s\n' "$*"
  return "$status"
}

# beside COMMAND...: a step that the script does not wait for. Its output is shown only if it fails, so that the end of
# a log always shows a failure.
beside() {
  (
    output=$(mktemp)
    trap 'rm "$output"' EXIT
    step "$@" &>"$output" || { cat "$output" && exit 1; }
    tail -n 1 "$output"
  ) &
  background+=("$!")
}

# Fails if any command given to `beside` did.
await_all() {
  local job status=0
  for job in "${background[@]}"; do
    wait "$job" || status=$?
  done
  background=()
  return "$status"
}

trap wait EXIT
