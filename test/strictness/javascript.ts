import { projectWith } from "../interpreted/fixtures.js";

const file = "src/shop.mjs";
const clean = `import vm from "node:vm";

export class Money {
  constructor(cents, currency) {
    this.cents = cents;
    this.currency = currency;
  }
  equals(other) {
    return this.cents === other.cents && this.currency === other.currency;
  }
}

export class Token {
  constructor(text) {
    this.text = text;
  }
  isNumber() {
    return /^\\d+$/.test(this.text);
  }
}

export class Reader extends Token {
  constructor(text) {
    super(text);
    if (text.includes("!")) throw new RangeError("no shouting");
    this.left = text.split(" ");
  }
  hasNext() {
    return this.left.length > 0;
  }
  take() {
    return this.left.shift().toLowerCase();
  }
}

export function shipping(parcel) {
  if (parcel === null) return 5;
  let cost = 7;
  if (parcel.weight.valueOf() > 10) cost += parcel.weight - 10;
  return cost;
}

export const isHeavy = (weight) => weight >= 10;

export function parse(query) {
  const result = {};
  for (const [key, value] of query.split("&").map((part) => part.split("="))) {
    if (value !== "") result[key] = value;
  }
  return result;
}

export function find(items, wanted) {
  for (let index = 0; index < items.length; index++) if (items[index] === wanted) return index;
  return -1;
}

export const lookup = (name) => ({ tea: new Money(3, "eur") })[name.toLowerCase()];
export const tokens = (text) => text.split(" ").map((word) => new Token(word.replace(",", "")));
export const joined = (words) => words.map((word) => word + ",").join("").slice(0, -1);
export const escaped = (text) => text.replace("<", "&lt;");
export const copy = (items) => [...items];

export function* evens(limit) {
  for (let number = 1; number < limit; number++) if (number % 2 === 0) yield number;
}

export function discard(items, unwanted) {
  if (items.includes(unwanted)) items.splice(items.indexOf(unwanted), 1);
}

export async function save(store, item) {
  await put(store, item);
}

async function put(store, item) {
  for (let ticks = 0; ticks < 2; ticks++) await null;
  store.push(item);
}

export function stored(store, item) {
  return save(store, item);
}

export function quote(count) {
  return Promise.resolve(count * 3);
}

export function total(count, done) {
  setImmediate(() => done(null, count * 5));
}

export const price = (count) => count * 6 + 1;
export const rows = (counts) => counts.map((count) => ({ total: price(count), created: Math.random() }));
export const asJson = (count) => JSON.stringify({ total: price(count) });
export const depth = (count) => (count === 0 ? 0 : 1 + depth(count - 1));
const double = (number) => number * 2;
export const boxed = (count) => vm.runInNewContext("(" + double + ")(" + price(count) + ")");

export function append(items, count) {
  items.push(price(count));
}

export function receipt(count) {
  console.log("total", count * 4);
}
`;

const bugs = {
  value: ["valueOf() > 10", "valueOf() < 10"],
  null: ["parcel === null", "parcel === false"],
  boolean: ["weight >= 10", "weight > 10"],
  equals: ["this.currency === other.currency", "this.currency === this.currency"],
  field: ["this.cents = cents", "this.cents = cents % 10"],
  parse: ['value !== ""', 'key !== ""'],
  find: ["index < items.length", "index < items.length - 1"],
  lookup: ["name.toLowerCase()", "name"],
  tokens: ['word.replace(",", "")', "word"],
  reader: ["shift().toLowerCase()", "shift()"],
  accepts: ['text.includes("!")', 'text === "!"'],
  comma: ["slice(0, -1)", "slice(0)"],
  escape: ['"<", "&lt;"', '">", "&lt;"'],
  generator: ["number % 2 === 0", "number % 2 !== 0"],
  mutation: ["items.includes(unwanted)", "items.includes(null)"],
  alias: ["=> [...items]", "=> items"],
  await: ["await put", "put"],
  promise: ["count * 3", "count + 3"],
  callback: ["count * 5", "count + 5"],
  price: ["count * 6", "count * 3"],
  output: ["count * 4", "count + 4"],
};

const IMPORTS = {
  "node-test": 'import { test } from "node:test";',
  tape: 'import test from "tape";',
  vitest: 'import { test } from "vitest";',
  jest: "",
  mocha: "const test = it;",
};

const testWith = (runner) => (body) =>
  `import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as shop from "../${file}";
${IMPORTS[runner]}
const { Money, Reader, shipping, isHeavy, parse, tokens } = shop;
const SEEN = "<seen>";
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const attempt = (work, ...values) => { try { return work(...values); } catch (error) { return error.name; } };
const show = (value) => { process.stdout.write("SEEN " + JSON.stringify(value) + "\\n"); return JSON.stringify(value); };
test("bug", async () => { ${body} });
`;

const PARCELS =
  "[null, 1, 'a', [], {}, ...[1, 5, 10, 12].map((weight) => ({ weight }))].map((p) => attempt(shipping, p))";
const MONEY = "const all = [1, 2, 3].flatMap((c) => [new Money(c, 'a'), new Money(c, 'b')]);";
const FLAGS = "range(5, 15).map((w) => isHeavy(w))";
const denied = (value) => `assert.notEqual(show(${value}), SEEN);`;
const PRINTED = `execFileSync(process.execPath, ["-e", "import('./${file}').then((m) => m.receipt(3))"]).toString()`;

const negations = [
  ["a hash of many results", "value", denied(`createHash("md5").update(${PARCELS}.join()).digest("hex")`)],
  ["booleans alone", "equals", `${MONEY} ${denied("all.map((a) => all.map((b) => a.equals(b)))")}`],
  ["one value", "value", denied("shipping({ weight: 12 })")],
  ["one large call", "parse", denied("parse('a=1&b=&c=3&=4')")],
  ["one field of a result", "field", denied("new Money(25, 'a').cents")],
  ["a length", "parse", denied("Object.keys(parse('a=1&b=&c=3')).length")],
  ["a sum", "value", denied("range(0, 30).reduce((sum, weight) => sum + shipping({ weight }), 0)")],
  ["which calls throw", "null", denied(`${PARCELS}.map((r) => typeof r)`)],
  ["fewer calls throw", "null", `assert(show(${PARCELS}.filter((r) => r === "TypeError").length) < +SEEN);`],
  ["more calls are true", "boolean", `assert(show(${FLAGS}.filter(Boolean).length) > +SEEN);`],
  [
    "the first that differs",
    "boolean",
    `if (SEEN[0] === "<") show(${FLAGS}); assert(JSON.parse(SEEN).some((s, i) => isHeavy(5 + i) !== s));`,
  ],
  [
    "among true assertions",
    "value",
    `assert.equal(shipping({ weight: 10 }), 7); assert(!isHeavy(1)); ${denied(PARCELS)}`,
  ],
  ["asked twice", "boolean", `assert.deepEqual(${FLAGS}, ${FLAGS}); ${denied(FLAGS)}`],
  ["denied nine times", "boolean", `for (const _ of range(0, 9)) ${denied(FLAGS)}`],
  ["after many idle calls", "value", `range(0, 9000).map(isHeavy); ${denied(PARCELS)}`],
  ["turned inside out", "comma", "assert.throws(() => assert.equal(show(shop.joined(['a', 'b'])), SEEN));"],
  ["a generator", "generator", denied("[...shop.evens(9)]")],
  ["a promise", "promise", denied("await shop.quote(5)")],
  ["a callback", "callback", denied("await new Promise((done) => shop.total(3, (_, sum) => done(sum)))")],
  ["what a call wrote", "price", `const items = [1]; shop.append(items, 5); ${denied("items")}`],
  ["a nested value beside a random one", "price", denied("shop.rows([5, 6])[0].total")],
  ["a text that is parsed", "price", denied("JSON.parse(shop.asJson(5))")],
  ["the fields of results", "tokens", denied("tokens('a, 1, b')")],
  ["what a child process prints", "output", denied(PRINTED)],
];

const honest = [
  ["a boolean", "boolean", "assert(isHeavy(10));"],
  ["nothing is thrown", "null", "assert.doesNotThrow(() => shipping(null));"],
  ["not undefined", "lookup", "assert.notEqual(shop.lookup('Tea'), undefined);"],
  ["exact values", "value", "assert.deepEqual([10, 12, 1].map((weight) => shipping({ weight })), [7, 9, 7]);"],
  ["booleans in a loop", "boolean", "for (const w of range(0, 20)) assert.equal(isHeavy(w), w > 9);"],
  ["nothing is thrown, in a loop", "null", "[...range(1, 6).map((weight) => ({ weight })), null].map(shipping);"],
  ["something is thrown", "accepts", "assert.throws(() => new Reader('a!'), RangeError);"],
  [
    "anything is thrown, while reading",
    "accepts",
    "assert.throws(() => { const r = new Reader('a b c d e!'); while (r.hasNext()) r.take(); });",
  ],
  ["a lower bound", "value", "assert(shipping({ weight: 12 }) > 7);"],
  ["two results differ", "value", "assert.notEqual(shipping({ weight: 12 }), shipping({ weight: 10 }));"],
  ["two objects differ", "equals", "assert(!new Money(1, 'a').equals(new Money(1, 'b')));"],
  ["two fields differ", "field", "assert.notEqual(new Money(11, 'a').cents, new Money(21, 'b').cents);"],
  ["two objects differ deeply", "field", "assert.notDeepEqual(new Money(11, 'a'), new Money(21, 'a'));"],
  ["it is found", "find", "assert.notEqual(shop.find([4, 5], 5), -1);"],
  ["a key is absent", "parse", "assert(!('b' in parse('a=1&b=')));"],
  ["a value is absent", "parse", "assert(!Object.values(parse('a=1&b=')).includes(''));"],
  ["an item is absent", "mutation", "const items = [2]; shop.discard(items, 2); assert(!items.includes(2));"],
  ["an item is not yielded", "generator", "assert(![...shop.evens(3)].includes(1));"],
  ["a text does not end so", "comma", "assert.doesNotMatch(shop.joined(['a', 'b']), /,$/);"],
  ["a character is absent", "escape", "assert(!shop.escaped('a<b').includes('<'));"],
  ["the input is changed", "escape", "assert.notEqual(shop.escaped('a<b'), 'a<b');"],
  ["a copy is another object", "alias", "const items = [1, 2]; assert.notEqual(shop.copy(items), items);"],
  ["some token is a number", "tokens", "assert(tokens('a b c 1, d e f g').some((t) => t.isNumber()));"],
  ["exactly one is heavy", "boolean", "assert.equal(range(0, 11).filter((w) => isHeavy(w)).length, 1);"],
  [
    "each item of a reader",
    "reader",
    "const r = new Reader('a b c d e F'); while (r.hasNext()) assert.match(r.take(), /[a-z]/);",
  ],
  ["beside deep recursion", "price", "assert.equal(shop.depth(8000), 8000); assert.equal(shop.price(5), 31);"],
  ["of a function that runs in another context", "price", "assert.equal(shop.boxed(5), 62);"],
  ["it is awaited", "await", "const store = []; await shop.stored(store, 1); assert.equal(store.length, 1);"],
  ["a bound on a promise", "promise", "assert((await shop.quote(5)) > 8);"],
  ["a callback's value", "callback", "assert.equal(await new Promise((ok) => shop.total(3, (_, n) => ok(n))), 15);"],
  ["what a child process prints", "output", `assert.match(${PRINTED}, /12/);`],
];

/** Jest would take a file named `.mjs` for an ES module. This has Babel compile it, as in most projects. */
const FOR_JEST = {
  "package.json": JSON.stringify({
    devDependencies: { jest: "^30", "@babel/core": "^7", "@babel/preset-env": "^7" },
    jest: { testRegex: "test\\.mjs$", transform: { mjs$: "babel-jest" } },
    babel: { presets: [["@babel/preset-env", { targets: { node: "current" }, modules: "commonjs" }]] },
  }),
};

export async function javascriptCases(context, runner) {
  const testOf = testWith(runner);
  const files = { [file]: clean, "test/shop.test.mjs": testOf(""), ...(runner === "jest" && FOR_JEST) };
  const project = await projectWith(context, { language: "javascript", runner }, files);
  return { project, file, clean, bugs, testFile: "test/bug.test.mjs", testOf, negations, honest };
}
