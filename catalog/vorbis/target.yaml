name: vorbis
description: libvorbis is the reference Vorbis codec; the harness decodes an input's packets.
domain: audio
language: c
source:
  debian: libvorbis_1.3.7.orig.tar.gz
  url: https://downloads.xiph.org/releases/vorbis/libvorbis-1.3.7.tar.gz
  sha256: 0e982409a9c3fc82ee06e08205b1355e5c6aa4c36bca58146ef399621b0ce5ab
packages: [libogg-dev]
build: |
  objects=$(printf 'lib/%s.o ' bitrate block codebook envelope floor0 floor1 info lookup lpc lsp mapping0 mdct psy registry \
    res0 sharedbook smallft synthesis window)
  make -f /dev/null CC="$CC" CFLAGS="$CFLAGS -w -Iinclude" $objects
  $CC $CFLAGS -Wall -Wextra -Werror -Iinclude "$SRC/harness.c" $objects $LIB_FUZZING_ENGINE -l:libogg.a -lm -o "$OUT/harness"
  python3 "$SRC/packets.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  Vorbis I packets without Ogg pages, each after its length as two little-endian bytes. The first three must be the
  identification, comment and setup headers, and up to 16 audio packets follow. A packet that is cut short ends at the
  end of the input. The last packet ends the stream, at sample 100.
crash:
  # Reading any codebook shifts a bit into the sign.
  disabledChecks: [shift-base]
  leaks: true
