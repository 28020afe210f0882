import { type Variable, variableAt } from "../../../rewriting/analysis/variables.js";
import { covers } from "../../../rewriting/text/splices.js";
import type { Code } from "../../../rewriting/tree/code.js";
import {
  type Binary,
  binary,
  calledName,
  isCallee,
  isConstant,
  isLogical,
  isNull,
  isOwner,
  isPath,
  isSelf,
  isTested,
  lastName,
  measured,
  ownerOf,
  signOf,
} from "../../../rewriting/tree/expressions.js";
import { scoping } from "./scoping.js";

/** A place where TypeScript may learn more about a name or a path than its declaration says. */
export interface Narrowing {
  at: Code;
  subject: Code;
}

/** A test of such a property tells which member of a union its object is. */
const isDiscriminant = (path: Code): boolean => /^(success|ok|valid|done|is[A-Z]\w*)$/.test(lastName(path));

/** The object that a test of this path may tell about. */
function holderOf(path: Code): Code {
  const owner = ownerOf(path);
  return owner && !isSelf(owner) ? owner : path;
}

function subjectOfComparison(path: Code, { left, operator, right }: Binary): Code | undefined {
  if (operator === "instanceof") return left === path ? path : undefined;
  if (operator === "in") return right === path ? path : undefined;
  if (isConstant(path) || /^[A-Z]/.test(path.text)) return undefined;
  return isNull(left === path ? right : left) ? path : holderOf(path);
}

/** What the checker learns about from this occurrence of a path, if anything. */
function subjectAt(path: Code): Code | undefined {
  const parent = path.parent ?? path;
  if (measured(path) || isOwner(path) || isCallee(path)) return undefined;
  if (signOf(parent) === "typeof") return path;
  if (parent.parent?.is("Switch")) return holderOf(path);

  const operation = binary(parent);
  if (operation && /^([=!]==?|in|instanceof)$/.test(operation.operator)) return subjectOfComparison(path, operation);
  if (isTested(path) || (isLogical(parent) && operation?.left === path))
    return isDiscriminant(path) ? holderOf(path) : path;
  if (parent.is("Arguments")) return /^(is|has|assert)/.test(calledName(parent.parent)) ? path : undefined;
  return parent.is("Assignment") && path.fills("left") ? path : undefined;
}

function findNarrowings(top: Code): Narrowing[] {
  return top.all("identifier", "Member").flatMap((at) => {
    const subject = isPath(at) ? subjectAt(at) : undefined;
    return subject ? { at, subject } : [];
  });
}

const narrowingsByFunction = new WeakMap<Code, Narrowing[]>();

/** All narrowings in the outermost function around `code`. */
export function narrowingsNear(code: Code): Narrowing[] {
  const top = [code, ...code.ancestors].findLast((each) => each.is("Function")) ?? code;
  const found = narrowingsByFunction.get(top) ?? findNarrowings(top);
  narrowingsByFunction.set(top, found);
  return found;
}

/** The variable that a path starts with, such as `a` for `a.b.c`. */
export function variableOfPath(path: Code): Variable | undefined {
  const owner = ownerOf(path);
  return owner ? variableOfPath(owner) : variableAt(scoping, path);
}

/** The uses of a narrowing's subject within `code` that may rely on it. */
export function usesAfter({ at, subject }: Narrowing, code: Code): Code[] {
  const isSubject = (use: Code): boolean =>
    use.text === subject.text && variableOfPath(use) === variableOfPath(subject);
  // A use within the test itself does not rely on it, unless the test is an operand of `&&` or `||`.
  const isInTest = (use: Code): boolean => !isLogical(at.parent) && covers(at.parent ?? at, use);
  return code.all("Name", "Member").filter((use) => use.start >= at.end && isSubject(use) && !isInTest(use));
}
