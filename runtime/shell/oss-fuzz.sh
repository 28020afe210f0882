# Starts the build of a target with `environment: oss-fuzz`. It sets what OSS-Fuzz's images set, and defines the
# commands that `init` writes for a Dockerfile's steps. $LLVM_BIN is set before this.
export ARCHITECTURE=x86_64 FUZZING_LANGUAGE=c++ CCC=$CXX
export SANITIZER_FLAGS='' COVERAGE_FLAGS='' CXXFLAGS_EXTRA='' FUZZER_LDFLAGS=''
export PATH=/tmp/tools:$PATH:/usr/local/bin:$LLVM_BIN
# Each script chooses its own number of jobs, and some add to these with no space.
unset MAKEFLAGS CMAKE_BUILD_PARALLEL_LEVEL
# Older C depends on these being warnings.
for warning in implicit-function-declaration implicit-int int-conversion incompatible-function-pointer-types \
  deprecated-declarations unknown-warning-option vla-cxx-extension; do
  CFLAGS+=" -Wno-error=$warning"
done
# AFL++ may come with an older clang, which warns of a name that it does not know.
CFLAGS+=" -Wno-unknown-warning-option"
CXXFLAGS=$CFLAGS
# Scripts ask for libc++, and Debian's fuzzers and libraries use libstdc++. clang makes these edits to its own arguments.
export CCC_OVERRIDE_OPTIONS='# x-stdlib=libc++ x-lc++abi s/^-lc[+][+]$/-lstdc++/'
# lld does not know this option of GNU ld, which only names the versions of a shared library's symbols.
CCC_OVERRIDE_OPTIONS+=' x-Wl,--default-symver'

# A harness with its own mutator calls libFuzzer's. The engine that only replays inputs has none, and never mutates.
if [[ $LIB_FUZZING_ENGINE == *.o ]]; then
  mkdir /tmp/engine
  echo '__attribute__((weak)) void LLVMFuzzerMutate(void) { __builtin_trap(); }' |
    "$LLVM_BIN/clang" -x c -fPIC -c - -o /tmp/engine/mutate.o
  "$LLVM_BIN/ld.lld" -r "$LIB_FUZZING_ENGINE" /tmp/engine/mutate.o -o "/tmp/engine/${LIB_FUZZING_ENGINE##*/}"
  LIB_FUZZING_ENGINE=/tmp/engine/${LIB_FUZZING_ENGINE##*/}
fi

# Scripts expect to be root, and some install packages. Those are the target's `packages`, which are there already.
mkdir /tmp/tools
printf '#!/bin/sh\necho "Skipped: apt $*. Name what the build needs in the packages of target.yaml."\n' > /tmp/tools/apt
printf '#!/bin/sh\nexec env "$@"\n' > /tmp/tools/sudo
chmod +x /tmp/tools/*
ln -s apt /tmp/tools/apt-get

STEP_SHELL=(/bin/sh -c)
HELD=/tmp/held-files

# failed WHAT: ends the build, with a last line that names the step.
failed() {
  echo "$1 failed." >&2
  exit 1
}

# hold_files NAME...: takes the target's files out of $SRC, until a COPY puts them where it wants them.
hold_files() {
  mkdir -p "$HELD"
  (cd "$SRC" && mv -t "$HELD" -- "$@")
  # A checkout on Windows can give scripts a byte order mark and other line endings, which no shell reads.
  local script
  for script in "$HELD"/*.sh; do
    if [ -f "$script" ] && LC_ALL=C grep -qP '\r$|^\xEF\xBB\xBF' "$script"; then
      LC_ALL=C sed -i '1s/^\xEF\xBB\xBF//; s/\r$//' "$script"
    fi
  done
}

# work_in DIR: WORKDIR.
work_in() {
  mkdir -p "$1"
  cd "$1"
}

# copy_step LINE TO NAME...: COPY. Of a folder, only what it holds is copied.
copy_step() {
  local line=$1 to=$2 name
  shift 2
  for name in "$@"; do
    if [ -d "$HELD/$name" ]; then
      mkdir -p "$to" && cp -a "$HELD/$name/." "$to"
    else
      mkdir -p "${to%/*}" && cp -a "$HELD/$name" "$to"
    fi || failed "Dockerfile, line $line: COPY"
  done
}

# run_step LINE SCRIPT: RUN. As in an image's build, what it compiles is not instrumented.
run_step() {
  PATH=$LLVM_BIN:$PATH CC=clang CXX=clang++ CCC=clang++ "${STEP_SHELL[@]}" "$2" || failed "Dockerfile, line $1: RUN"
}

# run_build: runs build.sh, and makes $OUT stand by itself.
run_build() {
  bash -eux "$SRC/build.sh" || failed build.sh
  local file
  for file in "$OUT"/*; do
    if [ -L "$file" ] && [ -f "$file" ]; then cp --remove-destination "$(readlink -f "$file")" "$file"; fi
  done
  # An empty file stands in for a corpus that could not be downloaded.
  find "$OUT" -maxdepth 1 -name '*_seed_corpus.zip' -empty -delete
}
