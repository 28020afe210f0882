# What an injecting agent is told of each bug type, beyond its description in src/rewriting/bugs.
identical-comparison:
  required: one side of a comparison becomes a copy of the other, where the two looked alike.
  forbidden: replacing the comparison by a constant.
  touches:
    [
      "==",
      "!=",
      "===",
      "!==",
      "<",
      "<=",
      ">",
      ">=",
      is,
      equals,
      equalsIgnoreCase,
      compare,
      compareTo,
      Compare,
      Equal,
      localeCompare,
      append,
    ]
equals-typo:
  required: the method for equality keeps its body, and loses its effect by a mistake in its name or its parameter.
  touches: [equals, __eq__]
hashcode-typo:
  required: the method for the hash keeps its body, and loses its effect by a mistake in its name.
  touches: [hashCode, __hash__]
missing-hashcode:
  required: the class keeps its own equality, and the method for the hash is gone.
  touches: [hashCode, __hash__]
inconsistent-hashcode:
  required: two objects can be equal and have different hashes, because one of the two methods reads other state.
  forbidden: a hash that is random, or that changes between two calls.
null-dereference:
  required: a test fails by using a missing value (null, nil, undefined or None) that the same function once guarded against.
  forbidden: throwing the error yourself, or using a missing value on every path.
null-element:
  required: code that fills, clears or shrinks a collection leaves a missing value in it, and a test fails where that is read.
  forbidden: throwing the error yourself.
guard-inversion:
  required: the condition of a branch that guards real work is flipped, weakened or joined the other way.
  forbidden:
    - a condition that is always true or always false.
    - removing the guard.
  touches: [if, elif, while, "?", "&&", "||", "!", and, or, not, "==", "!=", "===", "!==", "<", "<=", ">", ">="]
skipped-counter:
  required: one path still handles its item, and no longer updates the count or the total.
  forbidden: a count that is wrong on every path, where there are several.
  touches: ["++", "--", "+=", "-=", "+", "-", add, increment, incrementAndGet, getAndIncrement, addAndGet, continue]
misrouted-element:
  required: every element is still stored, and some under another valid index or key.
  forbidden: an index that is out of bounds.
missing-await:
  required: one asynchronous call is still made, and the code no longer waits for it.
  forbidden: changing whether a function is asynchronous.
  touches: await
falsy-check:
  required: a test for a missing value becomes one of truthiness, and a value such as zero or an empty string then counts as missing.
  forbidden: a change in what happens to a value that really is missing.
  touches: ["??", "null", undefined, None, nil, ok, found, exists, has, in]
wrong-equality:
  required: one comparison keeps its two sides, and changes between strict and loose equality, or between identity and equality.
  forbidden: negating the comparison.
  touches: ["==", "!=", "===", "!==", is]
missing-comparator:
  required: a call that sorts, groups or picks an extreme loses its comparator or its key, and still works for some inputs.
  forbidden: reversing the order.
aliased-copy:
  required: a copy is no longer made, and a later change to the copy or to the original shows in the other.
  forbidden: adding the change that shows it.
first-match-only:
  required: a replacement is still right for a string with one match.
  forbidden: changing what the pattern matches.
inherited-property:
  required: a lookup is still right for own properties, and goes wrong for a key such as `constructor`.
  forbidden: changing a prototype.
shared-default:
  required: a parameter's default becomes a list, a dictionary or a set that the function changes or hands out.
  forbidden: a change for callers that pass the argument.
exhausted-iterator:
  required: a collection becomes a generator or an iterator with the same items, and is still read more than once.
  forbidden: adding the second read.
ignored-error:
  required: the operation is still made, and the code goes on after it has reported a failure.
  forbidden: a change in what happens when it works.
stale-state:
  required: one statement that clears or restores an entry, a field or a buffer is gone, and the old value shows later.
  forbidden: setting a wrong value in its place.

missing-case:
  required: the handling of one uncommon sort of input is gone, with its comment and with whatever only it used.
  forbidden: removing a part of the function's main work, or leaving an empty branch.

raw-value:
  required: a value is used without the trimming, folding, escaping or bound that it had.

missed-update:
  required: of several fields, calls or arguments that go together, one is left out.

missing-argument:
  required: one call lacks an optional argument or a setting, and still works for most inputs.
  forbidden: leaving out an argument that the call cannot do without.

simpler-call:
  required: one operation gives way to a simpler one that a person would think of first, and that differs only for some inputs.

narrow-pattern:
  required: a regular expression in a function lacks one optional part, alternative, character, anchor or flag.
