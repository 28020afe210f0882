// Plumbing that the fork server and the fuzzing adapter share.
#include "runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool branchmark_write_all(int fd, const void *data, size_t size) {
  for (const char *next = data; size > 0;) {
    ssize_t written = write(fd, next, size);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    next += written;
    size -= (size_t)written;
  }
  return true;
}

bool branchmark_write_file(const char *path, struct input input) {
  unlink(path);
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0644);
  return fd >= 0 && branchmark_write_all(fd, input.data, input.size) && close(fd) == 0;
}

bool branchmark_share(char *start, char *end) {
  size_t size = (size_t)(end - start), page = (size_t)getpagesize();
  if (size == 0) return true;
  void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return false;
  memcpy(shared, start, size);
  return mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED &&
         mprotect(start - page, page, PROT_NONE) == 0 && mprotect(end, page, PROT_NONE) == 0;
}
