// Tells by its path whether a file is written for people. Only ask about files that are not the program's own code.

const CHANGELOG_FOLDER =
  /(^|\/)(\.changesets?|change[-_]?logs?(\.d)?|changes|news(\.d|fragments)?|releases?([-_]?notes)?)\//i;
const CHANGELOG_NAME =
  /(^|\/)(change[-_]?log|changes|news|(version[-_]?)?history|releases?([-_]?notes)?|whats[-_]?new)([-_.][^/]*)?$/i;
const PROSE = /\.(mdx?|markdown|rst|adoc|asciidoc|textile)$|(^|\/)readme[^/]*$/i;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__(tests|snapshots)__|testdata|testsuite|fixtures?|regress\w*)\//i;

export const isInTestFolder = (path: string): boolean => TEST_FOLDER.test(path);

export const isChangelog = (path: string): boolean =>
  !isInTestFolder(path) && (CHANGELOG_FOLDER.test(path) || CHANGELOG_NAME.test(path));

export const isManual = (path: string): boolean => !isInTestFolder(path) && PROSE.test(path);
