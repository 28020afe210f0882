import { useSharedMavenRepository } from "../support/maven.js";
import { CONTRIBUTING, PAGES } from "./pages.js";
import { describeCommands, QUICK_PAGES } from "./running.js";

useSharedMavenRepository();
// contributing.long.test.ts runs the commands of that page, which need its examples.
await describeCommands(PAGES.filter((page) => page !== CONTRIBUTING && !QUICK_PAGES.includes(page)));
