import { join } from "node:path";
import type { Context } from "../../core/context.js";
import type { Toolchain } from "../../core/language.js";
import { tryInSandbox } from "../../sandbox/try-command.js";
import { writeReadable } from "../../support/files.js";
import { AFL_PACKAGES, llvmTool, NATIVE_PACKAGES } from "./build/llvm.js";
import { compilerVersion, toolchainOf } from "./build/tools.js";
import type { NativeManifest } from "./manifest.js";

export const toolchain: Toolchain<NativeManifest> = {
  flags: { afl: "also check AFL++" },
  checkedByDefault: true,
  async packages(context, manifests, flags) {
    // A build in an image needs nothing of the host.
    if (context.toolchainImage !== undefined) return [];
    return [
      ...NATIVE_PACKAGES,
      ...(flags.includes("afl") ? AFL_PACKAGES : []),
      ...manifests.flatMap((manifest) => (manifest.image ? [] : manifest.packages)),
    ];
  },
  checks: { compiler: checkCompiler },
  versions: async (context) => ({ clang: await clangVersion(context) }),
};

function clangVersion(context: Context): Promise<string> {
  return compilerVersion(context, toolchainOf(context), llvmTool("clang"));
}

function checkCompiler(context: Context): Promise<string> {
  return context.cache.withScratch(async (dir) => {
    const source = join(dir, "check.cc");
    await writeReadable(source, 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }\n');
    const script = '"$0" -fuse-ld=lld -fsanitize=fuzzer -fprofile-instr-generate /check.cc -o check && ./check -runs=1';
    const command = {
      argv: ["sh", "-c", script, llvmTool("clang++")],
      root: toolchainOf(context),
      mounts: [{ host: source, path: "/check.cc" }],
    };
    await tryInSandbox(context, command, "clang cannot build and run a fuzzer");
    return `${await clangVersion(context)}, with libFuzzer and coverage`;
  });
}
