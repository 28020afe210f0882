import { join } from "node:path";
import type { Context } from "./core/context.js";
import { isNative, type Language } from "./core/target.js";
import { runClient } from "./languages/interpreted/package-manager.js";
import { jdkPackages, mavenPackages } from "./languages/java/build/installed.js";
import { hostJdk, portableJdk } from "./languages/java/build/jdk.js";
import { compiledExtension, hostMaven } from "./languages/java/build/maven/run.js";
import { NODE_ENV, nodeMount } from "./languages/javascript/interpreter.js";
import { compilerVersion, toolchainOf } from "./languages/native/build/toolchain.js";
import { findManifest } from "./loading/load.js";
import { exec, succeeded } from "./sandbox/exec.js";
import { missingPackages } from "./setup/packages.js";
import { AFL_PACKAGES, llvmTool, NATIVE_PACKAGES, PIP_PACKAGES, SANDBOX_PACKAGES } from "./setup/toolchain.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "./support/errors.js";
import { writeReadable } from "./support/files.js";
import { lastLines } from "./support/text.js";
import { GiB } from "./support/units.js";
import { readManifest } from "./targets/manifest.js";

export interface DoctorRequest {
  /** Also check the packages that these targets' builds need. If none is in C or C++, clang is not checked. */
  targets?: string[];
  /** Also check AFL++. */
  afl?: boolean;
  /** Also check the JDK and Maven. */
  java?: boolean;
}

export interface Diagnosis {
  ok: boolean;
  checks: { name: string; ok: boolean; detail: string }[];
  missingPackages: string[];
}

const LIMITS = { wallSeconds: 300, memoryBytes: 2 * GiB, processes: 64, fileBytes: GiB };

/** Checks the toolchain by using it. Each check needs those before it, so the first failure is the last check. */
export async function doctor(context: Context, request: DoctorRequest = {}): Promise<Diagnosis> {
  const { targets = [], afl } = request;
  const manifests = await Promise.all(targets.map(async (name) => readManifest(await findManifest(name))));
  const uses = (...languages: Language[]): boolean => manifests.some(({ language }) => languages.includes(language));
  const java = request.java || uses("java");
  const native = afl || manifests.length === 0 || uses("c", "cpp");
  const onHost = context.toolchainImage === undefined;
  const packages = [
    ...new Set([
      ...SANDBOX_PACKAGES.filter((name) => name !== "bubblewrap" || context.sandbox.name === name),
      "git",
      ...(native && onHost ? NATIVE_PACKAGES : []),
      ...(java ? [...(await jdkPackages()), ...(await mavenPackages())] : []),
      ...(uses("python") ? PIP_PACKAGES : []),
      ...(afl && onHost ? AFL_PACKAGES : []),
      ...manifests.flatMap((manifest) => (isNative(manifest) && (manifest.image || !onHost) ? [] : manifest.packages)),
    ]),
  ];
  const steps: Record<string, () => Promise<string>> = {
    packages: () => context.requirePackages(packages).then(() => packages.join(", ")),
    sandbox: () => checkSandbox(context),
    ...(native && { compiler: () => checkCompiler(context) }),
    ...(java && { jdk: () => checkJdk(context), maven: () => checkMaven(context) }),
    ...(uses("javascript", "typescript") && { node: () => checkNode(context) }),
  };
  const checks: Diagnosis["checks"] = [];
  for (const [name, step] of Object.entries(steps)) {
    checks.push(
      await step().then(
        (detail) => ({ name, ok: true, detail }),
        (error: unknown) => ({ name, ok: false, detail: messageOf(error) }),
      ),
    );
    throwIfCancelled(context.signal);
    if (!checks.at(-1)?.ok) break;
  }
  return { ok: checks.every((check) => check.ok), checks, missingPackages: await missingPackages(packages) };
}

async function checkSandbox({ sandbox, signal }: Context): Promise<string> {
  const result = await exec(sandbox, { argv: ["python3", "--version"], root: "agent", limits: LIMITS, signal });
  if (!succeeded(result))
    throw new BranchmarkError(`Python does not run in the sandbox:\n${lastLines(result.stderr.text, 5)}`);
  return `${sandbox.name}, with ${result.stdout.text.trim()}`;
}

function checkCompiler(context: Context): Promise<string> {
  const { sandbox, cache, signal } = context;
  const root = toolchainOf(context);
  return cache.withScratch(async (dir) => {
    const source = join(dir, "check.cc");
    await writeReadable(source, 'extern "C" int LLVMFuzzerTestOneInput() { return 0; }\n');
    const script = '"$0" -fuse-ld=lld -fsanitize=fuzzer -fprofile-instr-generate /check.cc -o check && ./check -runs=1';
    const mounts = [{ host: source, path: "/check.cc" }];
    const result = await exec(sandbox, {
      argv: ["sh", "-c", script, llvmTool("clang++")],
      root,
      mounts,
      limits: LIMITS,
      signal,
    });
    if (!succeeded(result))
      throw new BranchmarkError(`clang cannot build and run a fuzzer:\n${lastLines(result.stderr.text, 8)}`);
    return `${await compilerVersion(context, root, llvmTool("clang"))}, with libFuzzer and coverage`;
  });
}

async function checkJdk(context: Context): Promise<string> {
  const installed = await hostJdk(context);
  const { home } = await portableJdk(context, installed);
  const script = "echo 'class C { public static void main(String[] a) {} }' > C.java && javac C.java && java C";
  const result = await exec(context.sandbox, {
    argv: ["sh", "-c", script],
    root: "agent",
    mounts: [{ host: home, path: "/jdk" }],
    env: { PATH: "/jdk/bin:/usr/bin", LD_LIBRARY_PATH: "/jdk/native", JAVA_TOOL_OPTIONS: "-Xmx256m -XX:+UseSerialGC" },
    limits: LIMITS,
    signal: context.signal,
  });
  if (!succeeded(result)) {
    const output = lastLines(result.stdout.text + result.stderr.text, 8);
    throw new BranchmarkError(`The JDK in ${installed.home} does not run in the sandbox:\n${output}`);
  }
  return `JDK ${installed.feature}, from ${installed.home}`;
}

async function checkNode(context: Context): Promise<string> {
  const { sandbox, signal } = context;
  const mounts = [await nodeMount(context)];
  const result = await exec(sandbox, {
    argv: ["node", "-p", "process.version"],
    root: "agent",
    mounts,
    env: NODE_ENV,
    limits: LIMITS,
    signal,
  });
  if (!succeeded(result))
    throw new BranchmarkError(`${process.execPath} does not run in the sandbox:\n${lastLines(result.stderr.text, 8)}`);
  return `Node.js ${result.stdout.text.trim()}, with npm ${(await runClient("npm", ["npm", "--version"], { signal })).trim()}`;
}

async function checkMaven(context: Context): Promise<string> {
  const jdk = await hostJdk(context);
  await compiledExtension(context, jdk);
  return `Maven ${(await hostMaven(context, jdk)).version}`;
}
