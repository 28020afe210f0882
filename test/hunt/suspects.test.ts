import { expect, test } from "vitest";
import { splitSuspects } from "../../src/kinds/hunt/suspects.js";

const BUGS = [
  { file: "src/Cart.java", function: "shop.Cart.add(int)" },
  { file: "src/Cart.java", function: "shop.Cart.clear" },
  { file: "src/Till.java", function: "shop.Till.open" },
  { file: "src/Shelf.java", function: "shop.Shelf.add" },
];

test.each([
  ["the file that a test names", [0, 1, 2, 3], "new Cart().add(1)", [0, 1], [2, 3]],
  ["the function, where all are in one file", [0, 1], "new Cart().clear()", [1], [0]],
  ["the function, where no file is named", [0, 1, 2, 3], "basket.add(1)", [0, 3], [1, 2]],
  ["halves, where it names nothing", [1, 2, 3], "Carts.opened()", [1, 2], [3]],
  ["halves, where it names everything", [0, 1], "Cart add clear", [0], [1]],
])("a hunt's bugs are split by %s", (_, among, text, likely, others) => {
  expect(splitSuspects(among, BUGS, text)).toEqual({ likely, others });
});
