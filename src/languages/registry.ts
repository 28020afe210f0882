import { extname } from "node:path";
import type { CodeStyle, LanguageName, Manifest, ManifestSupport } from "../core/language.js";
import type { Target } from "../core/target.js";
import type { CoverageSupport } from "../execution/coverage/contract.js";
import type { Syntax } from "../rewriting/faults/dialect.js";
import { BranchmarkError } from "../support/errors.js";
import { go } from "./go/language.js";
import { image } from "./image/language.js";
import { java } from "./java/language.js";
import { javascript } from "./javascript/language.js";
import { native } from "./native/language.js";
import type { ContainerSupport, FaultSupport, LanguageSupport, PartName, WitnessSupport } from "./parts.js";
import { python } from "./python/language.js";

/**
 * One entry serves all the languages that share its tools, as `native` does C and C++. Each of those is one of its `names`.
 * `image` stands for the unknown language of an imported task that brings its own container.
 * Where a project has as many files in one language as in another, `init` takes the earlier.
 */
export const LANGUAGES: [LanguageSupport, ...LanguageSupport[]] = [native, java, javascript, python, go, image];

const NAMES: LanguageName[] = LANGUAGES.flatMap((language) => language.names);

/** The language of a target or a manifest. Their schemas accept only the names that are registered. */
export function languageOf({ language }: { language: string }): LanguageSupport {
  const found = LANGUAGES.find(({ names }) => names.some(({ name }) => name === language));
  if (!found) throw new BranchmarkError(`Unknown language "${language}".`);
  return found;
}

/** The languages that a `target.yaml` can name. */
export const MANIFEST_LANGUAGES: LanguageName[] = LANGUAGES.flatMap(({ manifests, names }) => (manifests ? names : []));

export function manifestSupportOf(manifest: Pick<Manifest, "language">): ManifestSupport {
  const { manifests } = languageOf(manifest);
  if (!manifests) throw new BranchmarkError(`A target.yaml cannot have the language ${manifest.language}.`);
  return manifests;
}

/** For messages, such as "C++". */
export function titleOf(language: string): string {
  return NAMES.find(({ name }) => name === language)?.title ?? language;
}

function namesWith(part: PartName): LanguageName[] {
  return LANGUAGES.filter((language) => language[part]).flatMap((language) => language.names);
}

/** The names of the languages that have a part. */
export const languagesWith = (part: PartName): string[] => namesWith(part).map(({ name }) => name);

export const FUZZER_NAMES: string[] = LANGUAGES.flatMap((language) => language.fuzzers ?? []);

function isWrittenIn(path: string): (language: LanguageName) => boolean {
  const extension = extname(path).toLowerCase();
  return ({ code }) => code?.extensions.includes(extension) === true;
}

/** Undefined for a file that is source code in no registered language. */
export function codeStyleOf(path: string): CodeStyle | undefined {
  return NAMES.find(isWrittenIn(path))?.code;
}

/** Whether a file is source code in a language that has this part. */
export function isCodeFor(part: PartName, path: string): boolean {
  return namesWith(part).some(isWrittenIn(path));
}

/** The endings of a source file's language, and of those that share its tools, as TypeScript does JavaScript's. */
export function relatedExtensions(path: string): string[] {
  const language = LANGUAGES.find(({ names }) => names.some(isWrittenIn(path)));
  return language?.names.flatMap(({ code }) => code?.extensions ?? []) ?? [extname(path)];
}

function lacks(target: Target, what: string): never {
  throw new BranchmarkError(`${target.name} is in ${titleOf(target.language)}, and has no ${what}.`);
}

export function coverageOf(target: Target): CoverageSupport {
  return languageOf(target).coverage?.(target) ?? lacks(target, "coverage build");
}

/** To find faults, inputs are run through a harness. So a language without this part has no harness to offer. */
export function faultsOf(target: Target): FaultSupport {
  return languageOf(target).faults?.(target) ?? lacks(target, "harness");
}

export async function syntaxOf(target: Target): Promise<Syntax> {
  return languageOf(target).syntax?.(target) ?? lacks(target, "grammar for faults");
}

export function witnessOf(target: Target): WitnessSupport {
  return languageOf(target).witness?.(target) ?? lacks(target, "tests that Branchmark can run");
}

export function containerOf(target: Target): ContainerSupport {
  return languageOf(target).container?.(target) ?? lacks(target, "container of its own");
}
