import { readFileSync } from "node:fs";
import { packageFile } from "../../../support/package-files.js";
import type { ProtocolName } from "../../models/providers.js";
import {
  CLIENT_TIMEOUT_SECONDS,
  GATEWAY_URL,
  INSIDE,
  type Launch,
  NO_KEY,
  PATH_WITH_HELPERS,
  type Session,
} from "../adapter.js";

export const CONDA = { node: "nodejs=22.22.3", python: "python=3.12.15", tmux: "tmux=3.6a", rg: "ripgrep=15.2.0" };

export const NODE = `${INSIDE.program}/env/bin/node`;

const LIFT_TIMEOUTS = readFileSync(packageFile("runtime/javascript/lift-timeouts.mjs"), "utf8");
export const NODE_WITHOUT_TIMEOUTS = [NODE, "--import", `data:text/javascript,${encodeURIComponent(LIFT_TIMEOUTS)}`];

/** The providers' own clients differ in whether they add the version to a base URL. */
export const sdkUrl = (protocol: ProtocolName): string =>
  protocol === "chat" || protocol === "responses" ? `${GATEWAY_URL}/v1` : GATEWAY_URL;

const LITELLM_PREFIXES = { messages: "anthropic", responses: "openai", chat: "openai", gemini: "gemini" };

/** Starts a script of `runtime/python` that drives an agent built on tmux and on LiteLLM's library. */
export function drivenBy(script: string, { model, protocol, window, continuing }: Session): Required<Launch> {
  const settings = {
    model: `${LITELLM_PREFIXES[protocol]}/${model}`,
    url: protocol === "gemini" ? `${GATEWAY_URL}/v1beta` : sdkUrl(protocol),
    key: NO_KEY,
    responses: protocol === "responses",
    window: window ?? null,
    patience: CLIENT_TIMEOUT_SECONDS,
    continuing,
  };
  return {
    argv: [`${INSIDE.program}/env/bin/python`, "-I", `${INSIDE.home}/.${script}`, JSON.stringify(settings)],
    env: {
      PATH: PATH_WITH_HELPERS,
      LITELLM_LOCAL_MODEL_COST_MAP: "True",
      LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True",
    },
    files: { [`.${script}`]: readFileSync(packageFile("runtime/python", script), "utf8") },
  };
}
