// Finds the text that a run has in place of one of the project's files.
const { existsSync, readFileSync } = require("node:fs");
const { ROOT } = require("./probes.cjs");

const isProjectFile = (filename) => filename.startsWith(ROOT) && !filename.includes("/node_modules/");

/** Returns a function from a file's full path to that text, or to undefined. A traced run has its code in a folder. */
function replacedCode({ code, codeFolder }) {
  // It has no prototype, through which a test could get at it.
  const texts = { __proto__: null };
  for (const [path, text] of Object.entries(code)) texts[ROOT + path] = text;
  if (!codeFolder) return (filename) => texts[filename];
  return (filename) => {
    if (filename in texts || !isProjectFile(filename)) return texts[filename];
    const copy = `${codeFolder}/${filename.slice(ROOT.length)}`;
    texts[filename] = existsSync(copy) ? readFileSync(copy, "utf8") : undefined;
    return texts[filename];
  };
}

/** Readies such a text for the project's compiler. Our own additions to it have no types. */
function forCompiler(text, filename) {
  const program = text.replace(/^#!.*/, "");
  return /\.[cm]?tsx?$/.test(filename) ? `// @ts-nocheck\n${program}` : program;
}

module.exports = { forCompiler, isProjectFile, replacedCode };
