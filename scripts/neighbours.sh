#!/usr/bin/env bash
# neighbours.sh BUILD_FOLDER BATCH: fails if one file of a batch uses a name that is local to another. Such a name can win
# over the one that was meant, with no word from the compiler. `./dev lint` calls it.
set -euo pipefail
in_source='isExpansionInFileMatching("[.]cpp$")'
local_name="namedDecl($in_source, unless(hasExternalFormalLinkage()), unless(hasAncestor(functionDecl()))).bind(\"local\")"
clang-query -p "$1" "$2" -c 'set output diag' -c "match declRefExpr($in_source, to($local_name))" | awk -F: '
  /^Match #/ { file = "" }
  /: note: "local" binds here$/ { file = $1; line = $2 }
  /: note: "root" binds here$/ && file != "" && $1 != file && !seen[$1, $2]++ {
    print $1 ":" $2 ": error: this takes the name that is local to " file ":" line "; rename that"
    failed = 1
  }
  END { exit failed }'
