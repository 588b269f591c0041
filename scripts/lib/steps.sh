# shellcheck shell=bash
# Running the steps of a long script, some of them side by side.

background=()

# step COMMAND...: also says how long it took.
step() {
  local start=$SECONDS
  "$@"
  printf 'Took %d s: %s\n' "$((SECONDS - start))" "$*"
}

# beside COMMAND...: goes on without it. Its output comes in one piece, when it ends.
beside() {
  (
    output=$(mktemp)
    trap 'cat "$output"; rm "$output"' EXIT
    "$@" &>"$output"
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
