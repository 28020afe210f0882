import type { ToolDefinition } from "../../core/agent.js";
import type { Trial } from "../../core/trial.js";
import { withEpisode } from "../../suites/episodes.js";
import { countBy } from "../../support/collections.js";
import { BranchmarkError, throwIfCancelled } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { toolsOf } from "../tools.js";
import type { Event } from "./events.js";
import type { ExportedRun } from "./exported-run.js";

export const isBuiltin = ({ agent }: Trial): boolean => agent === "builtin";

type Found = { tools: ToolDefinition[] } | { problem: string };

/** An agent can add tools as it goes. Of two with one name, the later stands. */
function recordedIn(events: Event[]): ToolDefinition[] | undefined {
  const lists = events.filter((event) => event.type === "tools");
  if (lists.length === 0) return undefined;
  const byName = new Map(lists.flatMap(({ tools }) => tools).map((tool) => [tool.name, tool]));
  return [...byName.values()];
}

/**
 * Finds the tools that a model was offered. A transcript of the first release does not have them, but the built-in
 * agent's are those of its task, so the suite can give them.
 */
export class ToolFinder {
  private readonly ofTasks = new Map<string, Found>();
  /** What was found for each trial whose transcript has no tools, by its id. */
  private readonly unrecorded = new Map<string, Found>();

  constructor(private readonly run: ExportedRun) {}

  /** Undefined where they are not known, or no model was called. */
  async find(trial: Trial, events: Event[]): Promise<ToolDefinition[] | undefined> {
    const recorded = recordedIn(events);
    if (recorded || !events.some(({ type }) => type === "usage")) return recorded;
    const found = isBuiltin(trial) ? await this.ofTask(trial) : { problem: "Their transcripts have none." };
    this.unrecorded.set(trial.id, found);
    return "tools" in found ? found.tools : undefined;
  }

  notes(): string[] {
    const noteOn = (found: Found): string => {
      if ("problem" in found) return `No tool definitions. ${found.problem}`;
      return "The transcripts have no tool definitions, so the suite gave them, in today's wording.";
    };
    const counts = countBy(this.unrecorded.values(), noteOn);
    return Object.entries(counts).map(([note, count]) => `${plural(count, "trial")}: ${note}`);
  }

  private async ofTask(trial: Trial): Promise<Found> {
    const key = `${trial.task} ${trial.mode}`;
    const found = this.ofTasks.get(key) ?? (await this.fromSuite(trial));
    this.ofTasks.set(key, found);
    return found;
  }

  private async fromSuite({ task, mode }: Trial): Promise<Found> {
    const { context, suite } = this.run;
    if (!suite) return { problem: "The run's suite has them, and --suite names one that has moved." };
    try {
      const loaded = await suite.load(context, task);
      return { tools: await withEpisode(loaded, mode, async (episode) => toolsOf(episode)) };
    } catch (error) {
      throwIfCancelled(context.signal);
      if (!(error instanceof BranchmarkError)) throw error;
      return { problem: `The suite has them, but its task cannot be opened here. ${error.message}` };
    }
  }
}
