import type { Dialect } from "../dialect.js";
import type { Code } from "../tree/code.js";
import { isDescribed } from "../tree/comments.js";
import { argumentsOf, calledPath, calleeOf, isConstant, isPath, lastName } from "../tree/expressions.js";
import { bodyOf, functionOf, nameOf, parametersOf } from "../tree/functions.js";
import type { BugType } from "./bug-type.js";
import { withoutItem } from "./editing/items.js";
import { isOneOfSettings } from "./missed-update.js";
import { type Mutation, mutation, replaceExpression, weighing } from "./mutation.js";

/** These take any number of values, none of which is an option. */
const TAKES_VALUES =
  /(^|\.)(format|append|push|concat|join|add|call|apply|bind|range|min|max|slice|substr(ing)?|get(attr)?|make|log|debug|\w*([pP]rint|Error)\w*)$/;
const OPTION_NAME = /(opt(ion)?s?|config|settings|flags|encoding|charset|locale|context|ctx)$/i;

/** The arguments of an error or a format only fill in a text. */
function mayTakeOptions(call: Code): boolean {
  const isFormat = argumentsOf(call).some((given) => given.is("String") && /%[a-z\d]/.test(given.text));
  return !isFormat && !call.enclosing("Throw") && !TAKES_VALUES.test(calledPath(call));
}

const hasDefault = (parameter: Code): boolean => parameter.hasToken("=") || parameter.hasToken("?");

/** The parameters of the function that a call means, if the file has just one of that name. */
function parametersFor(call: Code, functions: Code[]): Code[] | undefined {
  const [only, ...others] = functions.filter((fn) => nameOf(fn) === lastName(calleeOf(call)));
  if (!only || others.length > 0) return undefined;
  return parametersOf(only).filter(({ text }) => text !== call.grammar.self && text !== "cls");
}

function dropping(form: string, holder: Code, item: Code): Mutation {
  const buggy = isDescribed(item) ? undefined : withoutItem(holder, item);
  return mutation(form, item, buggy === undefined ? undefined : replaceExpression(holder, buggy));
}

function forgottenKeywords(call: Code, parameters: Code[] | undefined): Mutation[] {
  const keywords = argumentsOf(call).filter((given) => given.is("KeywordArgument") && !isOneOfSettings(given));
  return keywords.flatMap((keyword) => {
    const parameter = parameters?.find((each) => (each.name || each.parts[0]?.text || each.text) === keyword.name);
    if (parameter && !hasDefault(parameter)) return [];
    // Where the function is not known, a constant or the last argument is the likeliest to be optional.
    const isLikely = parameter || keyword.parts.slice(1).every(isConstant) || keyword === argumentsOf(call).at(-1);
    return isLikely ? dropping("keyword", call, keyword) : [];
  });
}

function forgottenLast({ types }: Dialect, call: Code, parameters: Code[] | undefined, calls: Code[]): Mutation[] {
  const given = argumentsOf(call);
  const last = given.at(-1);
  if (!last || given.some((each) => each.is("KeywordArgument", "Spread"))) return [];
  const parameter = parameters?.[given.length - 1];
  const isShorterCall = (other: Code): boolean =>
    calledPath(other) === calledPath(call) && argumentsOf(other).length === given.length - 1;
  const isOption = !types.isChecked && call.grammar.hasBraces && isPath(last) && OPTION_NAME.test(lastName(last));
  const isOptional = (parameter && hasDefault(parameter)) || isOption || calls.some(isShorterCall);
  // An overload without its last argument would call itself.
  const callsItself = nameOf(functionOf(call) ?? call) === lastName(calleeOf(call)) && types.isChecked;
  if (!isOptional || callsItself || last.is("Function", "Lambda")) return [];
  // A function that only makes this call is there for the sake of the constant.
  const isItsPurpose = isConstant(last) && bodyOf(functionOf(call) ?? call).length === 1;
  if (isItsPurpose) return [weighing(0, dropping("last", call, last))];
  return [weighing(isConstant(last) || isOption ? 1.5 : 0.7, dropping("last", call, last))];
}

/** One of the switches in an object of options. A type checker might require it. */
function forgottenOptions({ types }: Dialect, call: Code): Mutation[] {
  const options = argumentsOf(call).at(-1);
  if (!options?.is("Table") || types.isChecked) return [];
  const switches = options.parts.filter((pair) => pair.is("Pair") && /^(true|false)$/i.test(pair.parts[1]?.text ?? ""));
  return switches.map((pair) => dropping("option", options, pair));
}

export const missingArgument: BugType = {
  name: "missing-argument",
  title: "Argument left out",
  category: "api-contract",
  description: "A call leaves out an optional argument or a setting, and the default is wrong for some inputs.",
  weight: 4,
  isOmission: true,
  mutations(dialect) {
    const functions = dialect.root.all("Function");
    const calls = dialect.root.all("Call", "New").filter(mayTakeOptions);
    return calls.flatMap((call) => {
      const parameters = parametersFor(call, functions);
      return [
        ...forgottenKeywords(call, parameters),
        ...forgottenLast(dialect, call, parameters, calls),
        ...forgottenOptions(dialect, call),
      ];
    });
  },
};
