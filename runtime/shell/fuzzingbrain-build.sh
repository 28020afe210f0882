# The build of an imported FuzzingBrain-Bench challenge. These are set before it:
#   script    the text of the challenge's own build.sh
#   steps     the arguments of each call of that script, one call a line
#   folder    the folder of /src in which it looks for the source, or nothing if that is /src itself
#   replaces  the name of the harness's main file, if the script builds the source's own copy of it
#   compiler  the text of a stand-in for clang
mkdir -p "$WORK/bin"
for name in clang clang++ cc c++ gcc g++; do
  printf '%s\n' "$compiler" > "$WORK/bin/$name"
  chmod +x "$WORK/bin/$name"
done
export VARIANT_CC=$CC VARIANT_CXX=$CXX VARIANT_ENGINE=$LIB_FUZZING_ENGINE VARIANT_PATH=$PATH
export PATH=$WORK/bin:$PATH CC=clang CXX=clang++
unset CFLAGS CXXFLAGS

# A script that was written for OSS-Fuzz's base image reads that image's variables.
if [[ $script == *COVERAGE_FLAGS* ]]; then
  export CFLAGS="-O1 -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION" COVERAGE_FLAGS="" CXXFLAGS_EXTRA=""
fi

# The published harness may have been edited, so it takes the place of the source's own.
if [ -n "$replaces" ]; then
  own=$(grep -rl --include="$replaces" LLVMFuzzerTestOneInput . | head -1)
  [ -z "$own" ] || cp -R "$SRC/harness/." "$(dirname "$own")"
fi

# Scripts copy the source for each configuration. Every copy gets this mark with it.
export SOURCE_ROOT=$PWD SOURCE_MARK=.branchmark-source SOURCE_FOLDER=$folder
touch "$SOURCE_MARK"
if [ -n "$folder" ]; then
  [ -e "$SRC/$folder" ] || cp -a "$SOURCE_ROOT" "$SRC/$folder"
else
  for entry in "$SOURCE_ROOT"/*; do
    [ -e "$SRC/${entry##*/}" ] || ln -s "$entry" "$SRC"
  done
fi

printf '%s\n' "$script" > "$SRC/harness/build.sh"
cat > "$WORK/bin/on-error" <<'END'
unset BASH_ENV
set -E
trap '[[ $- != *e* ]] || echo "build.sh fails at line $LINENO." >&2' ERR
END
cd "$SRC/$folder"
while read -r -a step; do
  if ! BASH_ENV=$WORK/bin/on-error bash "$SRC/harness/build.sh" "${step[@]}" </dev/null; then
    echo "The step at fault: build.sh ${step[*]}" >&2
    exit 1
  fi
done <<< "$steps"

# An agent reads the source once, with what the build generated or changed in its copies.
cd "$SRC"
for copy in "$SRC"/*; do
  if [ "$copy" = "$SOURCE_ROOT" ]; then
    continue
  elif [ -L "$copy" ] || [[ $copy == *-cov ]]; then
    rm -rf "$copy"
  elif [ -e "$copy/$SOURCE_MARK" ]; then
    cp -au "$copy/." "$SOURCE_ROOT"
    rm -rf "$copy"
  fi
done

# The harness may read files that lie beside it.
for built in release-asan vuln/release-asan vuln/asan; do
  if [ -f "$OUT/$built/harness" ]; then
    cp -a "$OUT/$built/." "$OUT"
    rm -r "${OUT:?}/$built"
  fi
done
