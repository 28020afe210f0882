// The files of a Go package share their names, so what can be done to one depends on the others.
import { expect, test } from "vitest";
import type { Rewriter } from "../../src/rewriting/contract.js";
import { Random } from "../../src/support/random.js";
import { candidatesOf, REWRITERS } from "./support.js";

const DUAL = `package shop

func total(id int, extra int) int {
	order := load(id)
	return __bug__(order.price*order.count-order.discount, order.price*order.count+order.discount)
}

func Report() int { return total(1, 2) }
`;
const ORDERS = `package shop

type order struct{ price, count, discount int }

func load(id int) *order { return nil }
`;

async function rewritten(rewriter: Rewriter, operator: string, dual = DUAL): Promise<string> {
  const duals = await candidatesOf(rewriter, operator, { dual, isRequired: true });
  return duals.map((each) => rewriter.twins(each).fixed).join("\n");
}

const beside = (...neighbours: string[]): Rewriter => REWRITERS.go.beside(neighbours);

test("a type from another file is written out, unless build tags choose between two or it needs an import", async () => {
  expect(await rewritten(beside(ORDERS), "helper-call")).toContain("(order *order) int {");
  const foreign = 'package shop\n\nimport "store"\n\nfunc load(id int) *store.Order { return nil }\n';
  for (const neighbours of [[], [ORDERS, `//go:build old\n\n${ORDERS}`], [foreign]]) {
    expect(await rewritten(beside(...neighbours), "helper-call")).not.toMatch(/\(order \S+\)/);
  }
});

test("a new function takes no name that a file of the package has, tests included", async () => {
  const [, name] = /func (\w+)\(order /.exec(await rewritten(beside(ORDERS), "helper-call"));
  const withNamesake = (owner: string) => beside(ORDERS, `package ${owner}\n\nfunc ${name}() {}\n`);
  expect(await rewritten(withNamesake("shop"), "helper-call")).not.toContain(`${name}(`);
  expect(await rewritten(withNamesake("shop_test"), "helper-call")).toContain(`${name}(`);
});

test("a function that another file calls keeps its parameters", async () => {
  const dual = DUAL.replace("load(id)", "load(id + extra)");
  expect(await rewritten(beside(ORDERS), "parameter-bundling", dual)).toContain("func total(params ");
  const caller = "package shop\n\nvar first = total(0, 0)\n";
  expect(await rewritten(beside(ORDERS, caller), "parameter-bundling", dual)).not.toContain("func total(params ");
});

test("a method is named with its type, and a function with a layout of its own keeps it", () => {
  const clean = "package p\n\nfunc (l *List[T]) At(i int) int {\n\tif i < 0 {\n\t\treturn 0\n\t}\n\treturn i+1\n}\n";
  const [site] = REWRITERS.go.bugTypes.flatMap((type) => type.sites(clean));
  expect(REWRITERS.go.twins(site.inject(new Random(1)))).toEqual({
    fixed: clean,
    buggy: clean.replace("<", ">="),
    location: { function: "List.At", line: 4 },
  });
});
