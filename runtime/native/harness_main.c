// $LIB_FUZZING_ENGINE in the coverage and sanitizer builds. Outside a server it runs the files on its command line, and
// leaves an ordinary LLVM profile or report.
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

const bool branchmark_is_harness = true;

static void run(struct input input) {
  uint8_t *copy = malloc(input.size);
  memcpy(copy, input.data, input.size);
  LLVMFuzzerTestOneInput(copy, input.size);
  free(copy);
}

static bool run_file(const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  uint8_t *data = size < 0 ? NULL : malloc((size_t)size);
  bool read = data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, (size_t)size, file) == (size_t)size;
  if (!read) perror(path);
  if (file) fclose(file);
  if (read) run((struct input){data, (size_t)size});
  free(data);
  return read;
}

// As with libFuzzer's -runs, some faults show only once the same input has run many times in one process.
static long repeats(void) {
  const char *given = getenv("BRANCHMARK_REPEATS");
  return given ? atol(given) : 1;
}

int main(int argc, char **argv) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  struct input input;
  if (branchmark_serve(&input)) {
    for (long left = repeats(); left > 0; left--) run(input);
    branchmark_report->harness_returned = 1;
    return 0;
  }
  for (int i = 1; i < argc; i++)
    if (!run_file(argv[i])) return 1;
  return 0;
}
