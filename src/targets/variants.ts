import type { Entry } from "../core/target.js";
import { AFL_PACKAGES, LLVM_BIN, llvmTool } from "../setup/toolchain.js";
import type { WrapperSettings } from "./compiler/wrapper.js";

/** Where the kit of helpers appears in a build's sandbox. */
export const KIT = "/branchmark";

/** One way to compile a target. */
export interface Variant {
  name: string;
  packages: string[];
  /** The compiler whose version identifies the build. */
  compiler: string;
  env: Record<"CC" | "CXX" | "CFLAGS" | "LIB_FUZZING_ENGINE", string> & Record<string, string>;
  wrapper?(entry: Entry): WrapperSettings;
}

const FUZZING = "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION";
const WRAPPED = { CC: `${KIT}/bin/clang`, CXX: `${KIT}/bin/clang++` };
const objects = (...names: string[]): string[] => names.map((name) => `${KIT}/${name}.o`);
const SHARED_COUNTERS = ["--wrap=main", "-z", "now", "-z", "nostart-stop-gc", "-T", `${KIT}/counters.ld`];

export const COVERAGE: Variant = {
  name: "coverage",
  packages: [],
  compiler: llvmTool("clang"),
  env: {
    ...WRAPPED,
    CFLAGS: FUZZING,
    LIB_FUZZING_ENGINE: `${KIT}/harness_main.o`,
    SANITIZER: "coverage",
    FUZZING_ENGINE: "libfuzzer",
  },
  wrapper: () => ({
    llvm: LLVM_BIN,
    // An optimiser may move a counter across an instruction that faults, and it removes frames from the stack.
    flags: [
      "-fprofile-instr-generate",
      "-fcoverage-mapping",
      "-O0",
      "-g0",
      "-fno-discard-value-names",
      "-fno-sanitize=all",
      "-fasynchronous-unwind-tables",
    ],
    replace: { "-fsanitize=fuzzer": objects("harness_main"), "-s": [], "-Wl,-s": [] },
    observeDirections: true,
    link: [...SHARED_COUNTERS, ...objects("server", "children", "memory", "pins", "probe", "io")],
  }),
};

export const LIBFUZZER: Variant = {
  name: "libfuzzer",
  packages: [],
  compiler: llvmTool("clang"),
  env: {
    ...WRAPPED,
    CFLAGS: `-O1 ${FUZZING}`,
    LIB_FUZZING_ENGINE: "-fsanitize=fuzzer",
    SANITIZER: "none",
    FUZZING_ENGINE: "libfuzzer",
  },
  wrapper: (entry) => ({
    llvm: LLVM_BIN,
    flags: ["-fsanitize=fuzzer-no-link", "-g0"],
    replace: {},
    observeDirections: false,
    link:
      entry.type === "harness"
        ? []
        : [
            ...SHARED_COUNTERS,
            ...objects("fuzz_command", "children", "io"),
            `${KIT}/fuzzer_no_main.a`,
            "-lstdc++",
            "-lm",
          ],
  }),
};

export const AFL: Variant = {
  name: "afl",
  packages: AFL_PACKAGES,
  compiler: "/usr/bin/afl-clang-fast",
  env: {
    CC: "afl-clang-fast",
    CXX: "afl-clang-fast++",
    CFLAGS: `-O1 ${FUZZING}`,
    LIB_FUZZING_ENGINE: "/usr/lib/afl/libAFLDriver.a",
    SANITIZER: "none",
    FUZZING_ENGINE: "afl",
    AFL_QUIET: "1",
  },
};
