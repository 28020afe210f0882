/** A basic block of textual LLVM IR. */
export interface Block {
  name: string;
  /** With its label first. */
  lines: string[];
  /** Blocks that can jump here. */
  predecessors: Set<Block>;
}

export function parseBlocks(body: string[]): Map<string, Block> {
  const blocks = new Map<string, Block>();
  let block: Block | undefined;
  for (const line of body) {
    const label = /^("[^"]*"|[^\s:]+):/.exec(line)?.[1];
    if (label !== undefined || !block) {
      block = { name: label ?? "", lines: [], predecessors: new Set() };
      blocks.set(block.name, block);
    }
    if (line !== "") block.lines.push(line);
  }
  for (const from of blocks.values()) for (const name of successors(from)) blocks.get(name)?.predecessors.add(from);
  return blocks;
}

/** In the order that the terminator names them: true then false, or a switch's default then its cases. */
export function successors(block: Block): string[] {
  return block.lines.flatMap((line) =>
    line.includes("label %") ? [...line.matchAll(/label %("[^"]*"|[^\s,\]]+)/g)].map(([, name = ""]) => name) : [],
  );
}

export const endsInCondition = (block: Block): boolean => block.lines.at(-1)?.startsWith("  br i1 ") ?? false;

export const endsInSwitch = (block: Block): boolean => block.lines.some((line) => line.startsWith("  switch "));

/** Returns a new block with `instructions`, and sends the edge from `from` to `to` through it. */
export function splitEdge(from: Block, to: Block, name: string, instructions: string[]): string[] {
  const target = new RegExp(`label %${to.name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}(?=[\\s,\\]]|$)`, "g");
  from.lines = from.lines.map((line) => line.replace(target, `label %${name}`));
  to.lines = to.lines.map((line) =>
    line.includes(" = phi ") ? line.replaceAll(`, %${from.name} ]`, `, %${name} ]`) : line,
  );
  return [`${name}:`, ...instructions, `  br label %${to.name}`];
}
