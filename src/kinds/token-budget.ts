import type { Budget } from "../core/agent.js";
import { prompt } from "../support/package-files.js";
import { plural } from "../support/text.js";

/** Describes the limit on tokens for a brief. The text is empty where there is no limit. */
export const describeTokens = ({ tokens }: Budget): string =>
  tokens === undefined ? "" : prompt("token-budget", { tokens: plural(tokens, "token") });
