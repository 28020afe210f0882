import { type Code, covers } from "../../../rewriting/code.js";
import {
  binary,
  calledName,
  calleeOf,
  FUNCTIONS,
  isConstant,
  isLogical,
  isNothing,
  isPath,
  isTested,
  lastName,
  measured,
  ownerOf,
} from "../../../rewriting/scripting/shapes.js";
import { variableAt } from "../../../rewriting/scripting/variables.js";
import { scoping } from "./scoping.js";

/** A place where TypeScript may learn more about a name or a path than its declaration says. */
export interface Narrowing {
  at: Code;
  subject: Code;
}

const isDiscriminant = (path: Code): boolean => /^(success|ok|valid|done|is[A-Z]\w*)$/.test(lastName(path));

function subjectAt(path: Code): Code | undefined {
  const parent = path.parent ?? path;
  const holder = ownerOf(path)?.is("this") ? path : (ownerOf(path) ?? path);
  const compared = binary(parent);
  if (measured(path) || ownerOf(parent) === path || calleeOf(parent) === path) return undefined;
  if (parent.operator === "typeof" || parent.parent?.is("switch_statement")) return parent.operator ? path : holder;
  if (compared && /^[=!]=/.test(compared.operator)) {
    const other = compared.left === path ? compared.right : compared.left;
    return isConstant(path) || /^[A-Z]/.test(path.text) ? undefined : isNothing(other) ? path : holder;
  }
  if (compared?.operator === "instanceof" || compared?.operator === "in")
    return (compared.left === path) === (compared.operator === "instanceof") ? path : undefined;
  if (isTested(path) || (isLogical(parent) && compared?.left === path)) return isDiscriminant(path) ? holder : path;
  if (parent.is("arguments")) return /^(is|has|assert)/.test(calledName(parent.parent)) ? path : undefined;
  return parent.is("assignment_expression", "augmented_assignment_expression") && path.fills("left") ? path : undefined;
}

const known = new WeakMap<Code, Narrowing[]>();

/** All narrowings in the outermost function around `code`. */
export function narrowingsNear(code: Code): Narrowing[] {
  const top = [code, ...code.ancestors].findLast((each) => each.is(...FUNCTIONS)) ?? code;
  const found =
    known.get(top) ??
    top.all("identifier", "member_expression").flatMap((at) => {
      const subject = isPath(at) ? subjectAt(at) : undefined;
      return subject ? { at, subject } : [];
    });
  known.set(top, found);
  return found;
}

export const rootOf = (path: Code): Code => (ownerOf(path) ? rootOf(ownerOf(path) ?? path) : path);

/** The later uses of a narrowing's subject within `code`. */
export function usesAfter({ at, subject }: Narrowing, code: Code): Code[] {
  const variable = variableAt(scoping, rootOf(subject));
  return code
    .all(subject.kind, "shorthand_property_identifier")
    .filter(
      (use) =>
        use.start >= at.end &&
        use.text === subject.text &&
        variableAt(scoping, rootOf(use)) === variable &&
        !covers(at.parent ?? at, isLogical(at.parent) ? undefined : use),
    );
}
