import { UsageError } from "../../support/errors.js";
import type { Endpoint } from "./endpoint.js";
import type { ProtocolName } from "./providers.js";
import type { Sampling } from "./sampling.js";

/**
 * Refuses settings that the model is known to refuse, before anything is installed or called. Only Anthropic's
 * provider exports a table of them. For other models, `doctor --model` and a run's first call find them.
 */
export async function checkSettings(
  { model, name }: Endpoint,
  protocol: ProtocolName,
  sampling: Sampling,
): Promise<void> {
  const { effort, temperature = 1, maxOutput = 0 } = sampling;
  const setsAny = Object.values(sampling).some((value) => value !== undefined);
  if (protocol !== "messages" || !setsAny) return;
  const { getModelCapabilities } = await import("@ai-sdk/anthropic/internal");
  const known = getModelCapabilities(name.replaceAll(".", "-"));
  if (!known.isKnownModel) return;

  if (known.rejectsSamplingParameters && temperature !== 1)
    throw new UsageError(`${model} takes no temperature. Leave it out.`);
  if (known.rejectsThinkingDisabled && effort === "none")
    throw new UsageError(`${model} always thinks, so its effort cannot be none. Its lowest is low.`);
  if (known.rejectsBudgetThinking && Number(effort))
    throw new UsageError(`${model} takes no number as the effort. Use a word such as high.`);
  if (maxOutput > known.maxOutputTokens)
    throw new UsageError(`${model} writes up to ${known.maxOutputTokens} tokens, so --max-output cannot be more.`);
}
