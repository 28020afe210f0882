import { argumentsOf, child, findKinds, isKind, type Node, nameOf, startOf } from "../../syntax.js";
import type { Slip, Source } from "../bug-type.js";
import { type Container, containerOf } from "../containers.js";
import { markCall, markStatements, standsAlone } from "../marking.js";
import { callsTo, loopOf, statementOf } from "../statements.js";
import { finalAt, imports, loopAt, unusedName } from "../style.js";
import { declaredBy, typeOf, variableOf } from "../variables.js";

export function blankedOnRemove({ text, root }: Source): Slip[] {
  return callsTo(root, /remove|removeLast|removeFirst|pop/).flatMap((call) => {
    const receiver = child(call, "object");
    const container = receiver && containerOf(text, receiver);
    if (!receiver || !container || waitsForShrinking(call, receiver)) return [];
    const write = container.kind === "map" ? nullPut(call, container) : nullSet(call, receiver);
    return write
      ? [
          {
            form: `${container.kind}-remove`,
            at: call,
            variants: [markCall(text, call, `${receiver.text()}.${write}`)],
          },
        ]
      : [];
  });
}

/** Such a loop would never end. */
function waitsForShrinking(call: Node, receiver: Node): boolean {
  const loop = loopOf(call);
  const condition = isKind(loop, "while_statement", "do_statement") ? (child(loop, "condition")?.text() ?? "") : "";
  return ["size", "isEmpty", "empty"].some((query) => condition.includes(`${receiver.text()}.${query}()`));
}

function nullPut(call: Node, { types: [keyType] }: Container): string | undefined {
  const [key, ...others] = argumentsOf(call);
  if (!key || others.length > 0) return undefined;
  if (typeOf(key) !== "Object" || keyType === "Object") return `put(${key.text()}, null)`;
  return keyType && !keyType.includes("?") ? `put((${keyType}) ${key.text()}, null)` : undefined;
}

function nullSet(call: Node, list: Node): string | undefined {
  const [argument] = argumentsOf(call);
  if (!argument) {
    const isLast = nameOf(call) === "removeLast" || typeOf(list)?.startsWith("Stack");
    return `set(${isLast ? `${list.text()}.size() - 1` : "0"}, null)`;
  }
  const isIndex =
    isKind(argument, "binary_expression", "update_expression", "decimal_integer_literal") || typeOf(argument) === "int";
  if (isIndex) return `set(${argument.text()}, null)`;
  return statementOf(call) ? `set(${list.text()}.indexOf(${argument.text()}), null)` : undefined;
}

export function blankedOnClear({ text, root }: Source): Slip[] {
  return callsTo(root, /clear/).flatMap((call) => {
    const [receiver, statement] = [child(call, "object"), statementOf(call)];
    const container = receiver && containerOf(text, receiver);
    if (!receiver || !container || !statement || !standsAlone(text, statement)) return [];
    const fill = (container.kind === "map" ? mapFill : listFill)(text, statement, receiver.text());
    return fill
      ? [{ form: `${container.kind}-clear`, at: call, variants: [markStatements(text, statement, statement, fill)] }]
      : [];
  });
}

function listFill(text: string, place: Node, list: string): string | undefined {
  if (imports(text, "Collections")) return `Collections.fill(${list}, null);`;
  const i = unusedName(place, "i", "j", "k");
  return i && loopAt(text, place, `for (int ${i} = 0; ${i} < ${list}.size(); ${i}++)`, `${list}.set(${i}, null);`);
}

function mapFill(text: string, place: Node, map: string): string | undefined {
  const entry = imports(text, "Map") ? unusedName(place, "entry", "e") : undefined;
  const header = `for (${finalAt(place)}Map.Entry<?, ?> ${entry} : ${map}.entrySet())`;
  return entry && loopAt(text, place, header, `${entry}.setValue(null);`);
}

/** `iterator.remove()`, where the iterator or the entry that it gave can also write. */
export function blankedEntries({ text, root }: Source): Slip[] {
  return callsTo(root, /remove/).flatMap((call) => {
    const iterator = child(call, "object");
    if (!iterator || argumentsOf(call).length > 0) return [];
    const entry = findKinds(loopOf(call) ?? call, "local_variable_declaration")
      .flatMap(declaredBy)
      .filter(({ declaration }) => startOf(declaration) < startOf(call))
      .find(({ type, value }) => /^(?:Map\.)?Entry\b/.test(type) && value?.text() === `${iterator.text()}.next()`);
    const canSet = /^ListIterator\b/.test(variableOf(iterator)?.type ?? "");
    const write = entry ? `${entry.name}.setValue(null)` : canSet ? `${iterator.text()}.set(null)` : undefined;
    return write ? [{ form: "iterator-remove", at: call, variants: [markCall(text, call, write)] }] : [];
  });
}
