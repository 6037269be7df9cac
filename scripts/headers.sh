#!/usr/bin/env bash
# headers.sh BUILD_FOLDER: compiles each public header alone, with GCC and with Clang. `./dev lint` calls it.
# The build does that for the generated ones, as each begins a source file.
set -euo pipefail
folder=$1/headers
mkdir -p "$folder"

find include operators/*/include -name '*.hpp' -not -path 'include/skeg/k8s/*' -printf '%P\n' | sort | while read -r header; do
  source=$folder/${header//\//_}.cpp
  echo "#include <$header>" >"$source"
  for compiler in g++ clang++; do echo "$compiler $source -o $source.$compiler.o"; done
done | xargs -L 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" bash -c \
  'ccache "$@" -std=c++20 -Wall -Wextra -Wpedantic -Werror -Iinclude -Ioperators/bundles/include -MD -c' compile
