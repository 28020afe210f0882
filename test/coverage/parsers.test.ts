import fc from "fast-check";
import { expect, test } from "vitest";
import { evaluator } from "../../src/execution/coverage/regions.js";
import { decodeFunction } from "../../src/languages/native/coverage/function-mapping.js";
import { plainName } from "../../src/languages/native/coverage/function-names.js";
import { COVERAGE_REPLIES, ReplyDecoder } from "../../src/languages/native/protocol.js";

test.each([
  ["shapes::clamp<int>", "shapes::clamp"],
  ["shapes::Stack<std::vector<int, std::allocator<int>>>::push", "shapes::Stack::push"],
  ["Stack<int>::operator<", "Stack::operator<"],
  ["Stack<int>::operator()", "Stack::operator()"],
  ["Stack<int>::operator->", "Stack::operator->"],
  ["operator<<<int>", "operator<<"],
  ["operator<<int>", "operator<"],
  ["Stack<int>::operator int", "Stack::operator cast"],
  ["Pool::operator new[]", "Pool::operator new[]"],
  ["(anonymous namespace)::Guard::~Guard", "Guard::~Guard"],
  ["label[abi:cxx11]", "label"],
  ["void walk<int>(int)::'lambda'(int)::operator()", "walk::lambda::operator()"],
  ["Tree::size() const::$_3::operator()<double>", "Tree::size::lambda::operator()"],
  ["cooperator::run", "cooperator::run"],
])("the function %s is named %s", (demangled, name) => {
  expect(plainName(demangled)).toBe(name);
});

test("any bytes are a mapping or a RangeError, never a hang", () => {
  const arithmetic = { zero: 0, counter: () => 1, combine: (a, b, sign) => a + sign * b };
  const small = fc.uint8Array({ max: 12, maxLength: 60, size: "max" });
  const property = fc.property(fc.oneof(small, fc.uint8Array()), (bytes) => {
    try {
      const { regions, expressions } = decodeFunction(Buffer.from([1, 0, ...bytes]), ["a.c"]);
      for (const { count } of regions) expect(evaluator(expressions, arithmetic)(count)).toBeTypeOf("number");
    } catch (error) {
      expect(error).toBeInstanceOf(RangeError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("replies decode the same however the stream is cut", () => {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const doubles = (...values) => Buffer.from(Float64Array.from(values).buffer);
  const stream = Buffer.concat([
    words(0x4b524d42),
    words(3, 0, 0, 0),
    words(2, 11, 2, 1),
    doubles(5, 2 ** 40, -64),
    words(7, 9),
    words(0, 0, 0, 0),
  ]);
  const property = fc.property(fc.array(fc.nat(stream.length)), (cuts) => {
    const results = [];
    const decoder = new ReplyDecoder(COVERAGE_REPLIES, ({ end, indices, counts, frames }) =>
      results.push([end, [...indices], [...counts], [...frames]]),
    );
    const edges = [0, ...cuts.sort((a, b) => a - b), stream.length];
    for (const [index, start] of edges.entries()) decoder.add(stream.subarray(start, edges[index + 1] ?? start));
    expect(results).toEqual([
      [{ outcome: "timeout" }, [], [], []],
      [{ outcome: "crash", signal: 11 }, [7, 9], [5, 2 ** 40], [-64]],
      [{ outcome: "ok" }, [], [], []],
    ]);
  });
  fc.assert(property, { seed: 1 });
});
