import { readFile } from "node:fs/promises";
import type { TLSConfig } from "@temporalio/client";
import { z } from "zod";
import { BranchmarkError, messageOf } from "../support/errors.js";

export const Cluster = z.object({
  /** The address of a Temporal server. */
  temporal: z
    .string()
    .regex(/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/i, "expected HOST:PORT, such as localhost:7233")
    .transform((address) => (/:\d+$/.test(address) ? address : `${address}:7233`)),
  /** Workers take only the jobs of their own queue. */
  queue: z.string().min(1).max(200).default("branchmark"),
});
export type Cluster = z.output<typeof Cluster>;

export const CONNECT_MS = 5000;
const PACKAGES = "@temporalio/client@1.28 @temporalio/worker@1.28 @temporalio/workflow@1.28 @temporalio/activity@1.28";

/** Imports a module of ours that needs Temporal's packages, which are optional. */
export function importWithTemporal<T>(loading: Promise<T>): Promise<T> {
  return loading.catch((error: unknown) => {
    if (!/Cannot find (package|module) '@temporalio/.test(messageOf(error))) throw error;
    throw new BranchmarkError(`Temporal's packages are not installed. Beside Branchmark, run: npm install ${PACKAGES}`);
  });
}

export interface Access {
  namespace: string;
  connection: { address: string; apiKey?: string; tls?: TLSConfig };
}

async function readTlsFile(name: string): Promise<Buffer | undefined> {
  const path = process.env[`TEMPORAL_TLS_${name}_PATH`];
  return path ? readFile(path) : undefined;
}

/** Reads the namespace and the credentials from the variables that Temporal's own tools read. */
export async function accessTo({ temporal: address }: Cluster): Promise<Access> {
  const { TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS } = process.env;
  const crt = await readTlsFile("CLIENT_CERT");
  const key = await readTlsFile("CLIENT_KEY");
  const ca = await readTlsFile("SERVER_CA_CERT");
  if (Boolean(crt) !== Boolean(key))
    throw new BranchmarkError("Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.");
  const secure = TEMPORAL_TLS === "true" || TEMPORAL_API_KEY || crt || ca;
  const tls = { serverRootCACertificate: ca, ...(crt && key && { clientCertPair: { crt, key } }) };
  return {
    namespace: TEMPORAL_NAMESPACE || "default",
    connection: { address, apiKey: TEMPORAL_API_KEY || undefined, ...(secure && { tls }) },
  };
}

/** Temporal's client wraps the reason in errors that say little. */
export function serverFailure({ temporal }: Cluster, error: unknown): BranchmarkError {
  let cause = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  return new BranchmarkError(`The Temporal server at ${temporal} cannot be reached, or refuses: ${messageOf(cause)}`);
}
