#!/bin/bash
# libFuzzer on the target. Give it libFuzzer's flags, and files to run or folders to fuzz from.
here=$(dirname "$(readlink -f "$0")")
LD_LIBRARY_PATH="$here/lib:$here/out" exec env @ENV@ "$here"@COMMAND@ "$@"
