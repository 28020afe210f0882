import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { stringify } from "yaml";
import type { Context } from "../core/context.js";
import type { Draft, SkippedStep } from "../core/language.js";
import { MANIFEST_LANGUAGES, manifestSupportOf } from "../languages/registry.js";
import { BranchmarkError, choose, systemCode, UsageError } from "../support/errors.js";
import { statIfPresent } from "../support/files.js";
import { printable } from "../support/text.js";
import { alternatives, MANIFEST } from "../targets/manifest.js";
import { ownFiles, recipesOf, recognise } from "./recognise.js";

export interface InitOptions {
  /** The project's language, as `target.yaml` names it. By default it is recognised from the project's files. */
  language?: string;
  /** For an OSS-Fuzz folder: `DIR` stands in for the project's own clone, and `NAME=DIR` for another. */
  source?: string | string[];
}

export interface InitResult {
  /** The path of the new `target.yaml`. */
  path: string;
  name: string;
  language: string;
  /** Such as "maven" or "cmake". */
  buildSystem: string;
  /** What the user must still fill in or check. It is empty if the file is ready. */
  todo: string[];
  /** For an OSS-Fuzz folder: the steps and options that the target leaves out. */
  notFollowed?: SkippedStep[];
}

type WrittenDraft = Omit<Draft, "fields"> & { name: string; text: string };

const MAX_NAME_LENGTH = 100;

/** A first `target.yaml` for a project's folder, as text. Nothing is written. */
export async function draftManifest(dir: string, { language }: InitOptions = {}): Promise<WrittenDraft> {
  const named = language ? choose("language", language, MANIFEST_LANGUAGES) : undefined;
  const files = await ownFiles(dir);
  const support = named ? manifestSupportOf({ language: named.name }) : recognise(files);
  if (!support) {
    const titles = alternatives(MANIFEST_LANGUAGES.map(({ title }) => title));
    throw new BranchmarkError(`${dir} holds no ${MANIFEST}, and no source in ${titles}.`);
  }
  return written(nameFor(dir), await support.draft(dir, files, named?.name));
}

export const describeSkipped = ({ file, line, step, reason }: SkippedStep): string =>
  `Not followed: ${file}, line ${line}: \`${step}\` ${reason}.`;

function written(name: string, { fields, ...draft }: Draft): WrittenDraft {
  const todo = [...draft.missing, ...draft.toCheck].map((step) => `To do: ${step}`);
  const skipped = (draft.notFollowed ?? []).map(describeSkipped);
  const notes = [...todo, ...skipped].map((note) => `# ${printable(note).replaceAll("\n", " ")}\n`).join("");
  const text = stringify({ name, language: draft.language, source: { path: "." }, ...fields }, { lineWidth: 0 });
  return { ...draft, name, text: notes + text };
}

async function draftAny(context: Context, dir: string, options: InitOptions): Promise<WrittenDraft> {
  const sources = [options.source ?? []].flat();
  const recipes = await recipesOf(dir);
  if (!recipes && sources.length > 0)
    throw new UsageError(`--source is for an OSS-Fuzz folder, and ${dir} has no project.yaml and Dockerfile of one.`);
  if (!recipes) return draftManifest(dir, options);
  const name = nameFor(dir);
  return written(name, await recipes.draft(context, { dir, name, language: options.language, sources }));
}

/** Writes a `target.yaml` into a project's own folder. */
export async function initTarget(context: Context, dir: string, options: InitOptions = {}): Promise<InitResult> {
  if (!(await statIfPresent(dir))?.isDirectory()) throw new BranchmarkError(`${dir} is not a folder.`);
  const path = join(dir, MANIFEST);
  const alreadyExists = new BranchmarkError(`${path} exists already. Edit it, or remove it to start again.`);
  if (existsSync(path)) throw alreadyExists;

  const { name, language, buildSystem, missing, toCheck, notFollowed, text } = await draftAny(context, dir, options);
  await writeFile(path, text, { flag: "wx" }).catch((error: unknown) => {
    throw systemCode(error) === "EEXIST" ? alreadyExists : error;
  });
  return { path, name, language, buildSystem, todo: [...missing, ...toCheck], ...(notFollowed && { notFollowed }) };
}

function nameFor(dir: string): string {
  const name = basename(resolve(dir))
    .replace(/[^\w.+-]+/g, "-")
    .replace(/^[^A-Za-z0-9]+|-+$/g, "");
  return name.slice(0, MAX_NAME_LENGTH) || "project";
}
