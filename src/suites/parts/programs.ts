import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Context } from "../../core/context.js";
import type { Target } from "../../core/target.js";
import { codeStyleOf, languageOf } from "../../languages/registry.js";
import { throwIfCancelled } from "../../support/errors.js";
import { readInside, UnusableFile } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { byteView } from "../../support/text.js";
import { digestTree, listTree, TREE_LIMITS } from "../../support/tree.js";
import { obtainSource } from "../../targets/source.js";
import { linked } from "./linked.js";

/** Shorter lines are found in any program. */
const TELLING_LENGTH = 24;
/** Of the smaller source's telling lines. */
const LEAST_SHARED = 0.5;

/** Knows which targets are one program: under two names, in two releases, or with two harnesses. */
export class Programs {
  private readonly digests = new Map<string, Promise<string | undefined>>();

  private constructor(
    private readonly context: Context,
    private readonly names: Map<string, string>,
  ) {}

  static async among(context: Context, given: Target[]): Promise<Programs> {
    const targets = [...new Map(given.map((target) => [target.digest, target])).values()];
    const marks = new Map(targets.map((target) => [target, [`name ${target.name}`, ...originsOf(target)]]));
    const seen: { target: Target; lines: Set<number> }[] = [];
    for (const target of targets.length > 1 ? targets.filter((one) => !prebuiltImage(one)) : []) {
      throwIfCancelled(context.signal);
      const root = await obtainSource(context, target);
      const { lines } = await context.shared(`telling lines ${target.buildDigest}`, async () => ({
        lines: tellingLines(root),
      }));
      for (const other of seen) if (areAlike(lines, other.lines)) marks.get(target)?.push(`name ${other.target.name}`);
      seen.push({ target, lines });
    }
    const names = linked(targets, (target) => marks.get(target) ?? []).flatMap((group) => {
      const name = [...new Set(group.map((target) => target.name))].sort().join(" = ");
      return group.map(({ digest }): [string, string] => [digest, name]);
    });
    return new Programs(context, new Map(names));
  }

  /** All the names that the target's program goes by. */
  nameOf(target: Target): string {
    return this.names.get(target.digest) ?? target.name;
  }

  /** Undefined for a file that the source lacks, such as one that the build generates. */
  digestOf(target: Target, file: string): Promise<string | undefined> {
    const key = `${target.digest} ${file}`;
    const digest = this.digests.get(key) ?? this.read(target, file).then((bytes) => bytes && sha256(bytes));
    this.digests.set(key, digest);
    return digest;
  }

  private async read(target: Target, file: string): Promise<Buffer | undefined> {
    if (file.startsWith("../")) return undefined;
    return readInside(await obtainSource(this.context, target), file, TREE_LIMITS.fileBytes).catch((error: unknown) => {
      if (error instanceof UnusableFile) return undefined;
      throw error;
    });
  }
}

/** Such a target has no source. */
const prebuiltImage = (target: Target): string | undefined => languageOf(target).container?.(target).prebuiltImage;

/** Where a source comes from, whatever the release. */
function originsOf(target: Target): string[] {
  const { source, bundle } = target;
  const image = prebuiltImage(target);
  if (image) return [`image ${image.replace(/(:[^:/@]*)?(@.*)?$/, "")}`];
  if (source.type === "git") return [`git ${source.url.replace(/(\.git)?\/?$/, "")}`, `commit ${source.commit}`];
  if (source.type === "bundled") {
    const root = join(bundle, "source");
    return [`tree ${digestTree(root)}`];
  }
  const { sha256, debian, npm, pypi } = source;
  const names = { sha256, debian: debian?.split("_")[0], npm: npm?.replace(/@[^@]*$/, ""), pypi: pypi?.split("==")[0] };
  return Object.entries(names).flatMap(([registry, name]) => (name ? [`${registry} ${name}`] : []));
}

function tellingLines(root: string): Set<number> {
  const lines = new Set<number>();
  for (const { path, type } of listTree(root)) {
    if (type !== "file" || !codeStyleOf(path)) continue;
    for (const line of byteView(readFileSync(join(root, path))).split("\n")) {
      const text = line.replace(/\s+/g, "");
      if (text.length >= TELLING_LENGTH) lines.add(crc32(text) | 0);
    }
  }
  return lines;
}

function areAlike(a: Set<number>, b: Set<number>): boolean {
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  let shared = 0;
  for (const line of smaller) if (larger.has(line)) shared++;
  return shared > LEAST_SHARED * smaller.size;
}
