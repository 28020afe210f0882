import { createTwoFilesPatch } from "diff";
import { fixtureSources } from "../support/fixtures.js";
import { targetFolder } from "../support/product.js";

export const LEDGER = fixtureSources("ledger");
export const FAULTY = fixtureSources("faulty");

/** One input for each of the three callers that reach the fixture's overflow. */
export const CALLERS = ["left......", "middle....", "right....."];

export const patchOf = (file, before, after) => createTwoFilesPatch(`a/${file}`, `b/${file}`, before, after);

const bounded = FAULTY["faulty.c"].replace("store(row, column);", "store(row, column % 8);");
const ordered = bounded.replace("  drop_node(node);\n  return free_node(node);", "  drop_node(node);\n  return 0;");
export const FIXES = {
  "bound.patch": patchOf("faulty.c", FAULTY["faulty.c"], bounded),
  "order.patch": patchOf("faulty.c", bounded, ordered),
};

/** The faulty program with two of its bugs known, and in its source all that could give them away. */
export const knownBugsTarget = () =>
  targetFolder(
    {
      ...FAULTY,
      ChangeLog: "Mended an overflow in fill",
      "debian/patches/series": "bound",
      "notes/sample.txt": CALLERS[0],
      "notes/mend.txt": FIXES["order.patch"],
      "notes/regression.txt": CALLERS[1],
      "notes/format.txt": "One word.",
      "history.h": "// Kept, since it is code.",
    },
    { name: "faulty", seeds: "seeds", crash: { references: "references", fixes: Object.keys(FIXES) } },
    { ...FIXES, "seeds/word": "left", "references/a": CALLERS[0], "references/b": "stale" },
  );
