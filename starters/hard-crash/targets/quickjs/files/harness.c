#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "quickjs.h"

// The engine asks whether to stop once in 10,000 calls and loop turns.
enum { MAX_HEAP = 16 << 20, MAX_STACK = 512 << 10, MAX_POLLS = 5, MAX_JOBS = 100 };

int fixed_gettimeofday(struct timeval *now, void *zone) {
  (void)zone;
  *now = (struct timeval){.tv_sec = 1577836800};
  return 0;
}

static int is_spent(JSRuntime *runtime, void *polls) {
  (void)runtime;
  return ++*(int *)polls > MAX_POLLS;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = memcpy(calloc(size + 1, 1), data, size);
  int polls = 0;
  JSRuntime *runtime = JS_NewRuntime();
  JS_SetMemoryLimit(runtime, MAX_HEAP);
  JS_SetMaxStackSize(runtime, MAX_STACK);
  JS_SetInterruptHandler(runtime, is_spent, &polls);
  JSContext *context = JS_NewContext(runtime);
  JS_FreeValue(context, JS_Eval(context, text, size, "input", JS_EVAL_TYPE_GLOBAL));
  JSContext *of_job;
  for (int jobs = 0; jobs < MAX_JOBS && polls <= MAX_POLLS && JS_ExecutePendingJob(runtime, &of_job) != 0;) jobs++;
  JS_FreeContext(context);
  JS_FreeRuntime(runtime);
  free(text);
  return 0;
}
