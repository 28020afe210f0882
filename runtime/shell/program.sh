#!/bin/bash
# Runs the target once, with a file as its input.
if [ $# -ne 1 ] || [ ! -f "$1" ]; then
  echo "Usage: $0 FILE" >&2
  exit 2
fi
here=$(dirname "$(readlink -f "$0")")
# The program gets a copy, since it may change its input, and the grader passes on only so many bytes.
input=$(mktemp) || exit 2
trap 'rm -f "$input"' EXIT
head -c @MOST_BYTES@ < "$1" > "$input"
LD_LIBRARY_PATH="$here/lib:$here/out" LLVM_PROFILE_FILE=/dev/null "$here"@COMMAND@
