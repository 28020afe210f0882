/* SQLite's operating system layer, with no files, no entropy and no real clock. */
#include <string.h>

#include "sqlite3.h"

/* 2020-01-01 00:00:00 UTC, in milliseconds since the Julian epoch. */
#define START_TIME 212444596800000LL

static sqlite3_int64 now = START_TIME;

static int refuse_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags) {
  (void)vfs, (void)name, (void)flags, (void)out_flags;
  file->pMethods = NULL;
  return SQLITE_CANTOPEN;
}

static int refuse_delete(sqlite3_vfs *vfs, const char *name, int sync) {
  (void)vfs, (void)name, (void)sync;
  return SQLITE_IOERR_DELETE_NOENT;
}

static int refuse_access(sqlite3_vfs *vfs, const char *name, int flags, int *allowed) {
  (void)vfs, (void)name, (void)flags;
  *allowed = 0;
  return SQLITE_OK;
}

static int copy_path(sqlite3_vfs *vfs, const char *name, int size, char *out) {
  (void)vfs;
  sqlite3_snprintf(size, out, "%s", name);
  return SQLITE_OK;
}

static int fill_with_zeros(sqlite3_vfs *vfs, int size, char *out) {
  (void)vfs;
  memset(out, 0, (size_t)size);
  return size;
}

static int skip_sleep(sqlite3_vfs *vfs, int microseconds) {
  (void)vfs;
  return microseconds;
}

/* The harness reads the clock every ten steps and stops after ten seconds. A millisecond a reading makes that a count. */
static int read_clock(sqlite3_vfs *vfs, sqlite3_int64 *out) {
  (void)vfs;
  *out = now++;
  return SQLITE_OK;
}

int sqlite3_os_init(void) {
  static sqlite3_vfs vfs = {
      .iVersion = 2,
      .szOsFile = sizeof(sqlite3_file),
      .mxPathname = 512,
      .zName = "none",
      .xOpen = refuse_open,
      .xDelete = refuse_delete,
      .xAccess = refuse_access,
      .xFullPathname = copy_path,
      .xRandomness = fill_with_zeros,
      .xSleep = skip_sleep,
      .xCurrentTimeInt64 = read_clock,
  };
  return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }

/* These outlive a connection: without a reset, one "PRAGMA hard_heap_limit=1" would fail every later input. */
int reset_and_initialize(void) {
  now = START_TIME;
  sqlite3_hard_heap_limit64(0);
  sqlite3_soft_heap_limit64(0);
  sqlite3_randomness(0, NULL);
  return sqlite3_initialize();
}
