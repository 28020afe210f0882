import { Bubblewrap } from "../../src/sandbox/bubblewrap.js";
import { Cache, defaultCacheDir } from "../../src/support/cache.js";
import { describeSandbox } from "./conformance.js";

describeSandbox("bubblewrap", () => new Bubblewrap(new Cache(defaultCacheDir())));
