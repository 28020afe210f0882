import { createPatch, OMIT_HEADERS } from "diff";
import type { Usage } from "../../../../core/agent.js";
import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { totalUsage } from "../../../../core/usage.js";
import type { Variant } from "../../../../execution/project.js";
import { prompt } from "../../../../support/package-files.js";
import type { Injected, Order } from "../author.js";
import { confirm } from "../confirm.js";
import type { Register } from "../duplicates.js";
import { checkFixed, expose, listFailures } from "../exposure.js";
import { suspectFiles } from "../hiding.js";
import { chooseWitness } from "../witness.js";
import { Dropped, type Workshop } from "../workshop.js";
import { commission } from "./commission.js";
import { demands, excerpt, explain } from "./feedback.js";
import { checkBug, checkDiscretion, hostOf } from "./inspection.js";
import type { Lead } from "./leads.js";
import { mark, twinsOf, withEndingsOf } from "./marked.js";

const TRIES = 3;
const TESTS_NAMED = 3;

export interface AgentBug extends Injected {
  /** The workshop, reading an agent's duals. */
  shop: Workshop;
  fixed: Variant;
}

/** Each try starts from the clean project, and is told what became of those before it. Throws `Dropped`. */
export async function injectBug(
  shop: Workshop,
  agent: AgentJobRunner,
  register: Register,
  order: Order<Lead>,
): Promise<AgentBug & { tries: number; usage: Usage }> {
  const { bugType, family, source, functions } = order.candidate;
  const spent: Usage[] = [];
  const earlier: string[] = [];
  for (let tries = 1; ; tries++) {
    const { result, text, usage } = await commission(shop, agent, {
      id: `${family}-bug-${tries}`,
      title: `${bugType} in ${source.path}, try ${tries} for ${family}`,
      source,
      testFile: shop.trace.reaching(functions)[0]?.path ?? "",
      start: source.text,
      brief: (checks) => writeBrief(shop, order.candidate, earlier, checks),
      validate: (edited) => validate(shop, register, order, withEndingsOf(source.text, edited)),
      describe: ({ bare }) => prompt("inject/accepted", { failures: excerpt(listFailures(bare.failures)) }),
    });
    spent.push(usage);
    if (!(result instanceof Dropped)) return { ...result, tries, usage: totalUsage(spent) };
    if (tries === TRIES || result.reason === "declined") throw result;
    const options = { headerOptions: OMIT_HEADERS, maxEditLength: 1000 };
    const patch = createPatch("", source.text, text ?? source.text, undefined, undefined, options) ?? "";
    earlier.push(prompt("inject/earlier", { number: tries, patch: excerpt(patch), verdict: explain(result) }));
  }
}

async function validate(given: Workshop, register: Register, order: Order<Lead>, buggy: string): Promise<AgentBug> {
  const { kind, bugType, family, source, functions } = order.candidate;
  checkBug(source, buggy, kind);
  checkDiscretion(source, buggy);
  const offered = given.project.functions.flatMap((own, index) =>
    functions.includes(index) ? [{ ...own, index }] : [],
  );
  const host = hostOf(source.text, buggy, offered);
  register.check(family, source.path, buggy);

  const twins = (marked: string): ReturnType<typeof twinsOf> => twinsOf(marked, source.text, host.name);
  const shop = { ...given, rewriter: { ...given.rewriter, twins } };
  const candidate = { kind, bugType, family, source, function: host.index };
  const bare = await expose(shop, candidate, mark(buggy, source.text));
  const witness = await chooseWitness(shop, candidate, bare, order);
  const fixed = await checkFixed(shop, candidate, bare);
  const suspects = await suspectFiles(shop, [candidate.source.path], bare);
  await confirm(shop, witness, { exposure: bare, fixed }, suspects);
  return { shop, candidate, bare, witness, suspects, fixed };
}

function writeBrief({ target, project, trace }: Workshop, lead: Lead, earlier: string[], checks: number): string {
  const { kind, source } = lead;
  const functions = lead.functions.flatMap((index) => {
    const own = project.functions[index];
    const tests = trace.reaching([index]).map(({ path }) => `\`${path}\``);
    const more = tests.length > TESTS_NAMED ? ` and ${tests.length - TESTS_NAMED} more` : "";
    return own
      ? `- \`${own.name}\`, lines ${own.line}-${own.lastLine}: ${tests.slice(0, TESTS_NAMED).join(", ")}${more}`
      : [];
  });
  const touches = kind.touches.map((text) => `\`${text}\``).join(", ");
  return prompt("inject/bug", {
    target: target.name,
    title: kind.title,
    description: kind.description,
    demands: demands({
      ...kind,
      required: [...kind.required, ...(touches ? [prompt("inject/touches", { touches })] : [])],
    }),
    file: source.path,
    functions: functions.join("\n"),
    api: kind.changesApi ? "" : prompt("inject/same-api"),
    rules: prompt("inject/rules", { file: source.path, checks }),
    earlier: earlier.join("\n\n"),
  });
}
