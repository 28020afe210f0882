import { expect, test } from "vitest";
import { fuzz } from "../../src/languages/native/fuzzers/fuzz.js";
import { libFuzzer } from "../../src/languages/native/fuzzers/libfuzzer.js";
import { loadTarget } from "../../src/loading/load.js";
import { targetFolder, testContext } from "../support/product.js";

const context = testContext();

test("fuzzing goes on after a fault inside the allocator", async () => {
  // The C library finds the second free while it works on the heap, which is where a handler would deadlock.
  const harness = `#include <stdlib.h>
    int LLVMFuzzerTestOneInput(const char *data, size_t size) {
      if (size < 2 || data[0] != '!') return 0;
      void *volatile block = malloc(4000), *volatile next = malloc(4000);
      free(block);
      free(block);
      free(next);
      return 0;
    }`;
  const target = await loadTarget(context, targetFolder({ "harness.c": harness }));
  const stop = new AbortController();
  let faults = 0;
  await fuzz(context, target, {
    fuzzer: libFuzzer,
    seed: 1,
    seconds: 60,
    signal: stop.signal,
    async onProgress() {},
    async onFault() {
      if (++faults === 3) stop.abort();
    },
  });
  expect(faults).toBeGreaterThanOrEqual(3);
});
