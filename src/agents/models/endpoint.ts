import { BranchmarkError, choose, UsageError } from "../../support/errors.js";
import { PROVIDERS, type Provider } from "./providers.js";

/** A model, and all that is needed to call it. */
export interface Endpoint {
  /** As `provider/name`. */
  model: string;
  provider: Provider["name"];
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
const SHORTEST_SECRET = 8;

export function resolveEndpoint(model: string, env: NodeJS.ProcessEnv, baseUrl?: string): Endpoint {
  const [, providerName, name] = /^([^/\s]+)\/(\S+)$/.exec(model) ?? [];
  if (!providerName || !name) {
    const providers = PROVIDERS.map((provider) => provider.name).join(", ");
    throw new UsageError(`Name the model as PROVIDER/NAME, not "${model}". The providers are: ${providers}.`);
  }
  const provider = choose("provider", providerName, PROVIDERS);
  const base = parseBaseUrl(provider, baseUrl || env[provider.urlVariable] || provider.origin);
  const url = base.origin + (base.pathname.replace(/\/+$/, "") || provider.versionPath);
  const custom = url !== `${provider.origin}${provider.versionPath}`;
  return { model, provider: provider.name, name, url, query: base.searchParams, custom, key: readKey(provider, env) };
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

function readKey({ name, keyVariables, origin }: Provider, env: NodeJS.ProcessEnv): string | undefined {
  for (const variable of keyVariables) {
    const key = env[variable]?.trim();
    if (!key) continue;
    if (/[^ -~]/.test(key)) throw new BranchmarkError(`${variable} holds a line break or another stray character.`);
    return key;
  }
  if (origin) throw new BranchmarkError(`The provider ${name} needs a key. Set ${keyVariables.join(" or ")}.`);
  return undefined;
}

/** Hides the endpoint's credentials in every string of a JSON value. Servers do echo them. */
export function redact<T>({ key, query }: Endpoint, value: T): T {
  const secrets = [key ?? "", ...query.values()].filter((secret) => secret.length >= SHORTEST_SECRET);
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
  return JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? hide(part) : part)));
}
