// What a webhook's caller gets. `wm_failure` makes the run a failed one, while `wm_status_code` still sets the answer.

import type * as z from "zod";
import type { Account } from "../../ministry/tw_einvoice.resource.ts";
import { idText } from "../../mongo/ids.ts";
import { InputError, OutageError } from "../../platform/errors.ts";
import type { Form } from "../../platform/form.ts";
import { readInput } from "../../platform/input.ts";
import { log, safeError } from "../../platform/secrets.ts";
import type { Queue } from "../../records/context.ts";
import { type PublicStatus, publicStatusOf } from "../../records/public_status.ts";
import type { StoredRecord } from "../../records/record.ts";
import { NoSuchRecord, recordById, type Store } from "../../records/store.ts";
import { checkOne } from "../steps.ts";
import type { CheckerFor } from "../worker.ts";
import { TooLarge } from "./fields.ts";

/** A caller that hangs up cancels the job, so the check is kept short. The hourly run takes what it leaves. */
const REQUEST_TIMEOUT_S = 4;

export interface Refusal {
  wm_failure: string;
  wm_status_code: number;
  result: PublicStatus | { error: string; field?: string };
}

export type Answer = PublicStatus | Refusal;

/** The body of a webhook's `main`: as `runScript`, but an error becomes an answer. */
export async function answer<Shape extends z.ZodRawShape>(
  form: Form<Shape>,
  args: Record<keyof Shape, unknown>,
  work: (input: z.output<z.ZodObject<Shape>>) => Promise<Answer>,
): Promise<Answer> {
  try {
    return await work(readInput(form.input, args));
  } catch (error) {
    return refusal(error);
  }
}

function refusal(error: unknown): Refusal {
  const { name, message } = safeError(error);
  const wm_failure = `${name}: ${message}`;
  if (!(error instanceof InputError)) {
    return {
      wm_failure,
      wm_status_code: 503,
      result: { error: "The request could not be handled. Send it again later." },
    };
  }
  const status = error instanceof TooLarge ? 413 : error instanceof NoSuchRecord ? 404 : 400;
  return { wm_failure, wm_status_code: status, result: { error: message, field: error.field } };
}

/** Checks a record that has just been stored. Whatever becomes of the check, the caller learns that it is kept. */
export async function checkAtOnce(
  store: Store,
  tw_einvoice: Account,
  queue: Queue,
  record: StoredRecord,
  checker: CheckerFor,
): Promise<Answer> {
  const id = idText(record._id);
  try {
    const pace = { request_timeout: REQUEST_TIMEOUT_S, isImpatient: true };
    return await checkOne(store, queue, { tw_einvoice, id, dry_run: false, ...pace }, checker);
  } catch (error) {
    const { name, message } = safeError(error);
    const standing = publicStatusOf(store, await recordById(store, id).catch(() => record));
    log(`Stored, but not checked. ${name}: ${message}`);
    return name === OutageError.name
      ? standing
      : { wm_failure: `${name}: ${message}`, wm_status_code: 200, result: standing };
  }
}
