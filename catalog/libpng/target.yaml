name: libpng
description: libpng is the reference PNG library; the harness decodes an input row by row, expanding it to 8-bit RGB or RGBA.
domain: image
language: c
source:
  debian: libpng1.6_1.6.39.orig.tar.gz
  url: https://github.com/glennrp/libpng/archive/refs/tags/v1.6.39.tar.gz
  sha256: a00e9d2f2f664186e4202db9299397f851aea71b36a35e74910b8820e380d441
packages: [zlib1g-dev]
build: |
  # No input reaches the encoder. The size limit keeps a few compressed kilobytes from taking seconds to decode.
  sed -E -e '/^#define PNG_(.*WRITE.*|SAVE_INT_32|CONVERT_tIME|CONSOLE_IO)_SUPPORTED/d' \
    -e 's/^(#define PNG_USER_(WIDTH|HEIGHT)_MAX) .*/\1 1024/' scripts/pnglibconf.h.prebuilt > pnglibconf.h
  objects=$(printf '%s.o ' png pngerror pngget pngmem pngread pngrio pngrtran pngrutil pngset pngtrans)
  # The vector code would make coverage differ between processors.
  make -f /dev/null CC="$CC" CFLAGS="$CFLAGS -DPNG_ARM_NEON_OPT=0" $objects
  $CXX $CXXFLAGS -I. contrib/oss-fuzz/libpng_read_fuzzer.cc $objects $LIB_FUZZING_ENGINE -l:libz.a -lm -o "$OUT/harness"
  python3 "$SRC/seeds.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  A PNG file: the 8-byte signature, then chunks, each a 4-byte big-endian data length, a 4-byte type, the data and a
  4-byte CRC. The CRCs, and the Adler-32 checksums of the zlib streams, must be present but are not checked. Width and
  height may each be at most 1024.
dictionary: png.dict
crash:
  leaks: true
