// Generated projects, each with any number of small modules and a test file for each module.
// `command` is how a user runs the tests, after `setUp`. `comment` starts a comment.
import { join } from "node:path";
import { loadTarget } from "../dist/loading/load.js";
import { writeReadable } from "../dist/support/files.js";

const C_LIKE_BODY = `full = count * price;
  if (count >= 10 && price > 5) {
    return full - price;
  }
  return full;`;

const python = {
  title: "Python, pytest",
  comment: "#",
  setUp: "/usr/bin/python3 -m pip install --quiet --target .packages pytest==8.3.5",
  command: "PYTHONPATH=.packages /usr/bin/python3 -m pytest",
  shared: {
    "pyproject.toml": `[project]
name = "shop"
version = "1.0"

[dependency-groups]
test = ["pytest==8.3.5"]
`,
    "shop/__init__.py": "",
  },
  module: (n) => ({
    [`shop/total${n}.py`]: `def total(count, price):
    full = count * price
    if count >= 10 and price > 5:
        return full - price
    return full
`,
    [`tests/test_total${n}.py`]: `from shop.total${n} import total


def test_total():
    assert total(2, 10) == 20
    assert total(10, 10) == 90
    assert total(10, 1) == 10
`,
  }),
};

const javascript = {
  title: "JavaScript, node:test",
  comment: "//",
  command: "node --test",
  shared: { "package.json": JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }) },
  module: (n) => ({
    [`src/total${n}.js`]: `export function total(count, price) {\n  const ${C_LIKE_BODY}\n}\n`,
    [`test/total${n}.test.js`]: `import assert from "node:assert";
import { test } from "node:test";
import { total } from "../src/total${n}.js";

test("total", () => {
  assert.equal(total(2, 10), 20);
  assert.equal(total(10, 10), 90);
  assert.equal(total(10, 1), 10);
});
`,
  }),
};

const plugin = (name, version) => `<plugin><artifactId>${name}</artifactId><version>${version}</version></plugin>`;

const java = {
  title: "Java, Maven and JUnit 5",
  comment: "//",
  setUp: "mvn --quiet test",
  command: "mvn --quiet --offline test",
  shared: {
    "pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>${plugin("maven-compiler-plugin", "3.13.0")}${plugin("maven-surefire-plugin", "3.5.2")}</plugins></build>
</project>
`,
  },
  module: (n) => ({
    [`src/main/java/shop/Total${n}.java`]: `package shop;

public class Total${n} {
  public static int total(int count, int price) {
    int ${C_LIKE_BODY.replaceAll("\n", "\n  ")}
  }
}
`,
    [`src/test/java/shop/Total${n}Test.java`]: `package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class Total${n}Test {
  @Test
  void total() {
    assertEquals(20, Total${n}.total(2, 10));
    assertEquals(90, Total${n}.total(10, 10));
    assertEquals(10, Total${n}.total(10, 1));
  }
}
`,
  }),
};

const MODULES_IN_A_GO_PACKAGE = 50;
const goPackageOf = (n) => `part${Math.floor(n / MODULES_IN_A_GO_PACKAGE)}`;

const go = {
  title: "Go",
  comment: "//",
  command: "go test -count=1 ./...",
  shared: { "go.mod": "module example.com/shop\n\ngo 1.21\n" },
  module: (n) => ({
    [`${goPackageOf(n)}/total${n}.go`]: `package shop

func Total${n}(count, price int) int {
	full := count * price
	if count >= 10 && price > 5 {
		return full - price
	}
	return full
}
`,
    [`${goPackageOf(n)}/total${n}_test.go`]: `package shop

import "testing"

func TestTotal${n}(t *testing.T) {
	if Total${n}(2, 10) != 20 || Total${n}(10, 10) != 90 || Total${n}(10, 1) != 10 {
		t.Error("wrong total")
	}
}
`,
  }),
};

export const SMALL_PROJECTS = [python, javascript, java, go];

/** Writes the project into a new folder under `parent`, with no `target.yaml`, and loads it. */
export async function loadSmallProject(context, { shared, module }, modules, parent) {
  const dir = join(parent, `shop-${modules}`);
  const files = [shared, ...Array.from({ length: modules }, (_, n) => module(n))];
  for (const [path, text] of files.flatMap(Object.entries)) await writeReadable(join(dir, path), text);
  return { dir, target: await loadTarget(context, dir) };
}
