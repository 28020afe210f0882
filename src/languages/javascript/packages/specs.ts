// The ways in which a package and its version are written.

export const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
/** A range of versions, a tag or an `npm:` alias. It cannot be a path or an address. */
const REGISTRY_RANGE = /^(npm:(@[\w.-]+\/)?[\w.-]+@?)?(?!\.|.*\.(tgz|tar|tar\.gz)$)[\w.^~<>=|*+ -]*$/;
const LOCAL_FOLDER = /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.))(.*)$/;
/** Yarn's `patch:NAME@RANGE#FILE`, in which the range is escaped as in an address. */
const PATCHED = /^patch:.[^@]*@([^#]*)#/;

export const isInRegistry = (name: string, range: string): boolean =>
  PACKAGE_NAME.test(name) && REGISTRY_RANGE.test(range);

/** Splits `NAME@RANGE` into its name and its range, which may be empty. A scoped name starts with `@` too. */
export function splitSpec(spec: string): [string, string] {
  const [, name = "", range = ""] = /^(.[^@]*)@?(.*)$/s.exec(spec) ?? [];
  return [name, range];
}

/** The path in a range that names a folder, from the package that has the range. */
export const localFolderIn = (range: string): string | undefined => LOCAL_FOLDER.exec(range)?.[1];

/** The range as npm spells it: without a patch, and without the `npm:` that Yarn puts before a plain range. */
export function plainRange(range: string): string {
  const escaped = PATCHED.exec(range)?.[1];
  const unpatched = escaped?.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent) ?? range;
  return unpatched.replace(/^npm:(?=[\d^~<>=*][^@]*$|latest$)/, "");
}

/** The package that an import names, as `a` in `a/b`. Undefined for a path or an alias such as `@/a`. */
export function packageIn(specifier: string): string | undefined {
  const steps = specifier.split("/");
  const name = steps.slice(0, specifier.startsWith("@") ? 2 : 1).join("/");
  return PACKAGE_NAME.test(name) ? name : undefined;
}
