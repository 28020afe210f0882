import { readdirSync, readFileSync } from "node:fs";
import { packageFile } from "../../src/support/package-files.js";

export const CONTRIBUTING = "CONTRIBUTING.md";

export const PAGES = [
  "README.md",
  CONTRIBUTING,
  ...readdirSync(packageFile("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export const textOf = (page) => readFileSync(packageFile(page), "utf8");

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

export const blocksOf = (page, language) =>
  [...textOf(page).matchAll(FENCED)].flatMap(([, own, text]) => (own === language ? text : []));

export const proseOf = (page) => textOf(page).replace(FENCED, "");
