import type { Command } from "commander";
import type { ServiceOptions } from "../../serving/options.js";
import { plural } from "../../support/text.js";
import { addFilterOptions, type WithFilterFlags } from "../filter-options.js";
import { number } from "../option-values.js";
import { perform } from "../perform.js";

type Flags = WithFilterFlags<ServiceOptions> & { untilStdinEnds?: boolean };

export function addServe(program: Command): void {
  const serve = program
    .command("serve")
    .description("serve a suite's tasks and rewards over HTTP; the token is $BRANCHMARK_TOKEN, or a new one")
    .argument("<suite>")
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 7576)", number)
    .option("--jobs <n>", "grades of each kind, and tool calls, at a time (default: 8 for each core)", number)
    .option("--queue <n>", "how many more may wait, before it answers 429 (default: 1024)", number)
    .option("--episodes <n>", "open episodes at a time (default: 256)", number)
    .option("--idle <duration>", "an episode expires after this long without a request (default: 10m)")
    .option("--until-stdin-ends", "stop when standard input ends, as it does when the program that holds it dies");
  addFilterOptions(serve).action((suite: string, { task, untilStdinEnds, ...options }: Flags, command: Command) =>
    perform(command, async (branchmark) => {
      if (untilStdinEnds) stopWhenStdinEnds();
      const givenToken = process.env.BRANCHMARK_TOKEN || undefined;
      const service = await branchmark.serve(suite, { ...options, tasks: task, token: givenToken });
      const { url, tasks, closed } = service;
      // Only a token that was made here is printed.
      const token = givenToken === undefined ? service.token : undefined;
      const { json } = command.optsWithGlobals<{ json?: boolean }>();
      console.log(json ? JSON.stringify({ url, token, tasks }) : describeService(url, tasks, token));
      await closed;
      return undefined;
    }).finally(() => {
      // Standard input would keep the process alive.
      if (untilStdinEnds) process.stdin.destroy();
    }),
  );
}

/** Stops as for Ctrl-C, so this also works while the targets are being prepared. */
function stopWhenStdinEnds(): void {
  // Whoever read the log may be gone too, and failing to write it must not cut the cleaning up short.
  process.stderr.on("error", () => {});
  const stop = (): boolean => process.kill(process.pid, "SIGTERM");
  process.stdin.on("end", stop).on("error", stop).resume();
}

function describeService(url: string, tasks: number, newToken: string | undefined): string {
  const start = `Serving ${plural(tasks, "task")}. Ctrl-C stops it. A client needs`;
  if (newToken) return `${start}:\nexport BRANCHMARK_URL=${url} BRANCHMARK_TOKEN=${newToken}`;
  return `${start} the same BRANCHMARK_TOKEN, and:\nexport BRANCHMARK_URL=${url}`;
}
