// A webhook's request is handled whole in its flow's preprocessor. Windmill then keeps the answer in place of the
// request, so no personal data stays in its database, and the flow's step is left with runs from the form.
import * as z from "zod";
import { type Account, twEinvoice } from "../../ministry/tw_einvoice.resource.ts";
import { readInput } from "../../platform/input.ts";
import { report } from "../../platform/report.ts";
import { log } from "../../platform/secrets.ts";
import { api, storedArgs } from "../../platform/windmill.ts";
import { invoiceStore, type StoreSettings } from "../../records/invoice_store.resource.ts";
import type { PublicStatus } from "../../records/public_status.ts";
import { meaningOf } from "../../records/reasons.ts";
import { WIPE_AFTER, wipeThisRun } from "../people/run_history.ts";
import { type Refusal, refusal } from "./answer.ts";
import { type Fields, readFields, unknownFields } from "./fields.ts";
import { hold, leftToStore } from "./held.ts";

export const INTAKE_NAMES = ["submit_invoice", "submit_invoices", "bind_carrier"] as const;

export interface Request {
  fields: Fields;
  receivedAt?: Date;
  /** The sender has been told that it was received, and hears no refusal. */
  isAcknowledged: boolean;
}

export interface Resources {
  invoice_store: StoreSettings;
  /** Without it, nothing is checked at once. */
  tw_einvoice?: Account;
}

export interface Intake<Answer extends object = object> {
  name: (typeof INTAKE_NAMES)[number];
  known: readonly string[];
  longest?: number;
  take(request: Request, resources: Resources): Promise<Answer>;
}

/** `ignored` names the posted fields that fantail does not know. Flows tell an answer from a request by it. */
export type Answered<Answer> = (Answer | Refusal) & { ignored: string[] };

const RESOURCES = { invoice_store: invoiceStore, tw_einvoice: twEinvoice };

export async function readResource<Name extends keyof typeof RESOURCES>(
  name: Name,
): Promise<z.output<(typeof RESOURCES)[Name]>> {
  const value = await api(`resources/get_value_interpolated/f/fantail/${name}`);
  return readInput(z.object({ [name]: RESOURCES[name] }), { [name]: value })[name] as never;
}

export async function readResources(): Promise<Resources> {
  const account = readResource("tw_einvoice").catch((error) => void log(`Nothing is checked at once. ${error}`));
  return { invoice_store: await readResource("invoice_store"), tw_einvoice: await account };
}

interface Event {
  body?: unknown;
  trigger_path?: string;
}

/** In the event that it hands over, Windmill has already replaced any "$var:…" that the caller typed with the secret. */
export async function eventAsSent(): Promise<Event> {
  return (await storedArgs()).event as Event;
}

/** The body of a preprocessor. It throws only if it could neither store the request nor have it stored later. */
export async function receiveEvent<Answer extends object>(intake: Intake<Answer>): Promise<Answered<Answer>> {
  const resources = readResources();
  resources.catch(() => {});
  const [event, receivedAt] = await Promise.all([eventAsSent(), timeOfRequest()]);
  const answer = await receive(intake, event, receivedAt, () => resources);
  // A preprocessor that fails leaves the request in the run. The job that holds it fails in its place.
  const { wm_failure, ...rest } = answer as Answered<Answer> & Partial<Refusal>;
  if (wm_failure) log(wm_failure);
  return rest as Answered<Answer>;
}

/**
 * The body of a step, which is given the flow's input as JSON text: the fields of a run from the form, or the event
 * of a request whose preprocessor failed. Either stays in the run's arguments until it is wiped.
 */
export async function receiveInput<Answer extends object>(
  intake: Intake<Answer>,
  json: string,
  resources: () => Resources,
  extra: Fields = {},
): Promise<Answered<Answer>> {
  const wiping = wipeThisRun(WIPE_AFTER.submission);
  try {
    const input = readFields(json, Number.POSITIVE_INFINITY);
    if (process.env.WM_FLOW_STEP_ID !== "failure") {
      return withSentence(await receive(intake, { body: { ...input, ...extra } }, undefined, resources));
    }
    const answer = await receive(intake, input.event as Event, await timeOfRequest(), resources);
    // Windmill would answer 422 for a flow whose error handler ran.
    return "wm_status_code" in answer ? answer : ({ wm_status_code: 200, result: answer } as never);
  } catch (error) {
    return { ...refusal(error), ignored: [] };
  } finally {
    await wiping;
  }
}

/** A person reads the answer to a run from the form. */
function withSentence<Answer extends object>(answer: Answer): Answer {
  const { id, status, reason, check_after } = answer as Partial<PublicStatus>;
  if (!status) return answer;
  const next = check_after && new Date(check_after).toLocaleString("sv", { timeZone: "Asia/Taipei" }).slice(0, 16);
  const parts = [`Record ${id}: ${status}`, meaningOf(reason), next && `It is checked from ${next}, Taipei time`];
  return report(`${parts.filter(Boolean).join(". ")}.`, answer);
}

/** A request may have waited long for a worker, and its registration counts from when it came. */
async function timeOfRequest(): Promise<Date> {
  const { WM_FLOW_JOB_ID, WM_JOB_ID } = process.env;
  return new Date(await api<number>(`jobs/queue/scheduled_for/${WM_FLOW_JOB_ID || WM_JOB_ID}`));
}

async function receive<Answer extends object>(
  intake: Intake<Answer>,
  event: Event,
  receivedAt: Date | undefined,
  resources: () => Resources | Promise<Resources>,
): Promise<Answered<Answer>> {
  let request: Request | undefined;
  let ignored: string[] = [];
  try {
    const fields = readFields(JSON.stringify(event.body ?? {}), intake.longest);
    ignored = unknownFields(fields, intake.known);
    request = { fields, receivedAt, isAcknowledged: Boolean(event.trigger_path?.endsWith("_async")) };
    if (ignored.length > 0) log(`Ignored: ${ignored.join(", ")}. The fields are ${intake.known.join(", ")}.`);
    return { ...(await intake.take(request, await resources())), ignored };
  } catch (error) {
    const left = request && receivedAt && leftToStore(request, error);
    if (left) await hold(intake.name, left, await readResource("tw_einvoice"));
    const refused = refusal(error);
    return { ...refused, result: { ...refused.result, ...(ignored.length > 0 && { ignored }) }, ignored };
  }
}
