import type { Variable } from "./analysis/variables.js";
import type { Cut } from "./cut.js";
import type { Splice } from "./text/splices.js";
import type { Code } from "./tree/code.js";

// How a dialect writes new code. All of it is written at the left edge, in the style of the file.

export interface Writer {
  indent: string;
  width: number;
  /** A name in camel case, as the file would spell a variable. */
  localName(name: string): string;
  /** A name in camel case, as the file would spell a private class. */
  className(name: string): string;
  isReserved(name: string): boolean;
  /** `==` or `!=`, as the language compares two numbers. */
  equality(operator: string): string;
  not(operand: string): string;
  /** Absent in a language that has none, where `Types.canBeArm` never holds. */
  ternary?(condition: string, then: string, otherwise: string): string;
  /** A value without a qualifier that the language lets people leave out, such as `this.`. */
  unqualified?(value: Code): string;

  statement(expression: string): string;
  returning(expression: string): string;
  /** Declares a variable that keeps its value. The type is written only where the language needs one. */
  constant(name: string, value: string, type: string | undefined): string;
  /** What stands for a variable's name where a new function declares it, such as `let n` or `int n`. */
  declaration(variable: Variable): string;
  parameter(parameter: Parameter): string;
  /** With `chains`, `otherwise` is one `if` statement, which goes on from the `else`. */
  ifElse(condition: string, then: string, otherwise?: string, chains?: boolean): string;
  /** How a function hands back the outputs of a cut. Undefined if the language has no plain way. */
  results(cut: Cut): Results | undefined;

  /** The three below are undefined where the language cannot have one in `request.fn`. */
  record(request: RecordRequest): RecordType | undefined;
  container(request: RecordRequest): Container | undefined;
  cache(request: RecordRequest): Cache | undefined;

  /** Breaks the lines of `text` that are too long and are not in `before`, if the functions above do not. */
  wrapLongLines?(text: string, before: string): string;
}

export interface Parameter {
  name: string;
  type?: string | undefined;
}

export interface Results {
  /** The function's last statement. */
  give: string;
  /** The statement in which the caller takes the results of `call`. */
  take(call: string): string;
}

/** Edits, and the names that they bring into the file. */
export interface Plan {
  splices: Splice[];
  names: string[];
}

export const NO_PLAN: Plan = { splices: [], names: [] };

export interface Field extends Parameter {
  /** Whether the field is written after its object is made. */
  isChanged?: boolean;
}

/** Asks for an object that holds some values during one call of `fn`. */
export interface RecordRequest {
  fn: Code;
  /** The calls of `fn` that make such an object, if `fn` does not make it itself. */
  callers?: Code[];
  /** A name for that class which the file does not have yet. */
  className: string;
  fields: Field[];
}

/** A kind of object with named fields. */
export interface RecordType {
  /** It is empty in a language that needs no class for this. */
  definition: Plan;
  type: string | undefined;
  /** An expression that makes an object. It starts at `column`. */
  create(values: string[], column: number): string;
  /** A statement that makes an object, and keeps it in the variable `local`. */
  declare(local: string, values: string[], column: number): string;
  access(local: string, field: string): string;
}

/** A built-in collection where one fits the values, and else a record. */
export type Container = Pick<RecordType, "definition" | "declare" | "access">;

/** An object that starts empty, and then holds the one field of its request. */
export interface Cache {
  definition: Plan;
  type: string | undefined;
  declare(local: string): string;
  /** The body of a function that evaluates `value` only if the cache is empty, and returns what the cache holds. */
  lookup(local: string, value: string): string;
}

/** A function to be written. */
export interface Helper {
  name: string;
  parameters: Parameter[];
  returns?: string | undefined;
  body: string;
}

/** Where the function for one cut goes, and how it is written there. */
export interface HelperPlace {
  /** Those of the cut's inputs that are passed as arguments. */
  inputs: Variable[];
  /** What must change in the moved code. */
  edits: Splice[];
  /** How much worse than a plain function it looks, on the scale of `merit`. */
  cost: number;
  /** A name in camel case, as a private function is spelled in this place. */
  spell(name: string): string;
  parameter(variable: Variable): Parameter;
  define(helper: Helper): Splice;
  /** An expression that calls the function. It starts at `column`. */
  call(helper: Helper, column: number): string;
}
