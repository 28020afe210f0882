#!/bin/bash
# Runs Jazzer on the program in this folder. It takes libFuzzer's arguments: folders to fuzz from, or files to run.
set -eu
here=$(dirname "$(readlink -f "$0")")
mapfile -t entries <"$here/classpath"
mapfile -t arguments <"$here/arguments"
classpath=$(IFS=:; echo "${entries[*]/#/"$here/"}")
LD_LIBRARY_PATH="$here/jdk/native:$here/jazzer/native" exec "$here/jdk/bin/java" -cp "$classpath" "${arguments[@]}" "$@"
