#!/usr/bin/env bash
# test.sh BUILD_FOLDER [CTEST ARGS]: runs ctest and sums up its GoogleTest cases. `./dev test` calls it.
set -uo pipefail
log=$1/Testing/Temporary/LastTest.log
reports=$(realpath "$1")/Testing/Temporary/sanitizers
rm -rf "$log" "$reports"
mkdir -p "$reports"

# Tests start programs, and kill many without reading their output, so each sanitizer reports to files.
to_files=$(printf "log_path='%s/report':log_exe_name=1" "$reports")
false_reports=$(realpath "$(dirname "$0")/../tests/tsan.supp")
export ASAN_OPTIONS=$to_files:${ASAN_OPTIONS:-} UBSAN_OPTIONS=$to_files:${UBSAN_OPTIONS:-}
export TSAN_OPTIONS="$to_files:suppressions='$false_reports':${TSAN_OPTIONS:-}"

# Most tests wait for a server more than they compute. The servers take less CPU if they collect garbage less often.
GOGC=${GOGC:-400} GTEST_BRIEF=0 GTEST_COLOR=no GTEST_PRINT_TIME=1 \
  ctest --test-dir "$1" --parallel 5 --output-on-failure --no-tests=error "${@:2}"
status=$?
[[ -f $log ]] || exit "$status"

shopt -s nullglob
reported=("$reports"/*)
for report in "${reported[@]}"; do
  echo "failed: a sanitizer wrote $report"
  # The first frames of each stack are enough to place it.
  grep -vE '^ *#([89]|[0-9]{2,}) ' "$report" | cut -c -240 | head -n 40
done

# A report counts as one failure, and so does a program that fails with no failed case, by a crash or a timeout.
awk -v strict="${SKEG_FAIL_ON_SKIP:-0}" -v status="$status" -v failed="${#reported[@]}" '
  function end_program() { if (program != "" && !explained) { print "failed: " program; failed++ } }
  function name() { return substr($0, index($0, " ] ") + 3) }
  /^[0-9]+\/[0-9]+ Testing: / { end_program(); program = $3; explained = 0 }
  /^Test Passed\.$/ { explained = 1 }
  /\[       OK \] .* \([0-9]+ ms\)$/ { passed++ }
  /\[  FAILED  \] .* \([0-9]+ ms\)$/ { print "failed: " name(); failed++; explained = 1 }
  /\[  SKIPPED \] .* \([0-9]+ ms\)$/ { print "skipped: " name() (reason == "" ? "" : ": " reason); skipped++ }
  /\[ RUN      \] / { reason = "" }
  after_skip { reason = $0 }
  { after_skip = /: Skipped$/ }
  END {
    end_program()
    if (skipped && strict == 1) print "SKEG_FAIL_ON_SKIP is set, so a skip is a failure"
    printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
    exit status || failed || (skipped && strict == 1)
  }' "$log"
