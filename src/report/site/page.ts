import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { BranchmarkError } from "../../support/errors.js";
import { unlessMissing } from "../../support/files.js";
import { packageFile } from "../../support/package-files.js";
import type { Dataset } from "../dataset.js";
import type { Runs } from "../reading/runs.js";
import type { OfflineData } from "./page-data.js";

async function readBuilt(name: string): Promise<string> {
  const text = await unlessMissing(readFile(packageFile("viewer/dist", name), "utf8"));
  if (text === undefined) throw new BranchmarkError("The viewer has not been built. Run `npm run build`.");
  return text;
}

const inScript = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");

/** The whole page. Without data, it asks its server. Its policy lets no other script run, and nothing be fetched from elsewhere. */
export async function pageWith(data?: OfflineData): Promise<string> {
  const script = (await readBuilt("viewer.js")).replace(/<(?=\/script|!--)/gi, "\\x3c");
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  if (!data) policy.push("connect-src 'self'");
  const slots: Record<string, string> = {
    policy: `"${policy.join("; ")}"`,
    style: await readBuilt("viewer.css"),
    data: inScript(data ? { format: "branchmark.report", version: 1, ...data } : null),
    licences: inScript(await readBuilt("licences.md")),
    script,
  };
  // A slot is a string or a comment, so that the template is valid as it stands.
  return (await readBuilt("page.html")).replace(/(?:"|\/\*)@(\w+)(?:"|\*\/)/g, (_, slot: string) => slots[slot] ?? "");
}

/** Names each run and suite by its folder's name alone, since a page is passed on or photographed. */
export function withoutPaths(text: string, runs: Runs): string {
  const names = runs.readers.flatMap(({ dir, name, suiteDirs }) => [
    ...[dir, resolve(dir)].map((path) => [path.replace(/(?<=.)\/+$/, ""), name] as const),
    ...suiteDirs.map((path) => [path, resolve(path).split("/").at(-1) ?? ""] as const),
  ]);
  return names
    .filter(([path]) => path.includes("/"))
    .sort(([a], [b]) => b.length - a.length)
    .reduce((rest, [path, name]) => rest.replaceAll(path, () => name), text);
}

/** The dataset as a page gets it, without the paths of this machine. */
export function forPage({ boards, warnings }: Dataset, runs: Runs): Dataset {
  return {
    boards: boards.map((board) => ({ ...board, entries: board.entries.map((it) => ({ ...it, run: it.runName })) })),
    warnings: warnings.map((warning) => withoutPaths(warning, runs)),
  };
}
