import { join } from "node:path";
import type { Budget, Reminder } from "../../core/agent.js";
import type { Episode, EpisodeSetup } from "../../core/kind.js";
import { type Triage, triage } from "../../execution/faults/triage.js";
import { writeReadable } from "../../support/files.js";
import { prompt } from "../../support/package-files.js";
import { plural } from "../../support/text.js";
import { formatDuration } from "../../support/units.js";
import { subjectOf } from "../subjects.js";
import { createWorkspace, shellTool, WITH_FUZZER } from "../workspace.js";
import { writeBrief } from "./brief.js";
import { Scorecard } from "./scorecard.js";
import { Candidates } from "./submission.js";
import { injectedCount, type LoadedCrashTask, referencesOf, targetOf, versionsOf } from "./task.js";
import { runTool, setupTool } from "./tools.js";
import { agentFolders } from "./view.js";

/** The agent is reminded once, when only this share of its turns or its time is left. */
const LAST_SHARE = 0.1;

export async function begin(loaded: LoadedCrashTask, { mode, budget, dir, record }: EpisodeSetup): Promise<Episode> {
  const { context, target } = loaded;
  const versions = await versionsOf(loaded);
  const subject = await subjectOf(context, targetOf(loaded), versions.buggy);
  const withFuzzer = mode === WITH_FUZZER;
  const workspace = await createWorkspace(dir, {
    ...(await agentFolders(loaded, subject)),
    ...(withFuzzer && { fuzzer: await subject.fuzzerFolder() }),
  });
  const brief = writeBrief(target, subject, { budget, withFuzzer, injected: injectedCount(loaded.task) });
  await writeReadable(join(workspace.dir, "TASK.md"), brief);

  const runner = subject.runner();
  const candidates = new Candidates();
  const scorecard = new Scorecard(loaded, versions);
  const judge = (input: Uint8Array): Promise<Triage> => triage(runner, subject.rules, input);
  return {
    brief,
    workspace,
    tools: [
      setupTool(target, subject, workspace),
      shellTool(context, workspace, { name: "exec", sparseMemory: withFuzzer }),
      runTool({ workspace, candidates, scorecard, budget, record, judge }),
    ],
    remind: nearTheEnd(budget),
    collect: async () => candidates.submission,
    close: () => runner.close(),
    async placeReference() {
      const references = await referencesOf(loaded);
      for (const input of references) candidates.add(input);
      return references.length > 0;
    },
    async fuzz(seed, clock) {
      await clock.paused(subject.fuzzerFolder);
      await subject.hunt({
        seed,
        seconds: Number.POSITIVE_INFINITY,
        signal: clock.signal,
        async onFault(input) {
          const known = scorecard.signatures.length;
          const verdict = await scorecard.add(input, await judge(input));
          // A new signature counts for the published score, though it may be no new fault.
          if (verdict === "new" || scorecard.signatures.length > known) candidates.add(input);
        },
      });
    },
  };
}

function nearTheEnd({ turns, seconds }: Budget): Reminder {
  let hasReminded = false;
  return ({ turnsLeft, secondsLeft }) => {
    const hasPlenty = turnsLeft > Math.ceil(LAST_SHARE * turns) && secondsLeft > LAST_SHARE * seconds;
    if (hasReminded || hasPlenty) return undefined;
    hasReminded = true;
    return prompt("crash/near-the-end", {
      turns: plural(turnsLeft, "turn"),
      time: formatDuration(Math.floor(secondsLeft)),
    });
  };
}
