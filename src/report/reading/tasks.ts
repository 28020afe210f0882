import { join } from "node:path";
import { kindNamed } from "../../kinds/registry.js";
import { DEFINITION_FILE, definitionFormat } from "../../loading/bundle.js";
import type { Suite } from "../../suites/suite.js";
import { messageOf } from "../../support/errors.js";
import { inParallel } from "../../support/parallel.js";
import type { TaskInfo } from "../dataset.js";

const CONCURRENT_READS = 16;

export type TaskFacts = Pick<TaskInfo, "program" | "family" | "facets" | "summary">;

/** What a suite says of its tasks. A task never changes, so each is read once. */
export class TaskReader {
  private readonly known = new Map<string, TaskFacts>();
  private readonly domains = new Map<string, string | undefined>();

  factsOf(id: string): TaskFacts | undefined {
    return this.known.get(id);
  }

  /** Returns why some could not be read. */
  async read(suite: Suite, ids: Iterable<string>): Promise<string[]> {
    const unread = [...ids].filter((id) => !this.known.has(id));
    const problems = await inParallel(unread, CONCURRENT_READS, (id) =>
      this.readOne(suite, id).then(() => [], messageOf),
    );
    return [...new Set(problems.flat())];
  }

  private async readOne(suite: Suite, id: string): Promise<void> {
    const task = await suite.task(id);
    const { target: program } = task;
    if (!this.domains.has(program)) {
      const { domain } = await definitionFormat.read(join(suite.dir, "targets", program, DEFINITION_FILE));
      this.domains.set(program, domain);
    }
    const domain = this.domains.get(program);
    const { analysis, summary } = kindNamed(task.kind);
    this.known.set(id, {
      program,
      family: analysis.family?.(task) ?? id,
      facets: {
        ...(domain && { domain }),
        proof: task.proven ? "proven" : "unproven",
        ...Object.fromEntries(analysis.facets.map(({ key, of }) => [key, of(task)])),
      },
      summary: summary(task),
    });
  }
}
