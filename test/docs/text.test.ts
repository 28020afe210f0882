import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { packageFile } from "../../src/support/package-files.js";
import { catalogNames } from "../../src/targets/catalog.js";
import { blocksOf, PAGES, proseOf, textOf } from "./pages.js";

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    path: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));

function commandsOf(page) {
  const lines = blocksOf(page, "sh").flatMap((block) => block.replaceAll("\\\n", "").split("\n"));
  return lines.flatMap((line) => /^(?:\w+=\S+ |npx )*branchmark (.*?)(?: +[#>&].*| &)?$/.exec(line)?.[1] ?? []);
}

/** The real parser, whose commands do nothing. */
function parse(command) {
  const words = execFileSync("bash", ["-fc", `printf '%s\\0' ${command}`], { encoding: "utf8" }).split("\0");
  const idle = (own) => {
    if (own.commands.length === 0 || own.registeredArguments.length > 0) own.action(() => {});
    own.configureOutput({ writeErr: () => {} }).commands.forEach(idle);
    return own;
  };
  return idle(createProgram()).parseAsync(words.slice(0, -1), { from: "user" });
}

describe.each(PAGES)("%s", (page) => {
  test("its links lead somewhere, and its npm scripts exist", () => {
    const broken = linksOf(page).filter(
      ({ path, anchor }) => !existsSync(packageFile(path)) || (anchor && !anchorsOf(path).includes(anchor)),
    );
    expect(broken).toEqual([]);
    const scripts = [...textOf(page).matchAll(/npm run ([\w:-]+)/g)].map(([, name]) => name);
    expect(Object.keys(JSON.parse(textOf("package.json")).scripts)).toEqual(expect.arrayContaining(scripts));
  });

  test.each(commandsOf(page))("the command line takes: %s", async (command) => {
    await expect(parse(command)).resolves.toBeDefined();
  });
});

test("a wrong command or flag would be noticed", async () => {
  expect(PAGES.flatMap(commandsOf).length).toBeGreaterThan(80);
  for (const command of ["mine lua", "run suite --agents nop --out run", "make reach lua"])
    await expect(parse(command)).rejects.toThrow();
});

test("the README leads to every page", () => {
  expect(linksOf("README.md").map(({ path }) => path)).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test("every command and every program of the catalog is in the docs", async () => {
  const commands = createProgram().commands.map((command) => command.name());
  expect(commands.filter((name) => !textOf("docs/commands.md").includes(`\`${name}`))).toEqual([]);
  const tables = ["catalog", "java-targets", "javascript-targets", "python-targets"]
    .map((name) => textOf(`docs/${name}.md`))
    .join();
  expect((await catalogNames()).filter((name) => !tables.includes(`| ${name} |`))).toEqual([]);
});
