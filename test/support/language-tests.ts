import { readdirSync } from "node:fs";
import { Lang, parse } from "@ast-grep/napi";
import { codeStyleOf, LANGUAGES } from "../../src/languages/registry.js";
import { packageFile } from "../../src/support/package-files.js";

const NAMES = LANGUAGES.flatMap(({ names }) => names.map(({ name }) => name));
const FOLDERS = readdirSync(packageFile("src/languages")).filter((name) => !name.endsWith(".ts"));
const runnerSchemas = LANGUAGES.flatMap(({ definition }) => definition.shape.runner ?? []);

/** The runners that a language has a registry of. */
export const RUNNERS = runnerSchemas.flatMap((schema) => schema.options ?? []);

const LITERALS = new Set([...NAMES, ...RUNNERS, ...runnerSchemas.flatMap((schema) => schema.value ?? [])]);
// Any container has an `image`, so that word counts only as a string or before "target".
const KEYS = new Set([...LITERALS].filter((name) => name !== "image"));
const SUBJECTS = [...KEYS, ...FOLDERS]
  .map((name) => (name === "image" ? "imageTarget" : name.replace(/\W/g, "")))
  .join("|");
const SUBJECT = new RegExp(`^(${SUBJECTS})(target|manifest|project|file)?$`, "i");
const LANGUAGE_FIELD = /(^|\.)language$|\.runner$/;

function testIn(node) {
  const text = node.text();
  switch (node.kind()) {
    case "string":
    case "template_string": {
      const value = text.slice(1, -1);
      const isFileEnding = /^\.\w+$/.test(value) && codeStyleOf(`file${value}`);
      return (LITERALS.has(value) || isFileEnding) && text;
    }
    case "identifier":
      return SUBJECT.test(/^(?:is|uses)([A-Z]\w*)/.exec(text)?.[1] ?? "") && text;
    case "binary_expression": {
      const sides = [node.field("left").text(), node.field("right").text()];
      const isEquality = /^[=!]==?$/.test(node.field("operator").text());
      return isEquality && sides.some((side) => LANGUAGE_FIELD.test(side)) && text;
    }
    case "switch_statement": {
      const value = node.field("value").text();
      return LANGUAGE_FIELD.test(value.slice(1, -1)) && `switch ${value}`;
    }
    default:
      return KEYS.has(text) && text;
  }
}

const KINDS = [
  ...["string", "template_string", "identifier", "binary_expression", "switch_statement"],
  ...["property_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"],
];

/** The distinct pieces of TypeScript code that test for a registered language or test runner, or name one. */
export function languageTestsIn(code) {
  const root = parse(Lang.TypeScript, code).root();
  const nodes = root.findAll({ rule: { any: KINDS.map((kind) => ({ kind })) } });
  return [...new Set(nodes.map(testIn).filter(Boolean))];
}
