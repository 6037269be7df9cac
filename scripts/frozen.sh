#!/usr/bin/env bash
# Checks that no sample of stored data has been changed or removed, and that each is on the list of checksums.
# With --add, it first puts new files on the list.
set -euo pipefail
[[ $* == '' || $* == --add ]] || { echo "usage: scripts/frozen.sh [--add]" >&2 && exit 2; }
cd -- "$(dirname -- "$0")/.."
folder=tests/compatibility/stored
list=tests/compatibility/SHA256SUMS

unlisted() {
  find "$folder" -type f | sort | { grep -vxFf <(cut -c 67- "$list") || true; }
}

if [[ $* == --add ]]; then
  sums=$(unlisted | xargs -r -d '\n' sha256sum)
  [[ -z $sums ]] || echo "$sums" >>"$list"
fi

status=0
if ! sha256sum --check --quiet --strict "$list" >&2; then
  echo "$folder may only be added to: restore those files, and make the code work with them" >&2
  status=1
fi
while read -r file; do
  echo "$file is not in $list: run scripts/frozen.sh --add" >&2
  status=1
done < <(unlisted)
exit "$status"
