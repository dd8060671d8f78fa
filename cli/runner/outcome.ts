import { errorName, messageOf } from "../../scripts/lib/platform/errors.ts";
import { isRecord } from "./json.ts";

/** How a step, or a list of steps, ended. */
export interface Outcome {
  ok: boolean;
  /** On failure `{ error }`, or for a loop or parallel branches the list of results with `{ error }` among them. */
  result: unknown;
  /** Set where a stop condition ended the list early. */
  stop?: "stopped" | "skipped";
}

export interface RunError {
  name: string;
  message: string;
}

export function failure(name: string, message: string): Outcome {
  return { ok: false, result: { error: { name, message } } };
}

export function failureFrom(error: unknown): Outcome {
  return failure(errorName(error), messageOf(error));
}

/** The first error in a failed run's result. */
export function errorIn(result: unknown): RunError | undefined {
  if (Array.isArray(result)) return result.map(errorIn).find(Boolean);
  if (!isRecord(result) || !isRecord(result.error)) return undefined;
  return { name: String(result.error.name), message: String(result.error.message) };
}
