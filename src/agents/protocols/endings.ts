import type { ParsedReply, ReplyEnding } from "./protocol.js";

/** The finish reasons that we know. One table serves all protocols, since a proxy may pass on another's word. */
const WORDS: Record<ReplyEnding, string> = {
  complete: "stop end_turn stop_sequence eos eos_token tool_calls tool_use function_call",
  // After the last three, a client can ask for the rest of the reply.
  "output-limit": "length max_tokens max_output_tokens repetition continuation pause_turn compaction",
  "context-limit": "model_context_window_exceeded model_length",
  refused: `content_filter content_filtered refusal sensitive guardrail_intervened
    safety image_safety recitation blocklist prohibited_content spii language model_armor`,
  "malformed-call": "malformed_function_call malformed_response unexpected_tool_call too_many_tool_calls",
};

const ENDINGS = new Map<string, ReplyEnding>();
for (const [ending, words] of Object.entries(WORDS)) {
  for (const word of words.split(/\s+/)) ENDINGS.set(word, ending as ReplyEnding);
}

/** Reads a finish reason, if there is one. Any that we do not know, such as `network_error`, leaves the reply unfinished. */
export function readEnding(reply: ParsedReply, word: string): void {
  if (!word) return;
  reply.ending = ENDINGS.get(word.toLowerCase());
  reply.unknownEnding = reply.ending ? undefined : word;
}
