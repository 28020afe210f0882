// Turns a RUN step into what the build can run of it. Nothing is run here.
import { posix } from "node:path";
import { type Command, forEachChild, type ParsedScript, parse, type SyntaxNode } from "unbash";
import { BranchmarkError } from "../../../support/errors.js";
import { shellQuote } from "../../../support/text.js";
import { type Call, leaveOut, type Outcome, outcomeOf } from "./commands.js";
import type { Step } from "./dockerfile.js";
import type { Plan } from "./plan.js";
import { expand, pathOf, UNKNOWN, type Variables, withoutLauncher } from "./words.js";

/** A step with only these commands leaves nothing behind, unless their output goes to a file. */
const WITHOUT_EFFECT =
  /^(|cd|pushd|popd|set|export|unset|echo|true|:|pwd|nproc|ls|which|sleep|break|exit|test|\[|yes)$/;

/** The shell's state at a point of the step. */
interface Shell {
  cwd: string;
  variables: Variables;
}

interface Decided {
  node: Command;
  call: Call;
  outcome: Outcome;
}

/** The step runs up to the first part that cannot be followed. Packages and clones count wherever they stand in it. */
export function followRun(plan: Plan, step: Step): void {
  const text = scriptOf(step);
  const script = parse(text);
  const [error] = script.errors ?? [];
  if (error) throw new BranchmarkError(`RUN is not a valid shell command: ${error.message}`);

  const shell = { cwd: plan.cwd, variables: new Map(plan.variables) };
  const kept: Decided[] = [];
  const afterwards: string[] = [];
  let keptEnd = 0;
  let isCut = false;
  for (const part of partsOf(script)) {
    const decided = callsIn(part, shell, { text, line: step.line }).map(({ node, call }) => ({
      node,
      call,
      outcome: outcomeOf(plan, call),
    }));
    for (const { call, outcome } of decided) {
      if (isCut || outcome.type !== "refused") continue;
      const isLast = text.slice(part.end).trim() === "";
      plan.skip(step.line, call.text, isLast ? outcome.reason : `${outcome.reason}, so the step ends there`);
      isCut = true;
    }
    if (isCut) {
      afterwards.push(...decided.flatMap((each) => substitutesFor(plan, each)));
      continue;
    }
    kept.push(...decided);
    for (const { call } of decided) plan.programs.add(call.program);
    keptEnd = part.end;
  }
  if (kept.some(hasEffect)) {
    const runnable = withReplacements(isCut ? text.slice(0, keptEnd) : text, kept);
    plan.script.push(`run_step ${step.line} ${shellQuote(runnable)}`);
  }
  plan.script.push(...afterwards);
}

function scriptOf({ text, list }: Step): string {
  if (list) {
    const [shell = "", flag, script] = list;
    const isScript = /\b(ba)?sh$/.test(shell) && flag === "-c" && list.length === 3;
    return isScript && script ? script : list.map(shellQuote).join(" ");
  }
  // A here-document with no command before it is the script itself.
  return /^<<\S+\n(.*)\n.*?$/s.test(text) ? text.split("\n").slice(1, -1).join("\n") : text;
}

/** The parts between which a script can be cut: those that `;`, `&&` or `||` join. */
function partsOf({ commands }: ParsedScript): SyntaxNode[] {
  return commands.flatMap(({ command }): readonly SyntaxNode[] =>
    command.type === "AndOr" ? command.commands : [command],
  );
}

/** The simple commands in a part, in order. `shell` follows their `cd` and their assignments. */
function callsIn(node: SyntaxNode, shell: Shell, source: Pick<Call, "text" | "line">): Omit<Decided, "outcome">[] {
  // The positions in a command between backquotes may count from its own start.
  if (node.type === "Script" && node.source !== undefined) return [];
  if (node.type === "For") shell.variables.set(node.name.value, UNKNOWN);
  const isSubshell = node.type === "Subshell" || node.type === "CommandExpansion";
  const inner = isSubshell ? { ...shell, variables: new Map(shell.variables) } : shell;
  const found: Omit<Decided, "outcome">[] = [];
  forEachChild(node, (child) => void found.push(...callsIn(child, inner, source)));
  if (node.type !== "Command") return found;

  shell.variables.set("PWD", shell.cwd);
  const expanded = ({ text }: { text: string }): string => expand(text, shell.variables);
  const [program = "", ...args] = withoutLauncher([...(node.name ? [node.name] : []), ...node.args].map(expanded));
  const outputs = node.redirects.flatMap((redirect) =>
    redirect.type === "Redirect" && redirect.target && /^&?>[>|]?$/.test(redirect.operator)
      ? [expanded(redirect.target)]
      : [],
  );
  const text = source.text.slice(node.pos, node.end);
  const call = { line: source.line, text, cwd: shell.cwd, program: posix.basename(program), args, outputs };

  if (program === "cd" || program === "pushd") shell.cwd = pathOf(args[0], shell.cwd);
  if (program === "read") for (const name of args) shell.variables.set(name, UNKNOWN);
  if (program === "popd") shell.cwd = "";
  if (program === "" || program === "export") {
    for (const word of [...node.prefix, ...node.args]) {
      if (word.type === "Assignment" && word.value.type === "Word")
        shell.variables.set(word.name, expanded(word.value));
    }
  }
  return [...found, { node, call }];
}

const substitutesFor = (plan: Plan, { call, outcome }: Decided): string[] => [
  ...(outcome.type === "runs" ? [] : outcome.instead),
  ...(outcome.type === "replaced" ? [] : leaveOut(plan, call)),
];

function hasEffect({ call, outcome }: Decided): boolean {
  if (outcome.type !== "runs") return outcome.instead.length > 0;
  return call.outputs.length > 0 || !WITHOUT_EFFECT.test(call.program);
}

function withReplacements(text: string, decided: Decided[]): string {
  let result = "";
  let done = 0;
  for (const { node, outcome } of decided.toSorted((a, b) => a.node.pos - b.node.pos)) {
    // A command can lie in an argument of one that is replaced already.
    if (outcome.type === "runs" || node.pos < done) continue;
    result += text.slice(done, node.pos) + (outcome.instead.join(" && ") || "true");
    done = node.end;
  }
  return result + text.slice(done);
}
