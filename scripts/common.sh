# shellcheck shell=bash
# Sourced by the scripts beside it: installing packages, building and timing.

set -euo pipefail

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the top of the running script.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$0"
}

# phase NAME COMMAND...: runs the command and says how long it took.
phase() {
  local name=$1 start=$SECONDS
  shift
  echo "== $name"
  "$@"
  echo "== $name: $((SECONDS - start)) s"
}

# is_present PROBE: a probe is a command's name, or a pattern below an installation prefix.
is_present() {
  local prefix prefixes pattern
  if [[ $1 != */* ]]; then
    command -v "$1" >/dev/null
    return
  fi
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${VULKAN_SDK:-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    [[ -n $prefix ]] || continue
    for pattern in "$1" "${1/#lib/lib64}" "${1/#lib/lib/*}"; do
      if compgen -G "$prefix/$pattern" >/dev/null; then return 0; fi
    done
  done
  return 1
}

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

debian_release() (
  # shellcheck source=/dev/null
  source /etc/os-release && echo "${VERSION_CODENAME:-}"
)

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# require GROUP...: installs what is missing of these groups of packages.txt, or names it.
require() {
  local group package probe missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  while read -r group package probe; do
    [[ " $* " == *" $group "* ]] || continue
    if has_apt; then
      is_installed "$package" || missing+=("$package")
    else
      is_present "$probe" || missing+=("$package")
    fi
  done < <(grep '^[a-z]' "$root/scripts/packages.txt")
  ((${#missing[@]})) || return 0

  has_apt || fail "install your system's equivalent of these Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo; as root, install: ${missing[*]}"
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, yet the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    fail "could not install: ${missing[*]}"
}

# require_from_conda PREFIX PACKAGE[=VERSION]...: installs what is missing from conda-forge.
require_from_conda() {
  local prefix=$1 package action=create complete=true
  shift
  for package in "$@"; do
    compgen -G "$prefix/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || complete=false
  done
  if $complete; then return; fi

  command -v micromamba >/dev/null || fail "micromamba is missing: it is needed to install $*"
  [[ ! -d $prefix/conda-meta ]] || action=install
  micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

# configure DIR [CMAKE_OPTION...]
configure() {
  local folder=$1
  shift
  # Unlike -G, the variable leaves a folder that was set up with another generator usable.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$folder" --log-level=WARNING "$@"
}

# build DIR TARGET...
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}

# configure_for_tests DIR [CMAKE_OPTION...]
configure_for_tests() {
  # A newer compiler's new warning must stop CI, but not a user.
  local strict=OFF
  [[ -z ${CI:-} ]] || strict=ON
  configure "$@" -DBUILD_TESTING=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=$strict
}

# run_tests DIR [CTEST_OPTION...]
run_tests() {
  local folder=$1
  shift
  phase test ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure \
    --no-tests=error "$@"
}

# in_shards COMMAND...: there are more shards than cores, since a few tests take most of the time.
in_shards() {
  seq 0 15 | GTEST_TOTAL_SHARDS=16 xargs -P "$(nproc)" -I {} env GTEST_SHARD_INDEX={} "$@"
}
