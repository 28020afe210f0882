import { readFileSync, statSync } from "node:fs";
import { byteView } from "./text.js";
import { KiB } from "./units.js";

/** A larger file is not searched for a key, unless its name ends in `.pem` or `.key`. */
const MAX_READ_BYTES = 64 * KiB;

const KEY_NAMES = [
  /(^|\/)\.env(rc)?$/,
  // Such as `.env.production`, but not `.env.example`.
  /(^|\/)\.env[.-](?!.*(example|sample|template|dist|defaults?|schema)$)[^/]*$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /\.(p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup)$/,
  /(^|\/)(\.netrc|_netrc|\.pgpass|\.pypirc|\.git-credentials|\.htpasswd|\.vault-token|\.s3cfg|\.dockercfg)$/,
  /(^|\/)(credentials\.json|client_secret[^/]*\.json|settings-security\.xml|secring\.gpg)$/,
  /(^|\/)(\.aws\/credentials|\.docker\/config\.json|\.kube\/config|\.m2\/settings\.xml|\.cargo\/credentials(\.toml)?)$/,
  /(^|\/)\.(ssh|gnupg)\//,
];

/** Files with these endings hold a private key as often as a certificate. */
const PEM_NAME = /\.(pem|key)$/;
const NPM_SETTINGS = /(^|\/)\.(npmrc|yarnrc(\.yml)?)$/;
/** Matches `_authToken=abc123`, and not a token that is taken from a variable of the environment. */
const NPM_LOGIN = /(_auth|_authToken|_password|npmAuthToken|npmAuthIdent)"?\s*[=:\s]\s*(?!"?\$\{)[^\s=:]/;
/** A file that starts with a private key, or the JSON of a cloud's service account. */
const PRIVATE_KEY = /^\s*-----BEGIN [A-Z ]*PRIVATE KEY|^\s*\{[^{]*"private_key"\s*:\s*"-----BEGIN/;

/** Whether a file is of a well-known kind that holds a key or a password. */
export function isKeyFile(path: string, pathInProject: string): boolean {
  if (KEY_NAMES.some((pattern) => pattern.test(pathInProject))) return true;
  if (PEM_NAME.test(pathInProject)) {
    const text = byteView(readFileSync(path));
    // A file that is not PEM may be a key in binary form.
    return text.includes("PRIVATE KEY") || !text.includes("-----BEGIN ");
  }
  if (statSync(path).size > MAX_READ_BYTES) return false;
  const secret = NPM_SETTINGS.test(pathInProject) ? NPM_LOGIN : PRIVATE_KEY;
  return secret.test(byteView(readFileSync(path)));
}
