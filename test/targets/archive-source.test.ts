import { afterEach, expect, test, vi } from "vitest";
import { loadTarget } from "../../src/loading/load.js";
import { sha256 } from "../../src/support/hash.js";
import { obtainSource } from "../../src/targets/source.js";
import { folder } from "../support/folders.js";
import { targetFolder, testContext } from "../support/product.js";
import { archive, filesIn, serve } from "./fixtures.js";

const context = testContext({ cacheDir: folder() });
const obtain = async (source) => obtainSource(context, await loadTarget(context, targetFolder({}, { source })));
/** Sources are cached by their hash, so each test has its own file name. */
const release = (name, kind = "tar.gz") => archive(kind, { [`demo-1.0/${name}`]: "", "demo-1.0/.git/HEAD": "ref" });

afterEach(() => vi.unstubAllEnvs());

test.each(["tar.gz", "tar.xz", "zip"])("fetches a %s once, and drops its top folder and history", async (kind) => {
  const bytes = release("lib/a.c", kind);
  const { url, requests } = await serve({ latest: bytes });
  const source = { url: `${url}/latest`, sha256: sha256(bytes).toUpperCase() };
  const dirs = [...(await Promise.all([obtain(source), obtain(source)])), await obtain(source)];
  expect(dirs.map(filesIn)).toEqual(Array(3).fill(["lib/a.c"]));
  expect(requests).toEqual(["latest"]);
});

test("keeps the layout of an archive with no top folder", async () => {
  const bytes = archive("tar.gz", { "a.c": "", "lib/b.c": "" });
  const { url } = await serve({ flat: bytes });
  expect(filesIn(await obtain({ url: `${url}/flat`, sha256: sha256(bytes) }))).toEqual(["a.c", "lib/b.c"]);
});

test("tries each URL in turn, and says what was wrong with each", async () => {
  const bytes = release("turn.c");
  const { url } = await serve({ changed: "other bytes", good: bytes });
  const source = { url: [`${url}/gone`, `${url}/changed`], sha256: sha256(bytes) };
  await expect(obtain(source)).rejects.toThrow(
    `Cannot get the source of demo.\n  ${url}/gone: HTTP 404\n  ${url}/changed: its sha256 is ${sha256("other bytes")}, and the target pins ${source.sha256}`,
  );
  expect(filesIn(await obtain({ ...source, url: [...source.url, `${url}/good`] }))).toEqual(["turn.c"]);
});

test("refuses a pinned file that is no archive", async () => {
  const { url } = await serve({ page: "<html>" });
  await expect(obtain({ url: `${url}/page`, sha256: sha256("<html>") })).rejects.toThrow(
    /Unpacking the source of demo .*\ntar: /,
  );
});

test.each([
  ["demo_1.0+dfsg.orig.tar.gz", "d/demo"],
  ["libdemo_1.0~rc1.orig.tar.gz", "libd/libdemo"],
])("takes %s from a Debian mirror's pool", async (debian, place) => {
  const bytes = release(debian);
  const { url } = await serve({ [`debian/pool/main/${place}/${debian}`]: bytes });
  vi.stubEnv("BRANCHMARK_DEBIAN_MIRROR", `${url}/debian/`);
  expect(filesIn(await obtain({ debian, sha256: sha256(bytes) }))).toEqual([debian]);
});

test("a mirror without the file leads to the URL, or else to advice", async () => {
  const bytes = release("upstream.c");
  const { url } = await serve({ upstream: bytes });
  vi.stubEnv("BRANCHMARK_DEBIAN_MIRROR", url);
  const source = { debian: "demo_2.orig.tar.gz", sha256: sha256(bytes) };
  await expect(obtain(source)).rejects.toThrow(/demo_2\.orig\.tar\.gz: 404.*\nSet BRANCHMARK_DEBIAN_MIRROR/);
  expect(filesIn(await obtain({ ...source, url: `${url}/upstream` }))).toEqual(["upstream.c"]);
});
