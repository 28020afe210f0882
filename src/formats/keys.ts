import type { Context } from "../core/context.js";
import type { Suite } from "../suites/suite.js";
import { refuseStrayKeys } from "../targets/key-record.js";

export async function refuseKeysIn(context: Context, suite: Suite): Promise<void> {
  const names = new Set((await suite.tasks()).map(({ target }) => target));
  for (const name of names) await refuseStrayKeys(await suite.target(name, context));
}
