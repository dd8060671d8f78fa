// Values that a check read from a service.
import { mask } from "../platform/secrets.ts";

const LONGEST_SHOWN = 100;
const LONGEST_HANDED_ON = 10_000;

/** Anything but null, 0, false or empty. Databases and APIs also give those as text. */
export function isTruthy(value: unknown): boolean {
  if (typeof value === "string") return !/^\s*(-?0+(\.0*)?|false|null)?\s*$/i.test(value);
  if (value instanceof Date) return !Number.isNaN(value.getTime());
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

export function shown(value: unknown): string {
  const text = mask(JSON.stringify(value ?? null));
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN).toWellFormed()}…` : text;
}

/** Windmill stores a result for all to see, and a service can send a secret back. One that is too long is null. */
export function handedOn(value: unknown): unknown {
  const json = JSON.stringify(value ?? null, (_, part) => (typeof part === "string" ? mask(part) : part));
  return json.length > LONGEST_HANDED_ON ? null : JSON.parse(json);
}
