// What the text of a file says of its part in the tests.

export const specifiersIn = (text: string): string[] =>
  [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g)].map(([, specifier = ""]) => specifier);

/** `mocha-files.cjs` repeats it. */
const DECLARATION = /^[ \t]*(describe|context|suite|it|specify|test)(\.\w+)*\s*[(`]/m;

/** Whether a file calls a runner's global functions to declare tests. */
export const declaresTests = (text: string): boolean => DECLARATION.test(text);
