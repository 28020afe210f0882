import { buildTarget } from "../../src/languages/native/build/build.js";
import { llvmTool } from "../../src/languages/native/build/llvm.js";
import { invocation } from "../../src/languages/native/invocation.js";
import { exec } from "../../src/sandbox/exec.js";
import { shellQuote } from "../../src/support/text.js";
import { GiB } from "../../src/support/units.js";

/** A coverage build with nothing of ours in it: plain clang, and libFuzzer to run the files. */
const STOCK = {
  name: "stock",
  packages: [],
  compiler: llvmTool("clang"),
  env: {
    CC: llvmTool("clang"),
    CXX: llvmTool("clang++"),
    CFLAGS: "-O0 -fprofile-instr-generate -fcoverage-mapping -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION",
    LIB_FUZZING_ENGINE: "-fsanitize=fuzzer",
  },
};

/** mruby asks whether a string lies between `etext` and `edata`, which depends on the linker. Coverage builds use lld. */
const READS_ITS_LAYOUT = ["mruby"];
const STOCK_WITH_LLD = {
  ...STOCK,
  env: { ...STOCK.env, CFLAGS: `${STOCK.env.CFLAGS} -fuse-ld=lld -Qunused-arguments` },
};

/** stb_image decodes some JPEG files from memory it never wrote, where libFuzzer has left other bytes than zeros. */
const READS_UNWRITTEN_MEMORY = ["stb-image"];
const ZEROED_ALLOCATIONS = { GLIBC_TUNABLES: "glibc.malloc.tcache_count=0:glibc.malloc.perturb=255" };

// As in the executor, each input finds /tmp empty. libpcap's harness has a branch on whether its file is still there.
const script = (run) => `
  set -e
  cd /tmp
  export LLVM_PROFILE_FILE=/tmp/.llvm/%m.profraw
  for input in /corpus/*; do
    { ${run}; } >/dev/null 2>&1
    for left in /tmp/*; do [ ! -e "$left" ] || rm -r "$left"; done
  done
  "$1" merge /tmp/.llvm/*.profraw -o /tmp/all.profdata
  "$2" export "$0" -instr-profile /tmp/all.profdata $3`;

/** A command may end with any status, but not by a signal, which leaves no profile. */
const runOf = (target) =>
  target.entry.type === "command"
    ? `cp "$input" /tmp/input; ${invocation(target).map(shellQuote).join(" ")} </tmp/input || [ $? -le 128 ] || [ $? -gt 192 ]`
    : '"$0" "$input"';

/** What llvm-cov exports after each file in `corpus` has run in a process of its own. */
export async function llvmCov(context, target, corpus, flags = "-summary-only") {
  const { out } = await buildTarget(context, target, READS_ITS_LAYOUT.includes(target.name) ? STOCK_WITH_LLD : STOCK);
  const result = await exec(context.sandbox, {
    argv: [
      "sh",
      "-c",
      script(runOf(target)),
      `/out/${target.entry.program}`,
      llvmTool("llvm-profdata"),
      llvmTool("llvm-cov"),
      flags,
    ],
    root: "toolchain",
    env: READS_UNWRITTEN_MEMORY.includes(target.name) ? ZEROED_ALLOCATIONS : {},
    mounts: [
      { host: out, path: "/out" },
      { host: corpus, path: "/corpus" },
    ],
    limits: { memoryBytes: 8 * GiB, processes: 256, fileBytes: GiB },
    outputBytes: GiB,
  });
  if (result.code !== 0) throw new Error(`The LLVM tools failed with ${result.code}: ${result.stderr.text}`);
  return JSON.parse(result.stdout.text).data[0];
}

export async function llvmTotals(context, target, corpus) {
  const { totals } = await llvmCov(context, target, corpus);
  const names = ["regions", "lines", "branches", "functions"];
  return Object.fromEntries(names.map((name) => [name, { covered: totals[name].covered, count: totals[name].count }]));
}
