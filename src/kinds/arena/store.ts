import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../support/files.js";
import { StoredFormat } from "../../support/stored.js";
import { Sha256 } from "../../support/validation.js";
import { LIMITS } from "./limits.js";
import { MOST_PICKED } from "./runs.js";
import { SubmissionQuota, type Timed } from "./submission.js";

const Listed = z.object({ sha256: Sha256, seconds: z.number(), description: z.string().optional() });
const journalFormat = new StoredFormat(
  "arena-journal",
  1,
  z.object({ queries: z.int(), inputs: z.array(Listed), findings: z.array(Listed) }),
);

/** What an agent has handed in so far. It lies where the agent cannot write, and a later try reads it back. */
export class Store {
  queries = 0;
  readonly inputs = new Map<string, Timed>();
  readonly findings = new Map<string, Timed>();
  private readonly quotas = { inputs: new SubmissionQuota(), findings: new SubmissionQuota() };
  private readonly unsaved: Timed[] = [];

  private constructor(private readonly dir: string) {}

  static async open(dir: string): Promise<Store> {
    const store = new Store(dir);
    const journal = await journalFormat.readIfPresent(join(dir, "journal.json"));
    const read = async (listed: z.infer<typeof Listed>): Promise<Timed> => ({
      ...listed,
      bytes: await readFile(join(dir, listed.sha256)),
    });
    for (const listed of journal?.inputs ?? []) store.addInput(await read(listed));
    for (const listed of journal?.findings ?? []) store.addFinding(await read(listed));
    store.queries = journal?.queries ?? 0;
    store.unsaved.length = 0;
    return store;
  }

  /** Returns false if the input does not fit into the submission. */
  addInput(input: Timed): boolean {
    const fits = this.quotas.inputs.take(input.bytes);
    if (!fits) return false;
    this.inputs.set(input.sha256, input);
    this.unsaved.push(input);
    return true;
  }

  /**
   * Returns false if the finding does not fit. Inputs that merely failed have a limit of their own, so that they never
   * crowd out what an agent describes.
   */
  addFinding(finding: Timed): boolean {
    const earlier = this.findings.get(finding.sha256);
    const isDescribed = finding.description !== undefined;
    if (earlier && !isDescribed) return true;
    const alike = [...this.findings.values()].filter(
      (other) => other !== earlier && (other.description !== undefined) === isDescribed,
    );
    if (alike.length >= (isDescribed ? LIMITS.findings : MOST_PICKED)) return false;
    const fits = earlier !== undefined || this.quotas.findings.take(finding.bytes);
    if (!fits) return false;
    this.findings.set(finding.sha256, finding);
    this.unsaved.push(finding);
    return true;
  }

  /** The journal is written last, so that every input which it lists is on the disk. */
  async save(): Promise<void> {
    for (const { sha256, bytes } of this.unsaved.splice(0)) await writeAtomic(join(this.dir, sha256), bytes);
    const listed = (entries: Map<string, Timed>) => [...entries.values()].map(({ bytes: _, ...entry }) => entry);
    const journal = { queries: this.queries, inputs: listed(this.inputs), findings: listed(this.findings) };
    await journalFormat.write(join(this.dir, "journal.json"), journal);
  }
}
