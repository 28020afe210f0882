name: cjson
description: cJSON is a small JSON library; the harness parses an input, prints it again and optionally minifies it.
domain: data-format
language: c
source:
  debian: cjson_1.7.15.orig.tar.gz
  url: https://github.com/DaveGamble/cJSON/archive/refs/tags/v1.7.15.tar.gz
  sha256: 5308fd4bd90cef7aa060558514de6a1a4a0819974a26e6ed13973c5f624c24b2
build: |
  $CC $CFLAGS cJSON.c fuzzing/cjson_read_fuzzer.c $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
  # The library is small, and a branch that a seed takes cannot become a task.
  mkdir -p "$OUT/harness_seed_corpus"
  printf '%s\0' '0000null' > "$OUT/harness_seed_corpus/null"
  printf '%s\0' '0000[]' > "$OUT/harness_seed_corpus/array"
harness: harness
inputFormat: >-
  Four flag bytes, each the ASCII digit 0 or 1, then JSON text, then a NUL byte, which must be the last byte. In order,
  the flags ask to minify the text afterwards, to reject anything but white space after the JSON value, to print with
  formatting, and to print with cJSON_PrintBuffered. Printing and minifying happen only if the text parses.
dictionary: json.dict
crash:
  leaks: true
