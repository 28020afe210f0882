import { targetFolder } from "../../support/product.js";

/** Takes statements like a database, and stops at the first error. A table needs a row before `total` or `least` runs. */
const PROGRAM = `
#include <stdio.h>
#include <string.h>

static volatile int sink;
static int exists[256], rows[256];

static int sign(void) { return ++sink, 1; }
static int total(void) { return sink += 2, 1; }
static int least(void) { return sink += 3, 1; }
static int most(void) { return sink += 4, 1; }

static int execute(const char *text) {
  char word[16];
  unsigned char table;
  if (!strncmp(text, "SELECT 1 WHERE sign", 19)) return sign();
  if (sscanf(text, "CREATE TABLE t%c", &table) == 1) return !exists[table]++;
  if (sscanf(text, "INSERT INTO t%c", &table) == 1) return exists[table] && ++rows[table];
  if (sscanf(text, "SELECT %15s FROM t%c", word, &table) != 2 || !rows[table]) return 0;
  if (!strcmp(word, "total_of_rows")) return total();
  if (!strcmp(word, "least_of_rows")) return least();
  if (!strcmp(word, "most_of_rows")) return most();
  if (!strcmp(word, "trap")) __builtin_trap();
  return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char script[65536] = {0};
  memcpy(script, data, size < sizeof script ? size : sizeof script - 1);
  memset(exists, 0, sizeof exists);
  memset(rows, 0, sizeof rows);
  for (char *text = strtok(script, ";"); text; text = strtok(NULL, ";")) {
    text += strspn(text, " \\n");
    if (*text && !execute(text)) break;
  }
  return 0;
}
`;

/** No block of it does much alone, one fails, one crashes, and the last needs a fresh database. */
export const SCRIPT = `
do_execsql_test 1.0 {
  CREATE TABLE t1(first_column, second_column);
  CREATE TABLE t2(other_column);
} {}
do_test 1.1 { execsql { INSERT INTO t1 VALUES(1, 2) } } {}
do_catchsql_test 1.2 { SELECT nothing FROM t9 } {1 {no such table}}
do_execsql_test 1.3 { SELECT trap FROM t1 } {}
do_execsql_test 1.4 { SELECT total_of_rows FROM t1 } {3}
reset_db
execsql {
  CREATE TABLE t1(made_again);
  INSERT INTO t1 VALUES(7);
}
execsql "SELECT least_of_rows FROM t1"
`;

/** Its build removes the tests, as many in the catalog do. */
export const tablesTarget = () =>
  targetFolder(
    { "tables.c": PROGRAM, "tests/rows.test": SCRIPT },
    { name: "tables", build: "$CC $CFLAGS tables.c $LIB_FUZZING_ENGINE -o $OUT/harness\nrm -r tests" },
  );
