name: cpython
description: CPython is the reference Python; the harness compiles an input, and does not run it.
domain: interpreter
language: c
source:
  debian: python3.11_3.11.2.orig.tar.gz
  sha256: 2411c74bda5bbcfcddaf4531f66d1adc73f247f529aee981b029513aefdbf849
build: |
  ./configure --without-pymalloc --without-ensurepip --without-doc-strings --without-computed-gotos --with-pkg-config=no \
    --disable-test-modules OPT="-fwrapv -DNDEBUG -w"
  make libpython3.11.a
  $CC $CFLAGS -Wall -Wextra -Werror -isystem . -isystem Include "$SRC/harness.c" libpython3.11.a $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
  # Any branch that a sample takes would be lost as a task.
  rm -r Lib Doc Tools Misc Mac PC PCbuild
  find . -name '*.py' -delete
harness: harness
inputFormat: >-
  The source text of a Python 3.11 module, of at most 4,096 bytes, which ends at the first NUL byte. It is parsed with type
  comments into Python objects, and those are validated and compiled to bytecode. No module can be imported, so there is no
  codec but those built in, no \N escape, and no name outside ASCII.
seeds: seeds
dictionary: python.dict
crash:
  # Its types' slots are called through pointers of other types, for the seeds too.
  disabledChecks: [function]
