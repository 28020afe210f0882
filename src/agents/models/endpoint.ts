import { z } from "zod";
import { BranchmarkError, choose, UsageError } from "../../support/errors.js";
import { Count } from "../../support/validation.js";
import { ExtraBody } from "./extra-body.js";
import { PROVIDERS, type Provider } from "./providers.js";

const Rate = z.number("expected dollars for a million tokens").min(0);

/** Rates are in dollars for a million tokens. Cached tokens cost as much as other input unless they have rates of their own. */
export const Price = z.strictObject({
  input: Rate,
  output: Rate,
  cacheRead: Rate.optional(),
  cacheWrite: Rate.optional(),
});
export type Price = z.infer<typeof Price>;

/** What a user may say about a model beyond its name. */
export const ModelOptions = z.strictObject({
  baseUrl: z.string().optional(),
  /** The variable that holds the key, where it is not the provider's usual one. */
  keyVariable: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "expected the name of a variable, never a key")
    .optional(),
  price: Price.optional(),
  /** The window is counted in tokens. */
  contextWindow: Count.optional(),
  extraBody: ExtraBody.optional(),
});
export type ModelOptions = z.infer<typeof ModelOptions>;

/** A model, and all that is needed to call it. */
export interface Endpoint extends Pick<ModelOptions, "keyVariable" | "price" | "contextWindow" | "extraBody"> {
  /** The full name, as `provider/name`. */
  model: string;
  provider: Provider;
  name: string;
  /** An origin and a path, which are safe to store and show. */
  url: string;
  /** The base URL's query, which may hold a credential. */
  query: URLSearchParams;
  /** Whether `url` is other than the provider's own. */
  custom: boolean;
  key: string | undefined;
}

/** Local servers take any word as a key, and hiding such a word would garble the text around it. */
const MIN_SECRET_LENGTH = { plainWord: 16, other: 8 };

function isSecret(text: string): boolean {
  const isPlainWord = /^[a-z]*$/i.test(text);
  return text.length >= (isPlainWord ? MIN_SECRET_LENGTH.plainWord : MIN_SECRET_LENGTH.other);
}

/** Finds a model's provider, URL and key. `keyless` is for a process that describes an endpoint and never calls it. */
export function resolveEndpoint(
  model: string,
  env: NodeJS.ProcessEnv,
  options: ModelOptions & { keyless?: boolean } = {},
): Endpoint {
  const { baseUrl, keyVariable, price, contextWindow, extraBody } = options;
  const [, providerName, name] = /^([^/\s]+)\/(\S+)$/.exec(model) ?? [];
  if (!providerName || !name) {
    const providers = PROVIDERS.map((provider) => provider.name).join(", ");
    throw new UsageError(`Name the model as PROVIDER/NAME, not "${model}". The providers are: ${providers}.`);
  }
  const provider = choose("provider", providerName, PROVIDERS);
  const base = parseBaseUrl(provider, baseUrl || env[provider.urlVariable] || provider.origin);
  const url = base.origin + basePath(provider, base.pathname);
  const custom = url !== `${provider.origin}${provider.versionPath}`;
  const key = options.keyless ? undefined : readKey(provider, env, keyVariable);
  const given = { keyVariable, price, contextWindow, extraBody };
  return { model, provider, name, url, query: base.searchParams, custom, key, ...given };
}

/** Reads a base URL's path as the maker's own client does. Anthropic's and Google's add the version, and OpenAI's does not. */
function basePath({ protocols: [protocol], versionPath }: Provider, pathname: string): string {
  const path = pathname.replace(/\/+$/, "");
  if (protocol === "messages" && !/\/v\d\w*$/.test(path)) return path + versionPath;
  // Google's own paths can go on after the version.
  if (protocol === "gemini" && !/\/v\d\w*(\/|$)/.test(path)) return path + versionPath;
  return path || versionPath;
}

/** No message here repeats the URL, since it may hold a credential. */
function parseBaseUrl(provider: Provider, text: string | undefined): URL {
  const source = `--base-url or ${provider.urlVariable}`;
  if (!text) throw new UsageError(`The provider ${provider.name} needs a base URL. Give it with ${source}.`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError(`The base URL (${source}) must be a URL that starts with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new UsageError(
      `The base URL (${source}) must hold no user name or password. Put the key in ${provider.keyVariables[0]}.`,
    );
  }
  return url;
}

function readKey(provider: Provider, env: NodeJS.ProcessEnv, chosen?: string): string | undefined {
  const keyVariables = chosen ? [chosen] : provider.keyVariables;
  for (const variable of keyVariables) {
    const key = env[variable]?.trim();
    if (!key) continue;
    if (/[^ -~]/.test(key)) throw new BranchmarkError(`${variable} holds a line break or another stray character.`);
    return key;
  }
  if (provider.origin || chosen)
    throw new BranchmarkError(`The provider ${provider.name} needs a key. Set ${keyVariables.join(" or ")}.`);
  return undefined;
}

export function secretsOf({ key, query }: Endpoint): string[] {
  const values = [...query].filter(([name]) => name !== "api-version").map(([, value]) => value);
  return [key ?? "", ...values].filter(isSecret);
}

/** Hides the endpoint's credentials, plain or as JSON and URLs spell them. Servers do echo them. */
export function redactor(endpoint: Endpoint): (text: string) => string {
  const spellings = secretsOf(endpoint).flatMap((secret) => {
    const inJson = JSON.stringify(secret).slice(1, -1);
    return [secret, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(secret)];
  });
  const distinct = [...new Set(spellings)];
  return (text) => distinct.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
}

/** Hides the credentials in a JSON value. A key that a stream brings in pieces shows only once they are joined. */
export function redact<T>(endpoint: Endpoint, value: T): T {
  const hide = redactor(endpoint);
  return JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? hide(part) : part)));
}
