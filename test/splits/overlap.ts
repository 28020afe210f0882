/** Read from the tasks' own fields, so that it shares no code with the split. */
const FACTS = {
  task: ({ id }) => id,
  program: ({ target }) => target,
  function: ({ target, injections, function: name = injections?.[0].function }) => name && `${target} ${name}`,
  family: ({ family }) => family,
  bug: ({ bugDigest }) => bugDigest,
};

/** The sorts of thing that two lists of tasks have in common. */
export function overlap(first, second) {
  return Object.entries(FACTS)
    .filter(([, factOf]) => {
      const known = new Set(first.map(factOf).filter(Boolean));
      return second.some((task) => known.has(factOf(task)));
    })
    .map(([name]) => name);
}
