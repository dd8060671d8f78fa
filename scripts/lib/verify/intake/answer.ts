// What a webhook's caller gets. `wm_status_code` sets the HTTP status, and `wm_failure` makes the run a failed one.
import { InputError } from "../../platform/errors.ts";
import { safeError } from "../../platform/secrets.ts";
import { NoSuchRecord } from "../../records/store.ts";
import { TooLarge } from "./fields.ts";

export interface Refusal {
  wm_status_code: number;
  result: { error: string; field?: string; ignored?: string[] };
  wm_failure?: string;
}

/** A shopper's typo is no failure of ours, so only a fault on our side fails the run. */
export function refusal(error: unknown): Refusal {
  const { name, message } = safeError(error);
  if (!(error instanceof InputError)) {
    return {
      wm_failure: `${name}: ${message}`,
      wm_status_code: 503,
      result: { error: "The request could not be handled. Send it again later." },
    };
  }
  const status = error instanceof TooLarge ? 413 : error instanceof NoSuchRecord ? 404 : 400;
  return { wm_status_code: status, result: { error: message, field: error.field } };
}
