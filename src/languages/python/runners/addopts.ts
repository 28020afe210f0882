// pytest's `addopts` are meant for a run of the whole suite by a person. Some of them cannot apply to a graded run.

const CANNOT_APPLY = {
  /** They trace the code, rewrite it as it loads, or read it and do not run it. */
  measuring: /^--(no-)?(cov|testmon|memray|profile|typeguard|jaxtyping|beartype)\b/,
  linting: /^--(flake8|flakes|mypy|ruff|black|isort|pylint|pep8|pycodestyle|pydocstyle|mccabe|checkdocs)\b/,
  /** Tests must run in the runner's own process. */
  otherProcesses: /^(-n.*|-d|-f|--(numprocesses|dist|tx|maxprocesses|max-worker|forked|boxed|looponfail|workers)\b.*)$/,
  /** The runner names the files, and every test in them runs once. */
  selecting: /^--(pyargs|x?doctest|nbval|nbmake|ignore|collect-only|rootdir|maxfail|exitfirst|reruns)\b/,
  earlierRuns: /^--(lf|ff|nf|sw|last-failed|failed-first|new-first|stepwise|cache)\b/,
  /** A verdict must not depend on chance or on the machine's load. */
  chance: /^--(random|randomly|timeout|session-timeout|benchmark|codspeed)\b/,
  writing: /^--(junitxml|junit|html|self-contained-html|json|alluredir|report-log|log-file|basetemp|debug)\b/,
  printing:
    /^(-[vqxsl]*(r.*)?|--(verbose|verbosity|quiet|tb|durations|showlocals|log-cli)\b.*|--(color|capture|assert)(=.*)?)$/,
  debugging: /^--(pdb|pdbcls|trace|pastebin)\b/,
  /** The settings of a plug-in that is not installed would be errors. */
  settings: /^--strict-config$/,
};
const NEEDED_PLUGIN = /^-p\s*no:(cacheprovider|terminal)$/;
const IGNORED_PATH = /^--ignore(?:-glob)?[= ](?:\.\/)?(.+?)\/?$/;

/** Each option with the words that follow it. Words before the first option are paths, and are left out. */
function optionsIn(words: string[]): string[][] {
  const options: string[][] = [];
  for (const word of words) {
    if (word.startsWith("-")) options.push([word]);
    else options.at(-1)?.push(word);
  }
  return options;
}

function canApply(option: string[]): boolean {
  const [name = ""] = option;
  return !NEEDED_PLUGIN.test(option.join(" ")) && !Object.values(CANNOT_APPLY).some((names) => names.test(name));
}

export const applicableOptions = (addopts: string[]): string[] => optionsIn(addopts).filter(canApply).flat();

/** The paths and patterns of the files that the project's own command does not run. */
export const ignoredPaths = (addopts: string[]): string[] =>
  optionsIn(addopts).flatMap((option) => IGNORED_PATH.exec(option.slice(0, 2).join(" "))?.[1] ?? []);
