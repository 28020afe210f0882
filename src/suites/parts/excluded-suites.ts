// A suite records which suites `make --exclude` kept it apart from, so that a later `make` keeps it apart too.
import { join, relative } from "node:path";
import { z } from "zod";
import { BranchmarkError, messageOf } from "../../support/errors.js";
import { absoluteSuite, isStarter } from "../../support/starters.js";
import { StoredFormat } from "../../support/stored.js";
import { Suite } from "../suite.js";

const FILE = "private/excluded.json";
/** Each suite is given by a starter's name, or a path from the suite that excludes it. */
const excludedFormat = new StoredFormat("excluded", 1, z.object({ suites: z.array(z.string()) }));

/** The suites that earlier commands kept `out` apart from, and those `given` to this one. */
export async function allExcluded(out: string, given: string[]): Promise<string[]> {
  const stored = await excludedFormat.readIfPresent(join(out, FILE));
  const earlier = (stored?.suites ?? []).map((suite) => absoluteSuite(suite, out));
  for (const suite of earlier) {
    await Suite.open(suite).catch((error: unknown) => {
      const remedy = `If it has moved, remove ${join(out, FILE)} and give --exclude again.`;
      throw new BranchmarkError(`${out} is kept apart from another suite. ${messageOf(error)} ${remedy}`);
    });
  }
  return [...new Set([...earlier, ...given.map((suite) => absoluteSuite(suite))])];
}

export function rememberExcluded(out: string, suites: string[]): Promise<void> {
  const portable = suites.map((suite) => (isStarter(suite) ? suite : relative(out, suite)));
  return excludedFormat.write(join(out, FILE), { suites: portable });
}
