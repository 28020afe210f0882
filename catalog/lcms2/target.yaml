name: lcms2
description: Little CMS is a color management library; the harness reads an input's tags and converts colors with it.
domain: image
language: c
source:
  debian: lcms2_2.14.orig.tar.gz
  sha256: 28474ea6f6591c4d4cee972123587001a4e6e353412a41b3e9e82219818d5740
build: |
  objects=$(ls src/*.c | sed 's/c$/o/')
  make -f /dev/null CC="$CC" CFLAGS="$CFLAGS -w -Iinclude -DCMS_NO_PTHREADS -DCMS_DONT_USE_SSE2" $objects
  $CC $CFLAGS -Wall -Wextra -Werror -Iinclude "$SRC/harness.c" $objects $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
  python3 "$SRC/profiles.py" "$OUT/harness_seed_corpus"
  # Any branch that a sample takes would be lost as a task.
  rm -r testbed plugins doc utils
harness: harness
inputFormat: >-
  An ICC profile, version 2 or 4. Each of its tags is read. One 8-bit pixel is then converted from the profile's color
  space to sRGB, with the rendering intent of its header, and with black point compensation if bit 0 of its flags is set.
dictionary: icc.dict
crash:
  # Its interpolators are called through a pointer of another type, for the seeds too.
  disabledChecks: [function]
  leaks: true
