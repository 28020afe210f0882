import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import type { Context } from "../core/context.js";
import type { Language } from "../core/target.js";
import { defaultJdk } from "../languages/java/build/installed.js";
import { compilerVersion, toolchainOf } from "../languages/native/build/toolchain.js";
import { llvmTool } from "../setup/toolchain.js";
import { packageVersion } from "../support/package-files.js";

/** These form the built-in agent's requests, and give its context window. */
const MODEL_LIBRARIES = [
  "@pydantic/genai-prices",
  "@ai-sdk/anthropic",
  "@ai-sdk/google",
  "@ai-sdk/openai",
  "@ai-sdk/openai-compatible",
];

/** The versions of what runs and grades trials on targets in these languages. */
export async function versionsFor(
  context: Context,
  languages: Set<Language>,
  usesModel: boolean,
): Promise<Record<string, string>> {
  const libraries = await Promise.all(
    (usesModel ? MODEL_LIBRARIES : []).map(async (name) => [name, await versionOf(name)]),
  );
  return {
    branchmark: packageVersion(),
    node: process.versions.node,
    sandbox: context.sandbox.name,
    python: basename(await realpath("/usr/bin/python3")),
    ...((languages.has("c") || languages.has("cpp")) && {
      clang: await compilerVersion(context, toolchainOf(context), llvmTool("clang")),
    }),
    ...(languages.has("java") && { jdk: String((await defaultJdk()).feature) }),
    ...Object.fromEntries(libraries),
  };
}

async function versionOf(library: string): Promise<string> {
  // Not every package exports its manifest.
  const places = createRequire(import.meta.url).resolve.paths(library) ?? [];
  const manifest = String(places.map((dir) => join(dir, library, "package.json")).find(existsSync));
  return (JSON.parse(await readFile(manifest, "utf8")) as { version: string }).version;
}
