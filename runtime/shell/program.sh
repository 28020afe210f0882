#!/bin/bash
# Runs the target once, with a file as its input.
if [ $# -ne 1 ] || [ ! -f "$1" ]; then
  echo "Usage: $0 FILE" >&2
  exit 2
fi
here=$(dirname "$(readlink -f "$0")")
input=$(readlink -f -- "$1")
LD_LIBRARY_PATH="$here/lib:$here/out" LLVM_PROFILE_FILE=/dev/null exec "$here"@COMMAND@
