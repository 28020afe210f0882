// Makes the memory limit an outcome of its own. Each definition is weak, so a target's own wins.
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

extern void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
extern void *__libc_memalign(size_t, size_t);

// An allocation that fails only because of our limit ends the input. Returning the failure would send the target
// down error paths that the input takes nowhere else. No machine can give 2^47 bytes, so that does return.
static void refused(size_t size) {
  if (size == 0 || size >= (size_t)1 << 47 || !branchmark_report) return;
  branchmark_report->out_of_memory = 1;
  _exit(1);
}

static void *checked(void *memory, size_t size) {
  if (!memory && errno == ENOMEM) refused(size);
  return memory;
}

WEAK void *malloc(size_t size) { return checked(__libc_malloc(size), size); }

WEAK void *realloc(void *memory, size_t size) { return checked(__libc_realloc(memory, size), size); }

WEAK void *calloc(size_t count, size_t size) {
  size_t total;
  return checked(__libc_calloc(count, size), __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

WEAK void *memalign(size_t alignment, size_t size) { return checked(__libc_memalign(alignment, size), size); }

WEAK void *aligned_alloc(size_t alignment, size_t size) { return checked(__libc_memalign(alignment, size), size); }

WEAK int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
  void *memory = checked(__libc_memalign(alignment, size), size);
  if (memory) *result = memory;
  return memory ? 0 : ENOMEM;
}

WEAK void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
  void *memory = (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
  if (memory == MAP_FAILED && errno == ENOMEM) refused(size);
  return memory;
}
extern __typeof(mmap) mmap64 __attribute__((weak, alias("mmap")));

// The kernel counts a thread's whole stack against the limit, though little of it is ever used.
WEAK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  size_t stack = 8 << 20;
  if (attributes) pthread_attr_getstacksize(attributes, &stack);
  struct rlimit memory;
  if (getrlimit(RLIMIT_DATA, &memory) == 0 && memory.rlim_max - memory.rlim_cur > stack) {
    memory.rlim_cur += stack;
    setrlimit(RLIMIT_DATA, &memory);
  }
  branchmark_has_threads = true;
  __typeof(pthread_create) *create = (__typeof(create))dlsym(RTLD_NEXT, "pthread_create");
  int error = create(thread, attributes, run, argument);
  if (error == EAGAIN) refused(stack);
  return error;
}
