import type { Runs } from "../reading/runs.js";
import { forPage } from "./page.js";

interface Snapshot {
  revision: string;
  json: string;
}

/** After a scan comes a pause this many times as long, so that a viewer never slows a large run down. */
const PAUSE_FACTOR = 9;

/** The runs as they are now, for any number of pages. Nothing is read while no page asks. */
export class LiveData {
  private last: Snapshot | undefined;
  private reading: Promise<Snapshot> | undefined;
  private pausedUntil = 0;

  constructor(
    private readonly runs: Runs,
    private readonly signal: AbortSignal,
  ) {}

  async current(): Promise<Snapshot> {
    if (this.last && performance.now() < this.pausedUntil) return this.last;
    this.reading ??= this.read().finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  private async read(): Promise<Snapshot> {
    const start = performance.now();
    const { revision, dataset } = await this.runs.read(this.signal);
    // The first scan reads every file, so its duration does not predict that of the next.
    if (this.last) this.pausedUntil = performance.now() + PAUSE_FACTOR * (performance.now() - start);
    if (this.last?.revision !== revision)
      this.last = { revision, json: JSON.stringify({ revision, dataset: forPage(dataset, this.runs) }) };
    return this.last;
  }
}
