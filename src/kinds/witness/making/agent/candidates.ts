import type { SourceFunction } from "../../../../execution/project.js";
import { groupBy } from "../../../../support/collections.js";
import { shuffled } from "../../../../support/random.js";
import { linesOf } from "../../../tokens.js";
import { BUG_TYPES } from "../../taxonomy.js";
import { type Candidate, familyOf, type Survey, testBudgetShare } from "../candidates.js";
import { type IndexedFunction, indexedFunctions, type Setup } from "../setup.js";
import { readSource, type SourceFile } from "../source.js";
import { type BugGuidance, bugTypeOfSpec, builtInGuidance, guidanceOfSpec, isFor } from "./specs.js";
import { mentionsAny } from "./view-tokens.js";

/** This is enough for an agent to find a good place, and few enough that two agents are not offered the same one. */
const FUNCTIONS_OFFERED = 8;

/** A candidate for an agent: neighbouring functions of one file, which quick and passing tests enter. */
export interface AgentCandidate extends Candidate {
  guidance: BugGuidance;
  /** Each candidate is paid for, so those that seem to have a place for the bug go first. */
  isPromising: boolean;
}

type Wanted = Pick<AgentCandidate, "bugType" | "guidance">;

/** `agentTerms` are all that could make an agent put another bug in the same place. */
export function surveyFunctions(setup: Setup, agentTerms: unknown): Survey<AgentCandidate> {
  const { project, rewriter, trace, options } = setup;
  const wanted = wantedBugTypes(setup);
  const files = new Set(project.productionFiles.filter((path) => !rewriter.isTooDeep(readSource(project, path).view)));
  const functions = indexedFunctions(project).filter(({ path }) => files.has(path));
  const usable = functions.filter(({ index }) => testBudgetShare(setup, index) !== undefined);
  usable.sort((a, b) => a.line - b.line);

  const found: AgentCandidate[] = [];
  for (const [path, inFile] of groupBy(usable, (entry) => entry.path)) {
    const source = readSource(project, path);
    for (const { bugType, guidance } of wanted) {
      const isPromising = promiseTest(setup, source, { bugType, guidance });
      for (const group of groupsOf(inFile)) {
        const firstLines = group.map(({ line }) => line);
        found.push({
          bugType,
          guidance,
          family: familyOf(setup, { ...bugType, ...guidance }, path, firstLines, agentTerms),
          source,
          functions: group.map(({ index }) => index),
          lines: Math.max(...group.map(({ line, lastLine }) => lastLine - line + 1)),
          isPromising: group.some(isPromising),
        });
      }
    }
  }

  const queue = shuffled(found, options.seed, (next) => `${next.bugType.name} ${next.source.path} ${next.functions}`);
  queue.sort((a, b) => Number(b.isPromising) - Number(a.isPromising));
  const reached = functions.filter(({ index }) => trace.reaching([index]).length > 0).length;
  return {
    candidates: groupBy(queue, ({ bugType }) => bugType.name),
    sites: new Map(wanted.map(({ bugType }) => [bugType.name, { all: functions.length, reached }])),
  };
}

/** The user's own bug types, and then the built-in ones, as far as they are asked for and suit the language. */
function wantedBugTypes({ options, rewriter, target }: Setup): Wanted[] {
  const specs = options.specs.bugTypes.filter((spec) => isFor(target.language, spec));
  const builtIn = BUG_TYPES.filter((bugType) => rewriter.bugTypes.some(({ name }) => name === bugType.name));
  const all = [
    ...specs.map((spec) => ({ bugType: bugTypeOfSpec(spec), guidance: guidanceOfSpec(spec) })),
    ...builtIn.map((bugType) => ({ bugType, guidance: builtInGuidance(bugType.name) })),
  ];
  return all.filter(({ bugType }) => options.bugType.includes(bugType.name));
}

function* groupsOf(functions: IndexedFunction[]): Iterable<IndexedFunction[]> {
  for (let start = 0; start < functions.length; start += FUNCTIONS_OFFERED)
    yield functions.slice(start, start + FUNCTIONS_OFFERED);
}

/** A function is promising if the rules see a site in it. A user's own type has no rules, so its words are looked for. */
function promiseTest(
  { rewriter }: Setup,
  { view, path }: SourceFile,
  { bugType, guidance }: Wanted,
): (entry: SourceFunction) => boolean {
  const sites = rewriter.bugTypes.find(({ name }) => name === bugType.name)?.sites(view);
  if (sites) return ({ lastLine }) => sites.some((site) => site.function.last === lastLine);
  const lines = linesOf(view);
  return ({ line, lastLine }) => mentionsAny([lines.slice(line - 1, lastLine).join("")], guidance.touches, path);
}
