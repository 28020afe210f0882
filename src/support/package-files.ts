import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { digestOf } from "./hash.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The path of a file that ships with Branchmark. */
export function packageFile(...parts: string[]): string {
  return join(ROOT, ...parts);
}

export function packageVersion(): string {
  const manifest: { version: string } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
  return manifest.version;
}

/** A digest of the prompts that `names` select. Each name is a folder of `prompts/`, or one prompt. */
export function promptDigest(...names: string[]): string {
  const all = readdirSync(packageFile("prompts"), { recursive: true, encoding: "utf8" }).sort();
  const chosen = all.filter((file) => /\.(md|yaml)$/.test(file) && names.some((name) => file.startsWith(name)));
  const contents = chosen.map((file) => [file, readFileSync(packageFile("prompts", file), "utf8")]);
  return digestOf(contents).slice(0, 16);
}

/** Fills the `{{name}}` slots of a file that ships with Branchmark in one pass, so that a value is never read as a template. */
export function template(path: string, values: Record<string, string | number> = {}): string {
  return readFileSync(packageFile(path), "utf8")
    .replace(/\{\{(\w+)\}\}/g, (_, slot: string) => {
      if (values[slot] === undefined) throw new Error(`${path} has no value for ${slot}`);
      return String(values[slot]);
    })
    .trim();
}

export const prompt = (name: string, values: Record<string, string | number> = {}): string =>
  template(`prompts/${name}.md`, values);
