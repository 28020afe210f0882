import { expect, test } from "vitest";
import { parse } from "yaml";
import { draftManifest } from "../../src/loading/init.js";
import { testContext } from "../support/product.js";
import { goFolder, goMod, goProjectWith, goTest } from "./fixtures.js";

const context = testContext();
const CODE = { "shop.go": "package shop\n", "shop_test.go": goTest("func TestShop(t *testing.T) {}") };
const inFolder = (dir) =>
  Object.fromEntries(Object.entries({ "go.mod": goMod(), ...CODE }).map(([path, text]) => [`${dir}/${path}`, text]));
const NO_ROOT = { "go.mod": undefined };

test.each([
  ["a module, without the one inside it", { ...CODE, ...inFolder("generator") }, ["."]],
  ["a module among more scripts", { ...CODE, "web/a.js": "", "web/b.js": "", "web/c.js": "" }, ["."]],
  [
    "modules below the root",
    { ...NO_ROOT, ...inFolder("api"), ...inFolder("cli"), ...inFolder("examples/a") },
    ["api", "cli"],
  ],
  [
    "a workspace with comments, quotes, CRLF and a byte order mark",
    {
      ...CODE,
      ...inFolder("my api"),
      ...inFolder("cli"),
      "go.work": '\uFEFFuse .\r\nuse (\r\n\t"./my api/" // (ours)\r\n\t// ./cli\r\n)\r\n',
    },
    [".", "my api"],
  ],
])("init takes %s", async (_, files, modules) => {
  const { text, missing } = await draftManifest(goFolder(files));
  expect([parse(text), missing]).toMatchObject([{ language: "go", modules }, []]);
});

test.each([
  [/no go\.mod/, { ...NO_ROOT, ...CODE }],
  [/no _test\.go file/, { "shop.go": "package shop\n", "vendor/a/a_test.go": "" }],
  [/uses \.\.\/other, which is outside/, { ...CODE, "go.work": "use ../other\n" }],
])("init says what is missing: %s", async (message, files) => {
  expect((await draftManifest(goFolder(files))).missing).toEqual([expect.stringMatching(message)]);
});

test.each([
  [
    /needs the folder \.\.\/lib, which is outside the source/,
    { "go.mod": goMod("1.22", "replace example.com/lib => ../lib\n") },
  ],
  [/go\.mod:4: unknown directive: requires/, { "go.mod": goMod("1.22", "requires nothing\n") }],
  [
    /tags\S*: expected one build tag/,
    { "target.yaml": "{ name: a, language: go, source: { path: . }, tags: a -toolexec=b }" },
  ],
])("a project that cannot load is refused with %s", async (message, files) => {
  await expect(goProjectWith(context, { ...CODE, ...files })).rejects.toThrow(message);
});
