import type { Budget } from "../core/agent.js";
import { prompt } from "../support/package-files.js";
import { plural } from "../support/text.js";

/** For a brief. It is empty where tokens have no limit. */
export const describeTokens = ({ tokens }: Budget): string =>
  tokens === undefined ? "" : prompt("token-budget", { tokens: plural(tokens, "token") });
