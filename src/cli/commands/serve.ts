import type { Command } from "commander";
import type { ServiceOptions } from "../../serving/options.js";
import { plural } from "../../support/text.js";
import { addFilterOptions, type WithFilterFlags } from "../filter-options.js";
import { number } from "../option-values.js";
import { perform } from "../perform.js";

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
    .option("--idle <duration>", "an episode expires after this long without a request (default: 10m)");
  addFilterOptions(serve).action(
    (suite: string, { task, ...options }: WithFilterFlags<ServiceOptions>, command: Command) =>
      perform(command, async (branchmark) => {
        const givenToken = process.env.BRANCHMARK_TOKEN || undefined;
        const service = await branchmark.serve(suite, { ...options, tasks: task, token: givenToken });
        const { url, tasks, closed } = service;
        // Only a token that was made here is printed.
        const token = givenToken === undefined ? service.token : undefined;
        const { json } = command.optsWithGlobals<{ json?: boolean }>();
        console.log(json ? JSON.stringify({ url, token, tasks }) : describeService(url, tasks, token));
        await closed;
        return undefined;
      }),
  );
}

function describeService(url: string, tasks: number, newToken: string | undefined): string {
  const start = `Serving ${plural(tasks, "task")}. Ctrl-C stops it. A client needs`;
  if (newToken) return `${start}:\nexport BRANCHMARK_URL=${url} BRANCHMARK_TOKEN=${newToken}`;
  return `${start} the same BRANCHMARK_TOKEN, and:\nexport BRANCHMARK_URL=${url}`;
}
