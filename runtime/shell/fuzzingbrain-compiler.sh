#!/bin/bash
# Stands in for the compilers that a FuzzingBrain-Bench build names. Each of Branchmark's variants brings its own
# sanitizers, counters and engine, so the build's are taken out.
arguments=()
engine=()
links=true
for argument in "$@"; do
  case "$argument" in
    -fsanitize=*) [[ ",${argument#*=}," == *,fuzzer,* ]] && engine=("$VARIANT_ENGINE") ;;
    -fsanitize-coverage=* | -fprofile-instr-generate* | -fcoverage-mapping) ;;
    -fdebug-prefix-map=* | -ffile-prefix-map=*) ;;
    -c | -E | -S) links=false && arguments+=("$argument") ;;
    *) arguments+=("$argument") ;;
  esac
done
$links || engine=()

# Reports name a file by its place in the source, whichever copy it was compiled from. Clang takes the last of these
# that is a prefix of the path, so a folder that is no copy is listed too, as itself.
places=()
[ -n "$SOURCE_FOLDER" ] || places+=("/src=$SOURCE_ROOT")
for folder in /src/*; do
  if [ -L "$folder" ] || [ ! -d "$folder" ]; then
    continue
  elif [ -e "$folder/$SOURCE_MARK" ]; then
    places+=("$folder=$SOURCE_ROOT")
  else
    places+=("$folder=$folder")
  fi
done

[[ "$0" == *++ ]] && compiler=$VARIANT_CXX || compiler=$VARIANT_CC
PATH=$VARIANT_PATH exec "$compiler" "${engine[@]}" --start-no-unused-arguments "${places[@]/#/-ffile-prefix-map=}" \
  --end-no-unused-arguments "${arguments[@]}"
