const AUXILIARY_FOLDER =
  /^(docs?|website|examples?|samples|demos?|bench(es|marks?|marking)?|perf|scripts|tools|misc|vendor|third[_-]party)\//;

/** Whether a path lies in a folder at a project's top that by custom holds neither its own code nor its tests. */
export const isAuxiliary = (path: string): boolean => AUXILIARY_FOLDER.test(path);
