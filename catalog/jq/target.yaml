name: jq
description: jq is a language for transforming JSON; the harness compiles an input's filter and applies it to the input's JSON value.
domain: interpreter
language: c
source:
  debian: jq_1.6.orig.tar.gz
  sha256: 3ba940b97571c866923f0409678033d33b5a98758dfc174fad8397ed908bc4d9
build: |
  # jq binds all its built-in functions anew for each filter, which would take most of an input's time.
  : > src/libm.h
  grep -E '^def (error|map|select|recurse|_assign|_modify)[(:]' src/builtin.jq | sed 's/.*/"&"/' > src/builtin.inc
  objects=$(printf 'src/%s.o ' builtin bytecode compile execute jv jv_alloc jv_aux jv_dtoa jv_file jv_parse jv_print \
    jv_unicode lexer linker locfile parser util)
  features=$(printf -- '-DHAVE_%s ' ALLOCA_H GMTIME_R MEMMEM STRFTIME STRPTIME TIMEGM __THREAD)
  platform=$(for name in malloc calloc realloc strdup free; do echo -n "-D$name=counted_$name "; done)
  platform="$platform '-Dstat(path,out)=no_such_file(path,out)' -Denviron=empty_environ -Dgetenv=fixed_getenv -Dtime=fixed_time"
  make -f /dev/null CC="$CC" CFLAGS="$CFLAGS -w -I. -D_GNU_SOURCE -DIEEE_8087 $features $platform" $objects
  $CC $CFLAGS -Wall -Wextra -Werror -isystem src "$SRC/harness.c" "$SRC/platform.c" $objects $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
harness: harness
inputFormat: >-
  A jq 1.6 filter on the first line, then one JSON value, which is null if nothing follows. The text ends at the first NUL
  byte. The filter is compiled only if the value parses, and its first 100 results are printed. The built-in functions
  written in C exist (src/builtin.c), except for regular expressions, local time and those of the math library. Of the
  ones written in jq, only error, map, select and recurse do. No module is ever found, the environment is empty and the
  clock stands at 0. The run is stopped after 200,000 allocations, or 32 MB allocated in all. An endless loop that
  allocates nothing runs into the time limit.
seeds: seeds
dictionary: jq.dict
crash:
  # Every program adds 0 to a null pointer, as its stack is set up.
  disabledChecks: [pointer-overflow]
  fixes:
    - debian: bookworm/CVE-2025-48060.patch
      sha256: 578f52cdc1b49f14716489d4ece845d4588a05c7829150b02d1f209ea3a14eab
    - debian: bookworm/CVE-2026-33947.patch
      sha256: 9086b4c80eb0ed8e06a0ef1193208ddb354fc6977a0a89ebd193eb6c1f0be9a2
    - debian: bookworm/CVE-2026-39956.patch
      sha256: b3461a89ba25419488aa720353347dbeb825c18a114879b407f3f7c613b9dd14
    - debian: bookworm/CVE-2026-43896.patch
      sha256: dd964082d5ce215d4593a5b013fc07301ca6293ccb79e9d212c4d4a91c2609f7
    - debian: bookworm/CVE-2026-47770.patch
      sha256: 10283c440cb655cfacbc193f93a439499790645866833463b0ed1771f70b61cc
    - debian: bookworm/CVE-2026-54679-1.patch
      sha256: ad688b0f29bd16d9f9227f71247461d382952bdabb4eccc4844b5e6df64992bb
