import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { INPUT_FILE } from "../dist/kinds/reach/submission.js";
import { withEpisode } from "../dist/suites/episodes.js";
import { median } from "./median.js";
import { taskOf } from "./task.js";

const QUERIES = 99;

/** The median for an agent's own `verify` tool, after a first query has started the executor. */
export async function feedbackMs(context, name, batch) {
  const loaded = await taskOf(context, name, { kind: "reach", time: 10 });
  return withEpisode(loaded, "feedback", async ({ tools, workspace }) => {
    const verify = tools.find((tool) => tool.name === "verify");
    const times = [];
    for (const file of readdirSync(batch).slice(0, QUERIES + 1)) {
      writeFileSync(join(workspace.dir, INPUT_FILE), readFileSync(join(batch, file)));
      const start = performance.now();
      const reply = await verify.call({}, context.signal);
      times.push(performance.now() - start);
      if (!reply.includes('"reward"')) throw new Error(`verify gave no reward: ${reply}`);
    }
    return median(times.slice(1));
  });
}
