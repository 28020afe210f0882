import type { FaultRules, Sanitizer } from "../../../core/faults.js";
import { digestOf } from "../../../support/hash.js";
import type { WrapperSettings } from "../compiler/wrapper.js";
import type { Entry } from "../definition.js";
import { AFL_PACKAGES, LLVM_BIN, llvmTool } from "./llvm.js";

/** Where our support files appear in a build's sandbox. */
export const SUPPORT_DIR = "/branchmark";

/** One way to compile a target. */
export interface Variant {
  name: string;
  packages: string[];
  /** The compiler whose version identifies the build. */
  compiler: string;
  env: Record<"CC" | "CXX" | "CFLAGS" | "LIB_FUZZING_ENGINE", string> & Record<string, string>;
  wrapper?(entry: Entry): WrapperSettings;
  /** Whether the source is kept as the build left it, for agents to read. */
  keepsView?: boolean;
  /** Whether the programs that the build runs may have a sanitizer. */
  sanitized?: boolean;
}

const FUZZING = "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION";
const WRAPPED = { CC: `${SUPPORT_DIR}/bin/clang`, CXX: `${SUPPORT_DIR}/bin/clang++` };
const objects = (...names: string[]): string[] => names.map((name) => `${SUPPORT_DIR}/${name}.o`);
/** Links our own `main` in place of libFuzzer's, and drops the flags that would strip the symbols. */
const OUR_ENGINE = { "-fsanitize=fuzzer": objects("harness_main"), "-s": [], "-Wl,-s": [] };
const SHARED_COUNTERS = ["--wrap=main", "-z", "now", "-z", "nostart-stop-gc", "-T", `${SUPPORT_DIR}/counters.ld`];

export const COVERAGE: Variant = {
  name: "coverage",
  keepsView: true,
  packages: [],
  compiler: llvmTool("clang"),
  env: {
    ...WRAPPED,
    CFLAGS: FUZZING,
    LIB_FUZZING_ENGINE: `${SUPPORT_DIR}/harness_main.o`,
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
    replace: OUR_ENGINE,
    observeDirections: true,
    link: [...SHARED_COUNTERS, ...objects("server", "serving", "children", "memory", "pins", "probe", "io")],
  }),
};

/** What a plain command is linked with, so that libFuzzer can drive its `main`. */
const COMMAND_ADAPTER = [
  ...SHARED_COUNTERS,
  ...objects("fuzz_command", "children", "io"),
  `${SUPPORT_DIR}/fuzzer_no_main.a`,
  "-lstdc++",
  "-lm",
];

export const LIBFUZZER = {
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
  wrapper: (entry: Entry): WrapperSettings => ({
    llvm: LLVM_BIN,
    flags: ["-fsanitize=fuzzer-no-link", "-g0"],
    replace: {},
    observeDirections: false,
    link: entry.type === "harness" ? [] : COMMAND_ADAPTER,
  }),
} satisfies Variant;

type SanitizerSettings = Pick<FaultRules, "sanitizers" | "disabledChecks" | "optimized">;

/** A build with no sanitizer still needs their runtime, to report signals. This check links it, and finds next to nothing. */
const RUNTIME_ONLY = "nullability-assign";

function sanitizerFlags({ sanitizers, disabledChecks, optimized }: SanitizerSettings): string[] {
  // Without an optimiser `object-size` does nothing. Where verdicts come from such a build, a fuzzer must not stop at it either.
  const disabled = optimized ? disabledChecks : ["object-size", ...disabledChecks];
  return [
    `-fsanitize=${sanitizers.join(",") || RUNTIME_ONLY}`,
    ...(disabled.length > 0 ? [`-fno-sanitize=${disabled.join(",")}`] : []),
    "-fno-sanitize-recover=all",
    // A code generator that the build runs may have undefined behaviour too, and must not stop at it.
    // Our own runs set `halt_on_error`.
    ...(sanitizers.includes("undefined") ? ["-fsanitize-recover=undefined"] : []),
    "-fno-sanitize-trap=all",
  ];
}

/** Builds are told apart by this name. */
function nameOf({ sanitizers, disabledChecks, optimized }: SanitizerSettings): string {
  const name = [...sanitizers, ...(optimized ? ["optimized"] : [])].join("+") || "plain";
  return disabledChecks.length === 0 ? name : `${name}-${digestOf(disabledChecks).slice(0, 6)}`;
}

/** Leak detection is off during a build, since the short-lived tools that it compiles and runs often leak. */
const sanitizerEnv = (sanitizers: Sanitizer[]): Record<string, string> => ({
  SANITIZER: sanitizers[0] ?? "none",
  ASAN_OPTIONS: "detect_leaks=0",
});

const STACK_TRACE_FLAGS = ["-gline-tables-only", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer"];

/** The build that verdicts on crashes come from. */
export function sanitized(settings: SanitizerSettings): Variant {
  return {
    name: nameOf(settings),
    keepsView: true,
    sanitized: true,
    packages: [],
    compiler: llvmTool("clang"),
    env: { ...COVERAGE.env, ...sanitizerEnv(settings.sanitizers) },
    wrapper: () => ({
      llvm: LLVM_BIN,
      // An optimiser removes faults whose result is unused, and frames with them.
      flags: [
        "-fno-sanitize=all",
        ...sanitizerFlags(settings),
        ...(settings.optimized ? [] : ["-O0"]),
        ...STACK_TRACE_FLAGS,
        "-fasynchronous-unwind-tables",
      ],
      replace: OUR_ENGINE,
      observeDirections: false,
      link: [
        ...["_exit", "_Exit", "raise", "kill", "killpg", "pthread_kill"].map((name) => `--wrap=${name}`),
        ...["-z", "now"],
        ...objects("fault_server", "serving", "reports", "samples", "switches", "children", "io"),
      ],
    }),
  };
}

export function sanitizedFuzzing(settings: SanitizerSettings): Variant {
  return {
    ...LIBFUZZER,
    name: `libfuzzer+${nameOf(settings)}`,
    sanitized: true,
    env: { ...LIBFUZZER.env, ...sanitizerEnv(settings.sanitizers) },
    wrapper: (entry) => ({
      ...LIBFUZZER.wrapper(entry),
      flags: [...sanitizerFlags(settings), "-fsanitize=fuzzer-no-link", ...STACK_TRACE_FLAGS],
    }),
  };
}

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
