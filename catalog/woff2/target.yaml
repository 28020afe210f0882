name: woff2
description: woff2 is the reference codec for web fonts; the harness converts an input to TrueType.
domain: font
language: cpp
source:
  debian: woff2_1.0.2.orig.tar.gz
  url: https://github.com/google/woff2/archive/refs/tags/v1.0.2.tar.gz
  sha256: add272bb09e6384a4833ffca4896350fdb16e0ca22df68c0384773c67a175594
packages: [libbrotli-dev]
files: [web_fonts.py, ../freetype/fonts.py]
build: |
  objects=$(printf 'src/%s.o ' table_tags variable_length woff2_common woff2_dec woff2_out convert_woff2ttf_fuzzer_new_entry)
  make -f /dev/null CXX="$CXX" CXXFLAGS="$CXXFLAGS -w -Iinclude -include cstdint" $objects
  $CXX $CXXFLAGS $objects $LIB_FUZZING_ENGINE -l:libbrotlidec.a -l:libbrotlicommon.a -o "$OUT/harness"
  python3 "$SRC/web_fonts.py" "$OUT/harness_seed_corpus"
harness: harness
inputFormat: >-
  A WOFF 2.0 font or collection. Its tables are one Brotli stream, which may be a stored block as in the seeds.
dictionary: ../freetype/fonts.dict
crash:
  # Its checksum reads words at any address, for the seeds too.
  disabledChecks: [alignment]
