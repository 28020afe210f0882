import { type Code, covers, isLiteral, statementsOf } from "./code.js";
import { type Cut, coreOf, usesIn } from "./cuts.js";
import { shown, shownNodes } from "./marker.js";
import { isIdle, isScaffold, work } from "./scaffolding.js";
import type { Spot } from "./spots.js";
import { isWrite } from "./variables.js";

export function isWholeBody({ method }: Spot, { nodes }: Cut): boolean {
  const statements = statementsOf(method.field("body") ?? method);
  const [only] = statements;
  if (statements.length === 1 && only && coreOf(only) === shown(nodes[0])) return true;
  return nodes[0] === only && nodes.length === statements.length;
}

/** Whether the buggy twin would show a parameter that nothing reads, or a result that nothing changes. */
export function betrays({ draft }: Spot, cut: Cut): boolean {
  const onlyHidden = (uses: Code[]): boolean => uses.length > 0 && uses.every((use) => draft.isHidden(use));
  const { inputs, scratch, output } = cut;
  const isPassedThrough = output && inputs.includes(output) && onlyHidden(usesIn(output, cut).filter(isWrite));
  const isEmpty = cut.nodes.flatMap(shownNodes).length < 2;
  return isEmpty || isPassedThrough || [...inputs, ...scratch].some((variable) => onlyHidden(usesIn(variable, cut)));
}

/** Whether a local that only this code uses would stay behind, just to be passed in. */
export function strands({ inputs, nodes, start, end }: Cut): boolean {
  return inputs.some(
    ({ declaration, initializer, uses }) =>
      declaration.parent === nodes[0].parent &&
      initializer &&
      isLiteral(initializer) &&
      uses.every((use) => covers({ start, end }, use)),
  );
}

/** How gladly a maintainer would make this a method: about 4 at best, and below 0 for a poor cut. */
export function merit(spot: Spot, cut: Cut): number {
  const [moved, { inputs, nodes, output }] = [work(cut.nodes), cut];
  const left = work([spot.method]) - moved;
  const substance = Math.min(4, 1.5 * Math.log2(moved + 0.5)) - (moved > 30 ? 2 : 0);
  const flaws: [boolean, number][] = [
    [left < 1, spot.method.has("private") ? 4 : 2.5],
    [cut.form !== "value" && nodes.length === 1 && !nodes[0].text.includes("{"), 1],
    // Unrelated statements followed by the declaration of the result do two things under one name.
    [nodes.length > 1 && output?.declaration === nodes.at(-1) && !nodes[0].is("local_variable_declaration"), 2.5],
    [output !== undefined && isScaffold(output), 3],
    [strands(cut), 1.5],
    [inputs.some(({ type }) => type === "boolean"), 0.5],
  ];
  const awkwardness = Math.max(0, inputs.length - 3) * 0.8 + cut.scratch.length;
  return flaws.reduce((total, [has, cost]) => total - (has ? cost : 0), substance - awkwardness);
}

/** Whether moving the cut leaves something both in the new method and in a private one that it came from. */
export function isWorthwhile(spot: Spot, cut: Cut): boolean {
  const core = cut.nodes.length === 1 ? coreOf(cut.nodes[0]) : undefined;
  if (core?.is("cast_expression") && core.field("value")?.is("identifier")) return false;
  return !isIdle(cut.nodes) && !betrays(spot, cut) && !(spot.method.has("private") && isWholeBody(spot, cut));
}

export function bestCut(spot: Spot, cuts: Cut[]): Cut | undefined {
  return cuts
    .flatMap((cut) => (isWorthwhile(spot, cut) ? { cut, merit: merit(spot, cut) } : []))
    .sort((a, b) => b.merit - a.merit)[0]?.cut;
}
