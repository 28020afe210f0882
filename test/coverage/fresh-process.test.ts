// Whatever a target does, each input must see what it would see in a process of its own, at every grading.
import { expect, test } from "vitest";
import { corpus } from "../support/fixtures.js";
import { library, targetFolder } from "../support/product.js";

const notes = [];
const branchmark = library({ onProgress: (event) => event.type === "note" && notes.push(event.text) });

const HEADERS = [
  "fcntl",
  "pthread",
  "signal",
  "stdlib",
  "sys/mman",
  "sys/random",
  "sys/stat",
  "sys/wait",
  "time",
  "unistd",
];

/** Each input's exit code, or else its outcome. `body` sees the input's first byte as `c`. */
async function endings(globals, body, inputs, manifest = {}) {
  const source = `#define _GNU_SOURCE\n${HEADERS.map((name) => `#include <${name}.h>\n`).join("")}${globals}
    int LLVMFuzzerTestOneInput(const char *data, size_t size) { char c = data[0]; ${body}; return 0; }`;
  const coverage = await branchmark.cover(targetFolder({ "a.c": source }, manifest), [corpus([...inputs])]);
  return coverage.inputs.map(({ outcome, code }) => code ?? outcome);
}
const initialize = (code) => `int LLVMFuzzerInitialize(int *argc, char ***argv) { ${code}; return 0; }`;

test.each([
  [
    "an open file",
    `int fd; ${initialize('fd = memfd_create("log", 0)')}`,
    'write(fd, "x", 1); exit(lseek(fd, 0, SEEK_END))',
  ],
  [
    "shared memory",
    "char *page; __attribute__((constructor)) void map(void) { page = mmap(0, 1, 3, MAP_SHARED | MAP_ANON, -1, 0); }",
    "exit(++*page)",
  ],
  ["a folder", initialize('mkdir("/tmp/work", 0700)'), 'exit(mkdir("/tmp/work/mine", 0700) == 0)'],
  [
    "a thread",
    `volatile int go; pthread_t t; void *run(void *_) { while (!go) usleep(10); return _; } ${initialize("pthread_create(&t, 0, run, 0)")}`,
    "go = 1; exit(pthread_join(t, 0) == 0)",
  ],
])("%s from the target's start-up is there, untouched, for every input", async (_, globals, body) => {
  expect(await endings(globals, body, "abc")).toEqual([1, 1, 1]);
});

test("the clock, the process id and random bytes repeat", async () => {
  const body = `struct timespec now; clock_gettime(CLOCK_MONOTONIC, &now); unsigned char byte; getentropy(&byte, 1);
    if (c == 'k') kill(getpid(), SIGTERM);
    exit(c == 't' ? now.tv_nsec / 1000 : c == 'p' ? getpid() : byte)`;
  const codes = await endings("", body, "tprtprtprk");
  expect(codes).toEqual([...Array(3).fill(codes.slice(0, 3)).flat(), "crash"]);
});

test("no way of allocating turns our memory limit into the target's own error", async () => {
  const body = `void *p; size_t big = 200 << 20;
    if (c == 'a') exit(!aligned_alloc(64, big));
    if (c == 'p') exit(posix_memalign(&p, 64, big));
    if (c == 'm') exit(mmap(0, big, 3, MAP_PRIVATE | MAP_ANON, -1, 0) == MAP_FAILED);
    if (c == 'h') exit(malloc(-size) ? 0 : 7);
    for (int i = 0; i < 30; i++) { pthread_t t; if (pthread_create(&t, 0, idle, 0)) exit(1); }`;
  expect(await endings("void *idle(void *_) { pause(); return _; }", body, "apmht")).toEqual([
    ...Array(3).fill("out-of-memory"),
    7,
    "ok",
  ]);
});

test("a child process's CPU time counts against the input", async () => {
  const body =
    "for (int i = 0; i < 4; i++) if (fork() == 0) { struct timespec t; do syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &t); while (t.tv_nsec < 2e8); _exit(0); } else wait(0)";
  expect(await endings("#include <sys/syscall.h>\n", body, "a", { limits: { time: "500ms" } })).toEqual(["timeout"]);
});

test("an overridden weak function gets no verdict, rather than the other function's", async () => {
  const hook = (letter) => `int hook(int c) {\n  if (c == '${letter}') return 1;\n  return 0;\n}\n`;
  const harness = "int hook(int);\nint LLVMFuzzerTestOneInput(const char *data, long size) { hook(*data); return 0; }";
  const target = targetFolder({ "a.c": `__attribute__((weak)) ${hook("W")}`, "b.c": hook("S"), "c.c": harness });
  await expect(branchmark.cover(target, [corpus(["S"])], { branch: "a.c:2:7=true" })).rejects.toThrow(
    "cannot be told apart",
  );
});

test("code in a shared library is reported as not measured", async () => {
  const build = `$CC -shared -fPIC lib.c -o $OUT/libpart.so
    $CC harness.c -L$OUT -lpart -Wl,-rpath,'$ORIGIN' $LIB_FUZZING_ENGINE -o $OUT/harness`;
  const sources = {
    "lib.c": "int part(int c) { return c ? 1 : 2; }",
    "harness.c": "int part(int);\nint LLVMFuzzerTestOneInput(char *d, long n) { part(n); return 0; }",
  };
  expect((await branchmark.cover(targetFolder(sources, { build }), [corpus(["a"])])).inputs).toMatchObject([
    { outcome: "ok" },
  ]);
  expect(notes.at(-1)).toContain("loads libpart.so, whose code is not measured");
});
