import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import type { Context } from "../core/context.js";
import { LANGUAGES } from "../languages/registry.js";
import { packageVersion } from "../support/package-files.js";

/** These form the built-in agent's requests, and give its context window. */
const MODEL_LIBRARIES = [
  "@pydantic/genai-prices",
  "@ai-sdk/anthropic",
  "@ai-sdk/deepseek",
  "@ai-sdk/google",
  "@ai-sdk/openai",
  "@ai-sdk/openai-compatible",
  "@openrouter/ai-sdk-provider",
];

/** Returns the versions of what runs and grades trials on targets in these languages. */
export async function versionsFor(
  context: Context,
  languages: Set<string>,
  usesModel: boolean,
): Promise<Record<string, string>> {
  const libraries = usesModel ? await modelLibraryVersions() : {};
  return {
    branchmark: packageVersion(),
    node: process.versions.node,
    sandbox: context.sandbox.name,
    python: basename(await realpath("/usr/bin/python3")),
    ...(await toolVersions(context, languages)),
    ...libraries,
  };
}

async function toolVersions(context: Context, languages: Set<string>): Promise<Record<string, string>> {
  const versions: Record<string, string> = {};
  for (const { names, toolchain } of LANGUAGES) {
    const isUsed = names.some(({ name }) => languages.has(name));
    if (isUsed) Object.assign(versions, await toolchain?.versions?.(context));
  }
  return versions;
}

async function modelLibraryVersions(): Promise<Record<string, string>> {
  const versions: Record<string, string> = {};
  for (const library of MODEL_LIBRARIES) versions[library] = await versionOf(library);
  return versions;
}

async function versionOf(library: string): Promise<string> {
  // The manifest is looked for by its path, since not every package exports it.
  const places = createRequire(import.meta.url).resolve.paths(library) ?? [];
  const manifest = String(places.map((dir) => join(dir, library, "package.json")).find(existsSync));
  const { version }: { version: string } = JSON.parse(await readFile(manifest, "utf8"));
  return version;
}
