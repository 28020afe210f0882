# What an injecting agent is told of each operator. Titles are in src/rewriting/operators.
helper-call:
  description: Move the statements or the expression that hold the bug into a new private function, and call it from where they were.
  required: the helper does one thing that its name says.
call-rerouting:
  description: Send a call that leads to the bug, or that the buggy lines make, through a new private function that forwards it.
  required: at least one existing call now goes through the new function.
extract-and-apply:
  description: Split the computation around the bug into one private function that obtains a value and another that uses it.
  required: the value passes from the first to the second through their caller.
parameter-bundling:
  description: Pack two or more related parameters of a private function on the way to the bug into one private object, and pass that instead.
  forbidden: changing the parameters of a function that other files can call.
local-bundling:
  description: Turn two or more related local variables around the bug into the fields of one private object.
  required: later code reads and writes them through that object.
intermediate-state:
  description: Have one private function put intermediate values into an object, and a later one read them from it.
  required: a value that the bug reads or produces travels in that object.
  forbidden: state that outlives the call.
cached-access:
  description: Send the reads of a derived value near the bug through an accessor that computes it once.
  forbidden: a cache that outlives the call, or that can go stale within it.
nested-access:
  description: Reach a value that the buggy code uses through a holder, a list or a map, instead of directly.
  required: the value is put into the holder in one place and taken out in another.
pipeline-stages:
  description: Split the function that holds the bug into two or three private stages that are called in order.
  required: each stage hands its result to the next.
rare-input:
  description: Keep the bug only for inputs that meet a new condition, and give all others the fixed behaviour.
  required:
    - the condition is on the function's own inputs, and the exposing test meets it while most inputs do not.
    - the marked block stays whole on one branch, and the other branch, outside the markers, does what the fixed side does.
  forbidden:
    - a condition that is constant, random, or on the time or the environment.
    - a condition that can throw or has an effect.
