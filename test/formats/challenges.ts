import { FAULTY } from "../crash/targets.js";
import { bench, under } from "./samples.js";

const { "harness.c": HARNESS, ...SOURCE } = FAULTY;

// In the published form: two steps, the script's own flags, and the name that the harness had before its release.
const BUILD = `#!/bin/bash
set -euo pipefail
# The overflow needs a long word.
if [ "$1" = build-libs ]; then
  cp -r /src/faulty /src/faulty-asan
  cd /src/faulty-asan
  clang -g -O0 -fsanitize=address,fuzzer-no-link -c faulty.c
  exit
fi
mkdir -p "/out/$2"
clang -g -O2 -fsanitize=fuzzer,address -I /src/faulty /src/harness/overflow_fuzzer.c /src/faulty-asan/faulty.o -o "/out/$2/harness"
`;

export const WITHOUT_SOURCE = { "bench.yaml": bench(), "harness/harness.c": HARNESS, "harness/build.sh": BUILD };
export const CHALLENGE = { ...WITHOUT_SOURCE, ...under("src", SOURCE) };
export { SOURCE };
