import type { Context } from "../../core/context.js";
import type { Source, Target } from "../../core/target.js";
import type { Files } from "../../core/task.js";
import { BranchmarkError } from "../../support/errors.js";
import { obtainSource } from "../../targets/source.js";
import { assignOne } from "../assignments.js";
import { licenseOf } from "./licenses.js";
import type { Split } from "./splits.js";

/** Where a program came from, and on what terms. */
export interface SourceFacts {
  name: string;
  language: string;
  revision: string;
  addresses: string[];
  /** Undefined where its name is not known. */
  license: string | undefined;
  licenseFiles: Files;
}

function revisionOf({ source, digest }: Target): string {
  if (source.type === "git") return `commit ${source.commit}`;
  if (source.type === "archive") return `SHA-256 ${source.sha256}`;
  return `target digest ${digest}`;
}

/** A card is for others to read, so it has no path of this machine, and no login or token. */
function publicAddress(address: string): string[] {
  const [, overSsh] = /^(?:[\w.-]+@)?([\w-]+\.[\w.-]+:(?!\/\/).+)$/.exec(address) ?? [];
  if (overSsh) return [overSsh];
  if (!URL.canParse(address)) return [];
  const { protocol, host, pathname } = new URL(address);
  return protocol === "file:" ? [] : [`${protocol}//${host}${pathname}`];
}

export function addressesOf(source: Source): string[] {
  if (source.type === "bundled") return [];
  if (source.type === "git") return publicAddress(source.url);
  const registries = Object.entries({ npm: source.npm, PyPI: source.pypi, Debian: source.debian });
  const packages = registries.flatMap(([registry, name]) => (name ? [`${registry}: ${name}`] : []));
  return [...source.urls.flatMap(publicAddress), ...packages];
}

async function targetsOf(context: Context, splits: Split[]): Promise<Map<string, Target>> {
  const targets = new Map<string, Target>();
  for (const { suite, tasks } of splits) {
    for (const name of new Set(tasks.map(({ target }) => target))) {
      const target = await suite.target(name, context);
      const earlier = targets.get(name);
      if (earlier && revisionOf(earlier) !== revisionOf(target))
        throw new BranchmarkError(
          `${suite.name} has another version of ${name} than an earlier split. Export them apart.`,
        );
      targets.set(name, target);
    }
  }
  return targets;
}

/** By the target's name. `licenses` are the values of `--license`. */
export async function sourcesOf(
  context: Context,
  splits: Split[],
  licenses: string[],
): Promise<Map<string, SourceFacts>> {
  const targets = await targetsOf(context, splits);
  const stated = assignOne("--license", licenses, [...targets.keys()]);
  const sources = new Map<string, SourceFacts>();
  for (const [name, target] of targets) {
    const found = await licenseOf(target.source, await obtainSource(context, target));
    sources.set(name, {
      name,
      language: target.language,
      revision: revisionOf(target),
      addresses: addressesOf(target.source),
      license: stated.get(name) ?? found.name,
      licenseFiles: found.files,
    });
  }
  return sources;
}
