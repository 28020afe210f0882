import { wordsIn } from "../text/lines.js";
import { camel, split } from "./words.js";

// The words that programmers use in names.

const SPELLED_OUT = new Map(
  `len:length sz:size idx:index i:index j:index pos:position ptr:position off:offset str:string cs:text seq:sequence
  buf:buffer sb:buffer ch:char chr:char obj:object val:value num:number n:count cnt:count el:element elem:element
  cls:class clazz:class attr:attribute arr:array ctxt:context ctx:context prop:property ann:annotation it:iterator
  iter:iterator msg:message coll:collection src:source dest:target dst:target lhs:left rhs:right that:other
  ser:serializer deser:deserializer ix:index ex:exception accum:buffer`
    .split(/\s+/)
    .map((pair) => [pair.replace(/:.*/, ""), pair.replace(/.*:/, "")]),
);
const VERBS = wordsIn(
  `get set is has can should to as find read write parse add put remove append create build make compute calculate
  resolve determine derive check validate verify ensure require apply process handle update init prepare finish
  complete convert format encode decode consume match matches skip load select collect extract evaluate scan lookup
  obtain fetch produce construct copy compare contains equals insert replace split join strip trim merge visit
  serialize deserialize report emit flush close reset clear fill push pop accept record store adjust advance perform
  run locate exceeds lacks needs inspect assemble delete search test combine satisfies uses describe render print
  escape unescape normalize wrap unwrap sort filter clean register configure initialize translate transform generate
  reverse rotate shift swap repeat pad abbreviate capitalize detect assign invoke open tokenize coerce`,
);
/** Words that say nothing about a value, among them those that new classes end in. */
const FILLER = wordsIn(
  `the a an of for from with without in on at by or and not if all any new do tmp temp impl internal this my context
  state request arguments query scope progress outcome parts details lazy cached cache missing below above same
  different invalid more trivial comparison to is has`,
);
const CLAUSE_WORD = /^(of|for|from|with|in|to|by|or|and|if|as|at)$/;

/** What a name is about, in two words at most, or "" if it says nothing. */
export function gist(name: string, isMethod = false): string {
  const words = split(name).map((word) => SPELLED_OUT.get(word) ?? word);
  const object = isMethod && VERBS.has(words[0] ?? "") ? words.slice(1) : words;
  // In "indexOfName", all from "of" on is a clause that only says which index.
  const clause = object.findIndex((word, index) => index > 0 && CLAUSE_WORD.test(word));
  const head = clause < 0 ? object : object.slice(0, clause);
  const telling = head.filter((word) => word.length > 1 && !FILLER.has(word));
  return camel(...telling.slice(-2));
}

/** The first word of a name, if it is a verb that we know. */
export function verbOf(name: string): string | undefined {
  const [first = ""] = split(name);
  return VERBS.has(first) ? first : undefined;
}

/** Verbs that do not name work, or that a class is likely to inherit with any noun. */
const WEAK = /^(get|set|is|has|can|should|to|as|equals|contains|matches|exceeds|lacks|needs|uses|satisfies)$/;

/** Verbs whose object is what the method returns, and not what it is given. */
const PRODUCING =
  /^(create|build|make|construct|find|resolve|compute|calculate|determine|derive|select|obtain|fetch|extract)$/;

/** The verb that a name starts with, as a list of one, if that verb names some work. */
export function strongVerb(name: string): string[] {
  const verb = verbOf(name);
  return verb && !WEAK.test(verb) ? [verb] : [];
}

/** The same, if the verb says what is done to the things that the function is given. */
export const actingVerb = (name: string): string[] => strongVerb(name).filter((verb) => !PRODUCING.test(verb));

const SYNONYMS = [
  "get fetch obtain lookup",
  "find locate lookup",
  "set assign store",
  "read load fetch",
  "write emit output",
  "parse read decode",
  "add append insert",
  "put store record",
  "remove discard drop",
  "create build construct make",
  "compute calculate derive determine",
  "resolve determine select",
  "check verify validate ensure",
  "process handle apply",
  "update refresh adjust",
  "consume read take",
].map((group) => group.split(" "));

export const synonymsOf = (verb: string): string[] =>
  SYNONYMS.find((group) => group.includes(verb))?.filter((other) => other !== verb) ?? [];
