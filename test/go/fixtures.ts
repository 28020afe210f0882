import { projectOf } from "../../src/kinds/witness/project.js";
import { loadTarget } from "../../src/loading/load.js";
import { folder } from "../support/folders.js";

export const goMod = (version = "1.22", more = "") => `module example.com/shop\n\ngo ${version}\n${more}`;

/** A project with no target.yaml. Its folder has a fixed name, so that the cache knows it again. */
export function goFolder(files) {
  const all = Object.entries({ "go.mod": goMod(), ...files }).filter(([, text]) => text !== undefined);
  return `${folder(Object.fromEntries(all.map(([path, text]) => [`shop/${path}`, text])))}/shop`;
}

export const goProjectWith = async (context, files) => projectOf(context, await loadTarget(context, goFolder(files)));

/** A test file that imports `testing`, and the other packages that are named. */
export function goTest(declarations, imports = [], name = "shop") {
  const lines = ["testing", ...imports].map((path) => (path.includes('"') ? `import ${path}` : `import "${path}"`));
  return `package ${name}\n${lines.join("\n")}\n${declarations}\n`;
}
