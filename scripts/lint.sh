#!/usr/bin/env bash
# lint.sh BUILD_FOLDER [FILE...]: runs every check, also after one has failed. `./dev lint` calls it in the checkout.
set -uo pipefail
build=$1
shift
failed=()

check() {
  echo "==> $1" >&2
  "${@:2}" || failed+=("$1")
}

# The built-in types are generated, and tests/data holds inputs that are odd on purpose.
if (($# > 0)); then
  realpath -e --relative-to=. -- "$@" || exit
else
  find . \( -path ./build -o -path ./.git -o -path ./.cache \) -prune -o -type f -printf '%P\n'
fi | grep -vE '^(include/skeg/k8s|src/k8s|tests/data)/' | sort >"$build/lint-files" || exit

format() { grep -E '\.[ch]pp$' "$build/lint-files" | xargs -r -d '\n' clang-format --dry-run --Werror; }

shell_scripts() {
  xargs -r -d '\n' awk '/^#!.*[ \/](ba)?sh$/ || FILENAME ~ /\.sh$/ { print FILENAME } { nextfile }' <"$build/lint-files" |
    xargs -r -d '\n' shellcheck --external-sources
}

links() { grep -E '\.md$' "$build/lint-files" | xargs -r -d '\n' lychee --offline --include-fragments --no-progress --quiet; }

batched_in() { sed -n 's/^#include "\(.*\.cpp\)"$/\1/p' "$1"; }

# What the compiler is given: each batch that holds one of the files, and the files that are compiled alone.
units() {
  local unit
  sed -n "s|^ *\"file\": \"$PWD/\(.*\)\",\?\$|\1|p" "$build/compile_commands.json" | sort -u | while read -r unit; do
    if { echo "$unit" && batched_in "$unit"; } | grep -qxFf "$build/lint-files"; then
      echo "$unit"
    fi
  done
}

# in_parallel COUNT COMMAND...: runs the command with each COUNT lines of the input.
in_parallel() { xargs -r -d '\n' -n "$1" -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"; }

alone() {
  local unit
  units | while read -r unit; do
    batched_in "$unit" | grep -v '^tests/' | grep -xFf "$build/lint-files" | sed "s|^|$unit\n|"
  done | in_parallel 2 scripts/alone.sh "$build"
}

neighbours() {
  units | grep "^$build/.*/Unity/" | grep -v "^$build/tests/" | in_parallel 1 scripts/neighbours.sh "$build"
}

tidy() { units | in_parallel 1 scripts/tidy.sh "$build"; }

set +o pipefail # Finding no file of some sort is no failure.
check layers scripts/layers.sh
(($# > 0)) || check headers scripts/headers.sh "$build"
(($# > 0)) || check "API reference" doxygen docs/api/Doxyfile
check links links
check frozen scripts/frozen.sh
check clang-format format
check shellcheck shell_scripts
check "each source alone" alone
check "names of neighbours" neighbours
check clang-tidy tidy

if ((${#failed[@]} > 0)); then
  echo "lint failed: ${failed[*]}" >&2
  exit 1
fi
echo "lint passed"
