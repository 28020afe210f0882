import { type Command, InvalidArgumentError } from "commander";
import type { Price } from "../agents/models/endpoint.js";
import { number } from "./option-values.js";

/** What a user may say about a model beyond its name. */
export function addModelOptions(command: Command): Command {
  return command
    .option("--base-url <url>", "its endpoint")
    .option("--key-variable <name>", "the variable that holds its key (default: the provider's own)")
    .option("--temperature <t>", "for every call (default: the agent's choice)", number)
    .option("--max-output <tokens>", "the longest reply (default: the agent's choice)", number)
    .option("--price <in,out[,read[,write]]>", "dollars for a million input, output and cached tokens", price)
    .option("--context-window <tokens>", "where the price list does not have it", number)
    .option("--extra-body <json>", "a vendor's own fields, added to every request");
}

const MODEL_FLAGS = [
  "model",
  "effort",
  "baseUrl",
  "keyVariable",
  "temperature",
  "maxOutput",
  "price",
  "contextWindow",
  "extraBody",
  "dollars",
];

/** Splits a command's options into those that are for its agent, including `also`, and the rest. */
export function splitAgentOptions(options: object, also: string[] = []): [object, object] {
  const isAgents = ([name]: [string, unknown]): boolean => [...MODEL_FLAGS, ...also].includes(name);
  const entries = Object.entries(options);
  return [
    Object.fromEntries(entries.filter(isAgents)),
    Object.fromEntries(entries.filter((entry) => !isAgents(entry))),
  ];
}

function price(text: string): Price {
  const [input, output, cacheRead, cacheWrite, extra] = text.split(",").map((part) => number(part.trim()));
  if (input === undefined || output === undefined || extra !== undefined)
    throw new InvalidArgumentError("It must be two to four numbers, such as 3,15,0.3,3.75.");
  return { input, output, cacheRead, cacheWrite };
}
