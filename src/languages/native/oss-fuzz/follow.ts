// Reads a Dockerfile's steps in order, and writes the script that does the same in the sandbox.
import { join } from "node:path";
import { BranchmarkError } from "../../../support/errors.js";
import { shellQuote } from "../../../support/text.js";
import { followCopy } from "./copy-step.js";
import type { Step } from "./dockerfile.js";
import { FOLDER_VARIABLES, type Layout, Plan, SET_BY_BUILD } from "./plan.js";
import { followRun } from "./run-step.js";
import { canBeWritten, deferred, expand, forShell, isReadOnly, pathOf, type Variables } from "./words.js";

const BASE_IMAGE = /oss-fuzz-base\/base-builder([:@]|\s|$)/;
/** The values that Docker gives to an ARG of these names. */
const PLATFORM = { TARGETPLATFORM: "linux/amd64", TARGETOS: "linux", TARGETARCH: "amd64" };
const FIXED = [...SET_BY_BUILD, ...Object.keys(FOLDER_VARIABLES)];

/** `dir` is the folder of the Dockerfile. */
export function follow(steps: Step[], dir: string, layout?: Layout): Plan {
  const plan = new Plan(layout);
  const firstStage = steps.findIndex(({ keyword }) => keyword === "FROM");
  const defaults: Variables = new Map(Object.entries(PLATFORM));
  for (const { name, value } of steps.slice(0, firstStage).flatMap(({ variables }) => variables)) {
    if (value !== undefined) defaults.set(name, expand(value, defaults));
  }
  /** An ARG is set for the Dockerfile's steps, and not for `build.sh`. */
  const temporary = new Set<string>();

  const followStep = (step: Step): void => {
    const { keyword } = step;
    if (keyword === "RUN") followRun(plan, step);
    else if (keyword === "COPY" || keyword === "ADD") followCopy(plan, step, dir);
    else if (keyword === "WORKDIR") followWorkdir(plan, step);
    else if (keyword === "ENV" || keyword === "ARG") followVariables(plan, step, defaults, temporary);
    else if (keyword === "SHELL") followShell(plan, step);
    // The other instructions, such as LABEL and CMD, change no file.
  };
  plan.script.push("work_in /src");
  for (const step of stepsOfLastImage(plan, steps.slice(firstStage), defaults)) {
    try {
      followStep(step);
    } catch (error) {
      if (!(error instanceof BranchmarkError)) throw error;
      throw new BranchmarkError(`${join(dir, "Dockerfile")}, line ${step.line}: ${error.message}.`);
    }
  }
  if (temporary.size > 0) plan.script.push(`unset ${[...temporary].join(" ")}`);
  return plan;
}

/** The steps of the last stage, after those of the stages that it is built on. */
function stepsOfLastImage(plan: Plan, steps: Step[], defaults: Variables): Step[] {
  const starts = steps.flatMap(({ keyword }, index) => (keyword === "FROM" ? [index] : []));
  const stages = starts.map((start, index) => steps.slice(start, starts[index + 1]));
  const followed: Step[] = [];
  let base: { line: number; image: string } | undefined;
  for (const [from, ...own] of stages.toReversed()) {
    if (!from) continue;
    const [image = "", , name] = expand(from.text, defaults).split(/\s+/);
    if (base && base.image.toLowerCase() !== name?.toLowerCase()) {
      plan.skip(from.line, `FROM ${from.text}`, "starts a stage that is not built");
      continue;
    }
    followed.unshift(...own);
    base = { line: from.line, image };
  }
  if (base && !BASE_IMAGE.test(base.image))
    plan.skip(
      base.line,
      `FROM ${base.image}`,
      "has more than the tools for C and C++, which are all that the build gets",
    );
  return followed;
}

function followWorkdir(plan: Plan, { line, text }: Step): void {
  const path = pathOf(expand(text, plan.variables), plan.cwd);
  if (!path || (isReadOnly(path) && path !== "/")) {
    plan.skip(line, `WORKDIR ${text}`, "is not a folder in which a build can write");
  } else if (path !== plan.cwd) {
    plan.script.push(`work_in ${shellQuote(path)}`);
  }
  plan.cwd = path;
}

function followVariables(plan: Plan, step: Step, defaults: Variables, temporary: Set<string>): void {
  const { line, keyword, text } = step;
  const before = new Map(plan.variables);
  for (const { name, value: written } of step.variables) {
    if (!/^[A-Za-z_]\w*$/.test(name) || (keyword === "ENV" && written === undefined))
      throw new BranchmarkError(`expected NAME=VALUE after ${keyword}`);
    const value = written === undefined ? defaults.get(name) : expand(written, before);
    const isOverridden = keyword === "ARG" && before.has(name) && !temporary.has(name);
    if (value === undefined || isOverridden || value === before.get(name)) continue;
    if (FIXED.includes(name) || !canBeWritten(value)) {
      const reason = FIXED.includes(name)
        ? `sets ${name}, which each build sets itself`
        : "has a value that cannot be worked out";
      plan.skip(line, `${keyword} ${text}`, reason);
      continue;
    }
    plan.script.push(`export ${name}=${forShell(value)}`);
    // A variable that the build defines keeps standing for itself, or a later use would add this value twice.
    if (before.get(name) !== deferred(name)) plan.variables.set(name, value);
    if (keyword === "ARG") temporary.add(name);
    else temporary.delete(name);
  }
}

function followShell(plan: Plan, { list }: Step): void {
  if (!list?.length) throw new BranchmarkError('SHELL needs a list such as ["/bin/bash", "-c"]');
  plan.script.push(`STEP_SHELL=(${list.map(shellQuote).join(" ")})`);
}
