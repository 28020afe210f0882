name: php
description: PHP is a scripting language; the harness compiles an input, and does not run it.
domain: interpreter
language: c
source:
  debian: php8.2_8.2.32.orig.tar.xz
  url: https://www.php.net/distributions/php-8.2.32.tar.xz
  sha256: e02aa173c236c12791696254d607da680e6d5516f8f5c2339642de7c4f944bd2
packages: [pkg-config]
build: |
  ./configure --disable-all --enable-fuzzer --disable-cli --disable-cgi --disable-phpdbg --disable-fiber-asm \
    --disable-zend-signals --without-pcre-jit --without-valgrind --with-pic --disable-shared
  # Optimising the code that no input reaches would take most of the build's time.
  make $(printf 'Zend/zend%s.lo ' '' _alloc _ast _compile _hash _inheritance _language_parser _language_scanner _opcode _string)
  make EXTRA_CFLAGS="-O0 -w" main/internal_functions_cli.lo
  make EXTRA_CFLAGS="-O0 -w" EXTRA_LDFLAGS_PROGRAM= FUZZING_CC="$CXX" sapi/fuzzer/php-fuzz-parser
  cp sapi/fuzzer/php-fuzz-parser "$OUT/harness"
  cp sapi/fuzzer/dict/parser "$OUT/harness.dict"
  # Any branch that a sample takes would be lost as a task.
  rm -r tests {Zend,ext/*,sapi/*}/tests sapi/fuzzer/corpus
  find . \( -name '*.php' -o -name '*.inc' \) -delete
harness: harness
harnessFiles: [sapi/fuzzer/fuzzer-parser.c, sapi/fuzzer/fuzzer-sapi.c]
inputFormat: >-
  A PHP 8.2 file of at most 6,144 bytes, with its code after <?php. It is compiled to opcodes, which folds constants and
  binds classes where it can. The first fatal error ends that. Only the extensions that cannot be left out are built in.
seeds: seeds
crash:
  # Its callbacks are called through pointers of other types, as it starts.
  disabledChecks: [function]
