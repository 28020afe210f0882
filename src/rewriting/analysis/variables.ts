import { covers, type Span } from "../text/splices.js";
import { between, type Code } from "../tree/code.js";
import { plainAssignment } from "../tree/expressions.js";
import { CLOSURES, parametersOf } from "../tree/functions.js";
import type { Selector } from "../tree/grammar.js";

/** What one occurrence of a name does. */
export interface Role {
  reads: boolean;
  writes: boolean;
  /** The scope in which it declares the name, if it does. */
  declares?: Code;
  /** Whether it writes to an earlier variable of its block, and would declare a new one in any other block. */
  redeclares?: boolean;
  /** Whether the name can be unbound again afterwards. */
  erases?: boolean;
}

export const READ: Role = { reads: true, writes: false };
export const WRITE: Role = { reads: false, writes: true };

export interface Use extends Role {
  code: Code;
}

/** A name that a function, or something within one, declares. Fields and the names of a module are no variables. */
export interface Variable {
  name: string;
  scope: Code;
  /** They are in the order of the text, and include the declaration. */
  uses: Use[];
}

/** A language's rules for which variable a name means. */
export interface Scoping {
  /** Undefined for a name that cannot be a variable, such as that of a property. */
  roleOf(name: Code): Role | undefined;
  /** The scopes in which a name is looked up, innermost first. */
  scopesOf(name: Code): Code[];
  /** The outermost node of these kinds around a name holds every variable that the name can mean. */
  outermost: Selector[];
  /** Whether a statement declares each variable. Otherwise the first assignment makes one. */
  hasDeclarations: boolean;
  /** Whether a name means the variable only after its declaration, and something else before. */
  startsAtDeclaration: boolean;
  /** Whether the variable can be read anywhere in its scope without an error. */
  isHoisted(variable: Variable): boolean;
}

/** The variable that each name means. */
type NameTable = Map<Code, Variable>;

function resolve(scoping: Scoping, top: Code): NameTable {
  const uses: Use[] = [];
  for (const code of top.all("Name")) {
    const role = scoping.roleOf(code);
    if (role) uses.push({ code, ...role });
  }

  const scopes = new Map<Code, Map<string, Variable>>();
  const declare = ({ code, declares: scope }: Use): void => {
    // A scope without a parent is the file, whose names are no variables.
    if (!scope?.parent || !covers(top, scope)) return;
    const variables = scopes.get(scope) ?? new Map<string, Variable>();
    if (!variables.has(code.text)) variables.set(code.text, { name: code.text, scope, uses: [] });
    scopes.set(scope, variables);
  };
  if (!scoping.startsAtDeclaration) uses.forEach(declare);

  const table: NameTable = new Map();
  for (const use of uses) {
    if (scoping.startsAtDeclaration) declare(use);
    const visible = use.declares ? [use.declares] : scoping.scopesOf(use.code);
    const variable = visible.map((scope) => scopes.get(scope)?.get(use.code.text)).find(Boolean);
    if (!variable) continue;
    variable.uses.push(use);
    table.set(use.code, variable);
  }
  return table;
}

const nameTables = new WeakMap<Code, NameTable>();

function tableFor(scoping: Scoping, code: Code): NameTable {
  const top = [code, ...code.ancestors].findLast((each) => each.is(...scoping.outermost)) ?? code;
  const table = nameTables.get(top) ?? resolve(scoping, top);
  nameTables.set(top, table);
  return table;
}

/** Undefined for a field, a name of the module, or one that the file does not declare. */
export function variableAt(scoping: Scoping, name: Code | undefined): Variable | undefined {
  return name?.is("Name") ? tableFor(scoping, name).get(name) : undefined;
}

/** The variables that the nodes mention, in the order of their declarations. */
export function variablesIn(scoping: Scoping, nodes: Code[]): Variable[] {
  const [first] = nodes;
  if (!first) return [];
  const table = tableFor(scoping, first);
  const names = nodes.flatMap((node) => node.all("Name"));
  const variables = new Set(names.flatMap((name) => table.get(name) ?? []));
  return inDeclaredOrder([...variables]);
}

function inDeclaredOrder(variables: Variable[]): Variable[] {
  const firstUse = ({ uses }: Variable): number => uses[0]?.code.start ?? 0;
  return variables.toSorted((a, b) => firstUse(a) - firstUse(b));
}

export const usesIn = ({ uses }: Variable, span: Span): Use[] => uses.filter(({ code }) => covers(span, code));

export const usesOutside = ({ uses }: Variable, span: Span): Use[] => uses.filter(({ code }) => !covers(span, code));

export const writesOf = ({ uses }: Variable): Use[] => uses.filter((use) => use.writes);

/** The name where the variable is declared. */
export const declaredAt = ({ uses }: Variable): Code | undefined => uses.find((use) => use.declares)?.code;

export function isParameter(variable: Variable): boolean {
  const name = declaredAt(variable);
  return parametersOf(variable.scope).some((parameter) => covers(parameter, name));
}

/** The loops that can run `code` again while the variable keeps its value. */
export function loopsAround(code: Code, { scope }: Variable): Code[] {
  return between(code, scope).filter((each) => each.is("Loop"));
}

/** Whether the variable gets a value just once each time its scope is entered. */
export function isStable(variable: Variable): boolean {
  const [only, ...others] = writesOf(variable);
  return only !== undefined && others.length === 0 && loopsAround(only.code, variable).length === 0;
}

/** Whether the use is in a closure, and so may run at any later time. */
export function isCaptured({ scope }: Variable, { code }: Use): boolean {
  const isOwnName = (closure: Code): boolean => closure.field("name") === code;
  return between(code, scope).some((each) => each.is(...CLOSURES) && !isOwnName(each));
}

export function isChangedByClosure(variable: Variable): boolean {
  return writesOf(variable).some((use) => isCaptured(variable, use));
}

/** The value of the variable's first write, if that is a plain assignment. */
export function initialValue(variable: Variable): Code | undefined {
  const [first] = writesOf(variable);
  const assigned = plainAssignment(first?.code.parent);
  return assigned?.target === first?.code ? assigned?.value : undefined;
}
