import { errorName, messageOf } from "./errors.ts";

/** Masking anything shorter would blot out ordinary words, and give the secret away by doing so. */
const SHORTEST_MASKED = 4;

const known = new Set<string>();

/** Remembers a secret, as written and as it appears in a URL, so that `mask` can hide it. */
export function hide(secret: string): void {
  if (secret.length < SHORTEST_MASKED) return;
  known.add(secret).add(encodeURIComponent(secret.toWellFormed()));
}

export function mask(text: string): string {
  const longestFirst = [...known].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
}

/** Windmill stores an error's stack and own properties unmasked, so only its name and masked message leave a job. */
export function safeError(error: unknown): Error {
  const safe = new Error(mask(messageOf(error)));
  safe.name = errorName(error);
  safe.stack = `${safe.name}: ${safe.message}`;
  return safe;
}

export function log(line: string): void {
  console.log(mask(line));
}
