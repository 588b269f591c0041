# shellcheck shell=bash
# Each need_* function installs what is missing on Debian and Ubuntu, and names it elsewhere.

readonly OLDEST_REDIS=7.0.1
readonly OLDEST_POSTGRES=14
readonly OLDEST_NODE=20.19.0
readonly TOOLS=$PWD/target/tools

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

# at_least VERSION OLDEST
at_least() {
  [[ -n $1 ]] && printf '%s\n' "$2" "$1" | sort -V -C
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "there is no sudo; run this as root, then try again: $*"
  fi
}

# use_apt WHAT: readies apt or, on a system without it, says what to install and stops.
use_apt() {
  have apt-get || die "install $1, then try again"
  [[ -n ${apt_is_current:-} ]] || as_root apt-get update -qq
  apt_is_current=1
}

apt_install() {
  printf 'Installing %s\n' "$*" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# apt_version PACKAGE: the version that apt would install, without its epoch; nothing if none.
apt_version() {
  LC_ALL=C apt-cache policy "$1" | sed -nE 's/^ *Candidate: ([0-9]+:)?([0-9][0-9.]*).*/\2/p'
}

# need_command COMMAND PACKAGE
need_command() {
  have "$1" && return
  use_apt "$1"
  apt_install "$2"
}

need_rust() {
  have cargo || die "install Rust with rustup, then try again"
  have cc && return
  use_apt "a C compiler (macOS: xcode-select --install; Fedora: dnf install gcc)"
  apt_install build-essential
}

# In the order in which lobbyd looks for them.
have_redis() {
  local server
  server=$(command -v valkey-server || command -v redis-server) || return
  at_least "$("$server" --version | sed -nE 's/.* v=([0-9.]+).*/\1/p')" "$OLDEST_REDIS"
}

need_redis() {
  have_redis && return
  local package wanted="Valkey, or Redis $OLDEST_REDIS or newer"
  use_apt "$wanted (macOS: brew install valkey; Fedora: dnf install valkey)"
  for package in valkey-server redis-server; do
    # A server that is installed already may hold somebody's data: leave it as it is.
    have "$package" && continue
    at_least "$(apt_version "$package")" "$OLDEST_REDIS" || continue
    apt_install "$package"
    disable_service "$package"
    have_redis && return
  done
  die "put $wanted on PATH, then try again (Debian 12 and Ubuntu 24.04 are the first to package one)"
}

# In the places where the tests look for it. Debian keeps it off the PATH.
have_postgres() {
  local initdb
  initdb=$(command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
  [[ -x $initdb ]] && at_least "$("$initdb" --version | sed -nE 's/^[^0-9]*([0-9]+).*/\1/p')" "$OLDEST_POSTGRES"
}

need_postgres() {
  need_command pgrep procps
  have_postgres && return
  local wanted="PostgreSQL $OLDEST_POSTGRES or newer, with its initdb on PATH"
  # A server that is installed already may hold somebody's data: leave it as it is.
  have pg_ctlcluster && die "install $wanted, then try again"
  use_apt "$wanted (macOS: brew install postgresql; Fedora: dnf install postgresql-server)"
  apt_install postgresql
  disable_service postgresql
  have_postgres || die "install $wanted, then try again"
}

# The package starts a system-wide server, and lobbyd and its tests start their own.
disable_service() {
  if [[ -d /run/systemd/system ]]; then
    as_root systemctl disable --now --quiet "$1"
  elif [[ -x /etc/init.d/$1 ]]; then
    as_root update-rc.d "$1" disable
    as_root invoke-rc.d --quiet "$1" stop
  fi
}

have_node() {
  have node && have npm && at_least "$(node --print process.versions.node)" "$OLDEST_NODE"
}

install_node() {
  local wanted="Node.js $OLDEST_NODE or newer, with npm"
  if ! have micromamba; then
    use_apt "$wanted (macOS: brew install node; Fedora: dnf install nodejs npm)"
    # Debian 12 and Ubuntu 24.04 package Node.js 18.
    at_least "$(apt_version nodejs)" "$OLDEST_NODE" && apt_install nodejs npm ca-certificates
  else
    # The release that bench/run keeps in the same place.
    micromamba create --yes --quiet --prefix "$TOOLS/node" --channel conda-forge nodejs=24
  fi
  hash -r
  have_node || die "install $wanted, or micromamba to fetch it, then try again"
}

need_node() {
  have_node || PATH=$TOOLS/node/bin:$PATH
  have_node || install_node
  # npm writes this file last, so it dates the last complete install.
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

# Call need_node first.
need_chromium() {
  node tests/browser/support/has-chromium.js && return
  [[ -z ${CHROMIUM:-} ]] || die "CHROMIUM is set to $CHROMIUM, which is not a file"
  use_apt "Chromium (npx playwright install chromium, or set CHROMIUM to a browser's path)"
  if [[ -n $(apt_version chromium-headless-shell) ]]; then
    apt_install chromium-headless-shell
  elif [[ -n $(apt_version chromium) ]]; then
    apt_install chromium
  else
    # Ubuntu has Chromium only as a snap, which runs in no container and has a /tmp of its own.
    npx playwright install --with-deps --no-shell chromium
  fi
}

# Tests start their own, as with Redis.
need_balancers() {
  local package
  for package in haproxy nginx; do
    PATH=$PATH:/usr/sbin have "$package" && continue
    use_apt "$package"
    apt_install "$package"
    disable_service "$package"
  done
  need_command openssl openssl
}

# use_tool COMMAND: whether it is installed, or was fetched to $TOOLS/COMMAND before.
use_tool() {
  PATH=$PATH:$TOOLS/$1/bin
  have "$1"
}

# need_conda_tool COMMAND: for those that Debian and Ubuntu package too old or not at all.
need_conda_tool() {
  use_tool "$1" && return
  have micromamba || die "install $1, or micromamba to fetch it, then try again"
  micromamba create --yes --quiet --prefix "$TOOLS/$1" --channel conda-forge "$1"
}

need_lua_language_server() {
  need_conda_tool lua-language-server
}

# Unpacked, not installed: until Debian 13 it comes with a Prometheus server that starts itself.
need_promtool() {
  use_tool promtool && return
  use_apt "promtool (macOS: brew install prometheus)"
  local package=promtool
  [[ -n $(apt_version promtool) ]] || package=prometheus
  mkdir -p "$TOOLS/promtool"
  (
    cd "$TOOLS/promtool" &&
      apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" &&
      dpkg-deb --fsys-tarfile ./*.deb | tar -x --strip-components=2 ./usr/bin/promtool &&
      rm ./*.deb
  )
}

# make_python_environment NAME REQUIREMENT...
make_python_environment() {
  python3 -c 'import ensurepip' 2>/dev/null || { use_apt "Python 3" && apt_install python3-venv; }
  python3 -m venv "$TOOLS/$1"
  "$TOOLS/$1/bin/pip" install --quiet --no-compile "${@:2}"
}

# need_python_tool COMMAND [REQUIREMENT]: in an environment of its own. The package is COMMAND unless given.
need_python_tool() {
  use_tool "$1" || make_python_environment "$1" "${2:-$1}"
}

# The benchmark's Python and JavaScript packages, with their linters.
need_bench_harness() {
  [[ -x $TOOLS/bench/bin/mypy ]] || make_python_environment bench --requirement bench/requirements.txt
}

need_bench_packages() {
  need_bench_harness
  need_node
  [[ bench/peers/node_modules/.package-lock.json -nt bench/peers/package-lock.json ]] ||
    npm ci --prefix bench/peers --no-audit --no-fund
}

# The Autobahn suite runs on Python 2 alone.
need_wstest() {
  local home=$TOOLS/wstest
  use_tool wstest && return
  have micromamba || die "install Autobahn's wstest, or micromamba to fetch it, then try again"
  micromamba create --yes --quiet --prefix "$home" --channel conda-forge python=2.7 pip
  # Later releases of these two have dropped Python 2.
  "$home/bin/pip" install --quiet incremental==16.10.1 wsaccel==0.6.2
  "$home/bin/pip" install --quiet autobahntestsuite==25.10.1
}

need_dotnet() {
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
  have dotnet && return
  export DOTNET_ROOT=$TOOLS/dotnet/lib/dotnet
  PATH=$PATH:$DOTNET_ROOT
  have dotnet && return
  have micromamba || die "install the .NET 8 SDK, or micromamba to fetch it, then try again"
  micromamba create --yes --quiet --prefix "$TOOLS/dotnet" --channel conda-forge dotnet-sdk=8
}

need_godot() {
  use_tool godot && return
  use_apt "Godot 4, as godot"
  tests/clients/godot/fetch-godot "$TOOLS/godot"
}

# prepare_tests COMMAND...: builds the tests while it installs what they need, and exports the programs' paths.
# Running those without cargo lets clippy hold cargo's lock meanwhile.
# COMMAND runs when all is installed, while the build may still be going on.
prepare_tests() {
  [[ -z ${UNIT_TESTS:-} ]] || return 0
  need_rust
  local build=(env "RUSTC_WORKSPACE_WRAPPER=$PWD/scripts/lib/optimize-server" cargo test --locked --no-run)
  "${build[@]}" &
  local building=$! report
  need_redis
  need_postgres
  need_balancers
  need_node
  need_chromium
  need_dotnet
  need_godot
  need_schemathesis
  "$@"
  wait "$building"
  report=$("${build[@]}" --quiet --message-format json)
  SERVER_BINARY=$(executable bin lobbyd false <<<"$report")
  UNIT_TESTS=$(executable lib lobbyd true <<<"$report")
  INTEGRATION_TESTS=$(executable test integration true <<<"$report")
  FAULT_TESTS=$(executable test faults true <<<"$report")
  LAYER_TESTS=$(executable test layers true <<<"$report")
  export SERVER_BINARY UNIT_TESTS LAYER_TESTS INTEGRATION_TESTS FAULT_TESTS
}

# executable KIND NAME IS_TEST: its path, from cargo's report on standard input.
executable() {
  node --print '
    const builds = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line));
    const wanted = process.argv.slice(1).join();
    builds.find(({ target, profile }) => profile && [target.kind, target.name, profile.test].join() === wanted).executable' "$@"
}

need_schemathesis() {
  need_python_tool schemathesis schemathesis==4.32.5
}
