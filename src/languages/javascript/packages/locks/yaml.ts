import { parseAllDocuments } from "yaml";

/** The last document of a lock, with every scalar as text. pnpm can write the lock of its own plug-ins before it. */
export function parseLockYaml(text: string): unknown {
  // The check for repeated keys takes quadratic time.
  const document = parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false }).at(-1);
  const [error] = document?.errors ?? [];
  if (error) throw new Error(error.message.split("\n")[0]?.replace(/:$/, ""));
  return document?.toJS() ?? {};
}
