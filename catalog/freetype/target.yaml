name: freetype
description: FreeType is a font engine; the harness opens an input and loads and renders its first glyphs.
domain: font
language: c
source:
  debian: freetype_2.12.1+dfsg.orig.tar.xz
  sha256: 7dedb6b9adf331559daea614a83b8de42a753e685ec8e1c4bdb4529eb880b0d1
build: |
  sed -i -E '/sdf|svg/d' include/freetype/config/ftmodule.h
  # A compressed font would test another library. The limit on bytecode keeps a loop from taking seconds.
  sed -i -E -e '/^#define FT_CONFIG_OPTION_(USE_LZW|USE_ZLIB|MAC_FONTS|SVG|ENVIRONMENT_PROPERTIES)\b/d' \
    -e 's/^(#define TT_CONFIG_OPTION_MAX_RUNNABLE_OPCODES) .*/\1 20000L/' include/freetype/config/ftoption.h
  objects=$(printf 'src/%s.o ' base/{ftbase,ftbitmap,ftdebug,ftinit,ftmm,ftsystem} autofit/autofit bdf/bdf cff/cff \
    cid/type1cid pcf/pcf pfr/pfr psaux/psaux pshinter/pshinter psnames/psnames raster/raster sfnt/sfnt smooth/smooth \
    truetype/truetype type1/type1 type42/type42 winfonts/winfnt)
  make -f /dev/null CC="$CC" CFLAGS="$CFLAGS -w -Iinclude -DFT2_BUILD_LIBRARY" $objects
  $CC $CFLAGS -Wall -Wextra -Werror -Iinclude "$SRC/harness.c" $objects $LIB_FUZZING_ENGINE -o "$OUT/harness"
  python3 "$SRC/fonts.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  An uncompressed font: TrueType, OpenType, CFF, Type 1, CID, Type 42, PFR, Windows FNT, PCF or BDF. Its first face is set to
  16 pixels, or to its first bitmap size, and a variable font to the middle of each axis' upper half. Up to 8 characters of
  each character map are listed. The first 8 glyphs are loaded with the font's hints, with automatic hints and in
  monochrome, and rendered if they are at most 256 pixels wide and high.
seeds: seeds
dictionary: fonts.dict
crash:
  # Its modules are started through a pointer of another type, for every input.
  disabledChecks: [function]
  leaks: true
