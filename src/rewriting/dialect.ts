import type { Scoping, Variable } from "./analysis/variables.js";
import type { Change } from "./bugs/mutation.js";
import type { Cut } from "./cut.js";
import type { Probing } from "./probing.js";
import type { Span, Splice } from "./text/splices.js";
import type { Code } from "./tree/code.js";
import type { HelperPlace, Writer } from "./writer.js";

// What a language tells the rewriting engine. Bug types and operators use nothing else of a language, besides its `Grammar`.

/** One parsed file, and all about it that differs between languages. */
export interface Dialect {
  root: Code;
  scoping: Scoping;
  types: Types;
  write: Writer;
  library: Library;
  probing: Probing;
  /** Absent for a language whose classes do not define their own equality and hash. */
  valueClasses?: ValueClasses;

  /** Whether operators must leave a function alone, as when it looks at its own variables by name. */
  isOpaque(fn: Code): boolean;
  /** Where the function for a cut would go. Undefined if the cut cannot leave `fn`. */
  helperPlace(fn: Code, cut: Cut): HelperPlace | undefined;
  /** Whether no other file can call the function. */
  isPrivate(fn: Code): boolean;
  /** The parameters for which a call gives values. Undefined if one is more than a name and a type. */
  plainParameters(fn: Code): Code[] | undefined;
  /** Puts `expression` in the place of a variable's use. Undefined if that would change what the code does. */
  redirect(use: Code, expression: string): Splice | undefined;
  /** Whether it makes no difference if this name is read after the rest of its statement, rather than before. */
  canReadLater(name: Code): boolean;
  /** Whether something that is no variable, such as a private field, would be unused without the code in `removed`. */
  isLastUse(name: Code, removed: Span): boolean;
  /** Those of these names that the file declares, uses only within `without`, and can lose without any effect. */
  unusedDeclarations?(names: Set<string>, without?: Span[]): UnusedDeclaration[];
  /** The name of the type whose method holds this function, in a language whose methods stand outside their types. */
  ownerName?(fn: Code): string | undefined;
  /** For a language with one standard layout: the edits that give it to a top-level declaration. They move no line. */
  layout?(declaration: Code): Splice[];
}

export interface UnusedDeclaration {
  name: string;
  /** A statement, a member, or one item of an import. */
  code: Code;
  /** Whether the language would let another file use it. */
  mayBeShared?: boolean;
}

/** Parses a file. `level` is the lowest version of the language that new code must compile for. */
export type ReadFile = (text: string, level?: number) => Dialect;

/** What a type checker will accept. There is no checker here: a type is known where the file itself shows it. */
export interface Types {
  /** Whether the parameters and fields that we add need types. */
  isChecked: boolean;
  /** Whether a new local variable needs a type too. */
  localsNeedTypes: boolean;
  /** What follows a value to tell the checker that it is not null. It is "" where nothing checks that. */
  nonNullMark: string;
  /** Whether a value's type lets anything be done with it. */
  isDynamic(expression: Code): boolean;
  ofValue(expression: Code): string | undefined;
  /** The type that a variable has at `place`, as it can be written elsewhere. */
  ofVariable(variable: Variable, place: Span): string | undefined;
  /** The type that the function for a cut returns. */
  ofResult(cut: Cut): string | undefined;
  /** Whether other code relies on what this condition tells the checker. */
  narrows(condition: Code): boolean;
  /** Whether a condition or an assignment tells the checker more about the variable than its declaration does. */
  isNarrowed(variable: Variable): boolean;
  /** Whether one new variable can hold the expression's value and keep its type. By default it can. */
  canBeVariable?(expression: Code): boolean;
  /** Whether the expression keeps its type as an arm of a ternary. */
  canBeArm(expression: Code): boolean;
}

/** For code that no type checker has to accept. */
export const UNCHECKED: Types = {
  isChecked: false,
  localsNeedTypes: false,
  nonNullMark: "",
  isDynamic: () => true,
  ofValue: () => undefined,
  ofVariable: () => undefined,
  ofResult: () => undefined,
  narrows: () => false,
  isNarrowed: () => false,
  canBeArm: () => true,
};

/** `container[index] = value`, or a call that does the same. */
export interface SlotWrite {
  container: Code;
  index: Code;
  value: Code;
}

/** A loop that takes a variable through whole numbers. */
export interface CountingLoop {
  counter: string;
  /** Present if the loop goes through each of 0 to `count` - 1, in either direction. */
  count?: string | undefined;
}

/** What the engine needs to know of a language's built-in functions and collections. */
export interface Library {
  /** The verbs for methods whose names the language fixes, such as "format" for `__repr__`. */
  verbs: Record<string, string>;
  /** Whether a call is so basic that nobody would wrap it in a function. */
  isBasic(call: Code): boolean;
  /** Whether a call surely changes nothing. */
  isHarmless(call: Code): boolean;
  /** Whether an expression keeps its value for as long as its variables hold the same objects. */
  isImmutable(expression: Code): boolean;
  /** Whether a value must not be null where it stands, for a reason other than that a member is taken from it. */
  failsOnNull(value: Code): boolean;
  /** Whether a test of this value's truth is a test for null. */
  isTestedForNull(value: Code): boolean;
  /** A loop that counts in some other way than `for (i = 0; i < n; i++)` does. */
  countingLoop?(loop: Code): CountingLoop | undefined;
  /** The slot that a call writes to. */
  slotWrite?(call: Code): SlotWrite | undefined;
  /** The value that a call puts into a collection which accepts null. */
  storedBy(call: Code): Code | undefined;
  /** A call that adds the same value at the other end of its collection. */
  addingAtOtherEnd(call: Code): string | undefined;
  /** For code that removes an element, the change that makes it leave a null in that place. */
  blanking(removal: Code): Change | undefined;
  /** The argument that tells a call in which order to sort or rank. */
  orderGivenTo?(call: Code): Code | undefined;
  /** Whether an asynchronous function waits for a pending operation that it returns. */
  awaitsReturnedValue?: boolean;
  /** Whether a subscript fails for a key that is not there, so that people use `get`. */
  missingKeyFails?: boolean;
  /** Whether an operator such as `+=` may change the collection that a variable holds. */
  operatorsWorkInPlace?: boolean;
  /** Whether `===` compares identity, where `==` compares values. */
  strictEqualityIsIdentity?: boolean;
}

/** A class that may define its own equality and hash. A method is absent where the engine must not touch it. */
export interface ValueClass {
  owner: Code;
  equals: Code | undefined;
  hash: Code | undefined;
}

/** A class that has both methods. */
export interface HashedClass extends ValueClass {
  equals: Code;
  hash: Code;
}

/** How a language's classes define equality and a hash. */
export interface ValueClasses {
  all(): ValueClass[];
  isEquals(method: Code): boolean;
  /** Names that somebody might give each method by mistake. */
  wrongNames: { equals: string[]; hash: string[] };
  /** Whether the class would go by identity without this method, rather than inherit another. */
  fallsBackToIdentity(method: Code): boolean;
  /** A method's header after an edit, without whatever would let a compiler catch that. */
  headerAfter(method: Code, edit: Splice): string;
  /** The reads of the object's own fields in some code. */
  stateIn(code: Code): Code[];
  /** For each field that neither method reads, the change that mixes it into the hash. */
  extraFields(valueClass: HashedClass): { field: string; change: Change }[];
  /** The changes that make the hash use the identity of a field, where equality uses its value. */
  identityHashes(valueClass: HashedClass): Change[];
}
