import { createPatch, OMIT_HEADERS } from "diff";
import type { Usage } from "../../../../core/agent.js";
import type { AgentJobRunner } from "../../../../core/agent-job.js";
import { totalUsage } from "../../../../core/usage.js";
import type { Variant } from "../../../../execution/project.js";
import { prompt } from "../../../../support/package-files.js";
import { bytesOf } from "../../../../support/text.js";
import type { Injected, PlannedTry } from "../bug-maker.js";
import { confirm } from "../confirm.js";
import { WitnessDrop } from "../drop.js";
import { bugDigestOf, type DuplicateIndex } from "../duplicates.js";
import { checkFixed, expose } from "../exposure.js";
import { suspectFiles } from "../hiding.js";
import { type IndexedFunction, indexedFunctions, type Setup } from "../setup.js";
import { textOf } from "../source.js";
import { chooseWitness } from "../witness.js";
import type { AgentCandidate } from "./candidates.js";
import { requestEdit } from "./edit-request.js";
import { acceptance, excerpt, listDemands, refusal } from "./feedback.js";
import { checkBug, checkNoHints, editedFunction } from "./inspection.js";
import { mark, twinsOf, withEndingsOf } from "./marked.js";

const MAX_TRIES = 3;
/** A brief names so many of the test files that run each function. */
const MAX_TESTS_NAMED = 3;
/** An earlier try that changed more lines than this is described without its patch. */
const MAX_SHOWN_EDIT_LINES = 1000;

export interface AgentBug extends Injected {
  /** A setup whose `twinsOf` reads the agent's markers in this bug's file. */
  setup: Setup;
  fixed: Variant;
}

/** Each try starts from the clean project, and is told what became of those before it. Throws `WitnessDrop`. */
export async function injectBug(
  setup: Setup,
  agent: AgentJobRunner,
  duplicates: DuplicateIndex,
  planned: PlannedTry<AgentCandidate>,
): Promise<AgentBug & { tries: number; usage: Usage }> {
  const { bugType, family, source, functions } = planned.candidate;
  const usages: Usage[] = [];
  const earlierTries: string[] = [];
  for (let tries = 1; ; tries++) {
    const { result, view, usage } = await requestEdit(setup, agent, {
      id: `${family}-bug-${tries}`,
      title: `${bugType.name} in ${source.path}, try ${tries} for ${family}`,
      source,
      testFile: setup.trace.reaching(functions)[0]?.path ?? "",
      start: source.view,
      brief: (checks) => writeBrief(setup, planned.candidate, earlierTries, checks),
      validate: (edited) => validate(setup, duplicates, planned, withEndingsOf(source.view, edited)),
      describe: ({ bare }) => acceptance(bare),
    });
    usages.push(usage);
    if (!(result instanceof WitnessDrop)) return { ...result, tries, usage: totalUsage(usages) };
    if (tries === MAX_TRIES || result.reason === "declined") throw result;
    const patch = excerpt(shownPatch(source.view, view ?? source.view));
    earlierTries.push(prompt("inject/earlier", { number: tries, patch, verdict: refusal(result) }));
  }
}

function shownPatch(before: string, after: string): string {
  const options = { headerOptions: OMIT_HEADERS, maxEditLength: MAX_SHOWN_EDIT_LINES };
  return textOf(createPatch("", before, after, undefined, undefined, options) ?? "");
}

function offeredFunctions({ project }: Setup, { functions }: AgentCandidate): IndexedFunction[] {
  const all = indexedFunctions(project);
  return functions.flatMap((index) => all[index] ?? []);
}

async function validate(
  common: Setup,
  duplicates: DuplicateIndex,
  planned: PlannedTry<AgentCandidate>,
  buggy: string,
): Promise<AgentBug> {
  const { bugType, guidance, family, source } = planned.candidate;
  checkBug(source, buggy, guidance);
  checkNoHints(source, buggy);
  const offered = offeredFunctions(common, planned.candidate).sort((a, b) => a.index - b.index);
  const edited = editedFunction(source.view, buggy, offered);
  const bugDigest = bugDigestOf(source.path, bytesOf(buggy));
  if (duplicates.isDuplicate({ bugDigest, family })) throw new WitnessDrop("duplicate");

  const setup: Setup = { ...common, twinsOf: (dual) => twinsOf(dual, source.view, edited.name) };
  const bug = { bugType, family, source, function: edited.index };
  const bare = await expose(setup, bug, mark(buggy, source.view));
  const witness = await chooseWitness(setup, { family: bug.family, functions: [bug.function] }, bare, planned);
  const fixed = await checkFixed(setup, bug, bare);
  const suspects = await suspectFiles(setup, [source.path], bare);
  await confirm(setup, witness, { exposure: bare, fixed }, { exposing: suspects });
  return { setup, bug, bare, witness, suspects, fixed };
}

const asCode = (text: string): string => `\`${text}\``;

function describeFunction({ trace }: Setup, { name, line, lastLine, index }: IndexedFunction): string {
  const tests = trace.reaching([index]).map(({ path }) => asCode(path));
  const named = tests.slice(0, MAX_TESTS_NAMED).join(", ");
  const more = tests.length > MAX_TESTS_NAMED ? ` and ${tests.length - MAX_TESTS_NAMED} more` : "";
  return `- ${asCode(name)}, lines ${line}-${lastLine}: ${named}${more}`;
}

function writeBrief(setup: Setup, candidate: AgentCandidate, earlierTries: string[], checks: number): string {
  const { bugType, guidance, source } = candidate;
  const functions = offeredFunctions(setup, candidate).map((entry) => describeFunction(setup, entry));
  const required = [...guidance.required];
  if (guidance.touches.length > 0)
    required.push(prompt("inject/touches", { touches: guidance.touches.map(asCode).join(", ") }));
  return prompt("inject/bug", {
    target: setup.target.name,
    title: bugType.title,
    description: bugType.description,
    demands: listDemands({ required, forbidden: guidance.forbidden }),
    file: source.path,
    functions: functions.join("\n"),
    api: bugType.changesApi ? "" : prompt("inject/same-api"),
    rules: prompt("inject/rules", { file: source.path, checks }),
    earlier: earlierTries.join("\n\n"),
  });
}
