name: sqlite3
description: SQLite is an embedded SQL database; the harness runs an input as SQL statements on an empty in-memory database.
domain: database
language: c
source:
  debian: sqlite3_3.40.1.orig.tar.xz
  sha256: aaa776260ab4dc976db34aa7891819484c8676b5b2783123ebc6301e2ca5d655
packages: [tcl]
build: |
  # The probes and the code generators must not be instrumented, so only make gets $CFLAGS.
  CFLAGS=-O0 ./configure --disable-amalgamation --disable-shared --disable-tcl --disable-readline \
    --disable-threadsafe --disable-load-extension --enable-tempstore=always
  options="-DSQLITE_OS_OTHER=1 -DSQLITE_OMIT_RANDOMNESS -DSQLITE_MAX_LENGTH=1000000 -DSQLITE_MAX_SQL_LENGTH=1000000"
  options="$options -DSQLITE_MAX_PAGE_COUNT=16384 -DSQLITE_PRINTF_PRECISION_LIMIT=50000"
  # Its own small allocator branches on where the heap lies, and hides overflows from the sanitizers.
  options="$options -DSQLITE_OMIT_LOOKASIDE"
  make CFLAGS="$CFLAGS $options" libsqlite3.la
  # The harness calls sqlite3_initialize before each input, which is the moment to reset global state.
  $CC $CFLAGS -I. -Dsqlite3_initialize=reset_and_initialize -c test/ossfuzz.c -o "$WORK/ossfuzz.o"
  $CC $CFLAGS -Wall -Wextra -Werror -I. "$WORK/ossfuzz.o" "$SRC/platform.c" .libs/libsqlite3.a $LIB_FUZZING_ENGINE -lm -o "$OUT/harness"
harness: harness
inputFormat: >-
  SQL text for SQLite 3.40.1, at least 3 bytes long, with statements separated by semicolons. It ends at the first NUL
  byte. If the second byte is a newline, the first two bytes are not SQL and the first is a selector: its lowest bit
  turns foreign keys on, and its upper seven bits, plus 1, are the number of result rows allowed in all. Otherwise
  foreign keys are on and 127 rows are allowed. Execution stops at the first error, at the first row too many, or after
  about 100,000 virtual machine steps. Every database, attached ones included, is in memory. Strings and blobs are
  limited to 50,000 bytes and the heap to 20 MB. The clock starts at 2020-01-01 00:00:00 UTC and random numbers have a
  fixed seed. The JSON and math functions are built in; FTS, R-Tree and loadable extensions are not.
seeds: seeds
dictionary: sql.dict
crash:
  # Its destructors are called through pointers of other types.
  disabledChecks: [function]
  leaks: true
  fixes:
    - debian: bookworm/41-fix_a_bug_in_the_NOT_NULL-IS_NULL_optimization.patch
      sha256: 933a6bb0bfc70d40ce12870d4420820cf49e4002b800e531f39020bc98190cee
