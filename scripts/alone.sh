#!/usr/bin/env bash
# alone.sh BUILD_FOLDER BATCH FILE: compiles one file of a batch by itself, which shows an include that it only got from
# its neighbours. `./dev lint` calls it.
set -euo pipefail
command=$(ninja -C "$1" --quiet -t commands -s "${2#"$1"/}.o")
arguments=(-w -fsyntax-only -MD -MF "alone/${3//\//_}.d" "$PWD/$3")
cd "$1"
mkdir -p alone
eval "${command%% -MD *} ${arguments[*]@Q}"
