import { join } from "node:path";
import { installedGo } from "../../src/languages/go/build/installed.js";
import { copyTree } from "../../src/support/tree.js";
import { runClient } from "../../src/targets/registries/client.js";
import { folder } from "../support/folders.js";
import { testContext } from "../support/product.js";
import { testProjects } from "./support.js";

const context = testContext();

/** A module's archive holds its tests too. The go command checks it against the checksum database. */
function project(name, module, passing) {
  async function source() {
    const go = join((await installedGo(context)).root, "bin/go");
    const options = { cwd: folder(), env: { ...process.env, GOMODCACHE: folder(), GOFLAGS: "-modcacherw" } };
    const { Dir } = JSON.parse(await runClient("go mod download", [go, "mod", "download", "-json", module], options));
    const dir = join(folder(), name);
    await copyTree(Dir, dir);
    return dir;
  }
  return { name, source, passing };
}

// Each count is of top-level tests, fuzz tests and examples.
testProjects([
  project("semver", "github.com/Masterminds/semver/v3@v3.4.0", 41),
  project("cast", "github.com/spf13/cast@v1.10.0", 19),
  project("chi", "github.com/go-chi/chi/v5@v5.3.2", 119),
  project("btree", "github.com/google/btree@v1.1.3", 22),
]);
