// What each of the three submit flows does with a request.

import type { ObjectId } from "mongodb";
import { idText } from "../../mongo/ids.ts";
import { InputError } from "../../platform/errors.ts";
import { memoize } from "../../platform/memoize.ts";
import { log, safeError } from "../../platform/secrets.ts";
import { PENDING_CARRIERS, PENDING_INVOICES, type Queue } from "../../records/context.ts";
import { ensureIndexes } from "../../records/indexes.ts";
import { type PublicStatus, publicStatusOf } from "../../records/public_status.ts";
import type { StoredRecord } from "../../records/record.ts";
import { NoSuchCampaign, recordById, type Store, withStore } from "../../records/store.ts";
import { checkCarriers } from "../carriers/check.ts";
import { secretKeyOf } from "../carriers/codes.ts";
import { checkInvoices } from "../check.ts";
import { sweepSoon } from "../people/run_history.ts";
import type { LoadCampaigns } from "../rules.ts";
import { checkOne } from "../steps.ts";
import type { CheckerFor } from "../worker.ts";
import { CARRIER_FIELDS, carrierAsTyped, carrierSubmission, carriersAlike, readCarrier } from "./carrier_submission.ts";
import { type Fields, readFields, unknownFields } from "./fields.ts";
import { PartlyStored } from "./held.ts";
import {
  type CampaignLookup,
  INVOICE_FIELDS,
  invoiceAsTyped,
  invoicesAlike,
  readInvoiceSubmission,
  typedCampaign,
} from "./invoice_submission.ts";
import type { Intake, Request, Resources } from "./receive.ts";
import { ensureKeyIndex, type Submission, storeOnce, whole } from "./submissions.ts";

export const MOST_INVOICES = 1000;
const LONGEST_LIST = 2_000_000;
/** A caller that hangs up cancels the job, so the check is kept short. The hourly run takes what it leaves. */
const REQUEST_TIMEOUT_S = 4;

/** Without `campaigns`, it only stores. */
export function invoiceIntake(lookUp: CampaignLookup, campaigns?: LoadCampaigns): Intake<PublicStatus> {
  return {
    name: "submit_invoice",
    known: INVOICE_FIELDS,
    take: (request, resources) =>
      withStore(resources.invoice_store, async (store) => {
        const submission = await invoiceIn(request, (name) => lookUp(store, name), store.now());
        const [id] = await storeInvoices(store, [submission], request);
        return checkAtOnce(store, resources, PENDING_INVOICES, id as ObjectId, campaigns && checkInvoices(campaigns));
      }),
  };
}

export const carrierIntake: Intake<PublicStatus> = {
  name: "bind_carrier",
  known: CARRIER_FIELDS,
  async take(request, resources) {
    const carrier = readOrKeep(request, readCarrier, carrierAsTyped);
    const submission = await carrierSubmission(carrier, secretKeyOf(resources.invoice_store));
    return withStore(resources.invoice_store, async (store) => {
      await prepare(store);
      const alike = await carriersAlike(store, carrier.barcode);
      const [id] = await storeOnce(store, [submission], () => alike, request.receivedAt);
      return checkAtOnce(store, resources, PENDING_CARRIERS, id as ObjectId, checkCarriers);
    });
  },
};

export type ItemResult = (PublicStatus | { error: string; field: string }) & { ignored?: string[] };

export function invoicesIntake(lookUp: CampaignLookup): Intake<{ results: ItemResult[] }> {
  return {
    name: "submit_invoices",
    known: ["invoices", "campaign"],
    longest: LONGEST_LIST,
    async take(request, resources) {
      const items = listIn(request.fields);
      return withStore(resources.invoice_store, async (store) => {
        const campaignNamed = memoize((name: string) => lookUp(store, name));
        const usual = typedCampaign(request.fields);
        if (usual && !request.isAcknowledged) await campaignNamed(usual);
        const readItem = async (item: unknown): Promise<Submission | InputError> => {
          try {
            const given = readFields(JSON.stringify(item));
            const fields = { ...given, campaign: typedCampaign(given) ?? usual };
            return await invoiceIn({ ...request, fields }, campaignNamed, store.now());
          } catch (error) {
            if (error instanceof InputError) return error;
            throw error;
          }
        };
        const read = await Promise.all(items.map(readItem));
        const submissions = read.filter((each): each is Submission => !(each instanceof InputError));
        const statuses = await statusesOf(store, await storeInvoices(store, submissions, request));
        const unsaved = read.find((each) => each instanceof NoSuchCampaign);
        if (unsaved && request.isAcknowledged) {
          const invoices = items.filter((_, at) => read[at] instanceof NoSuchCampaign);
          throw new PartlyStored(unsaved, { invoices, campaign: usual });
        }
        const results = read.map((each, at) => {
          const ignored = items[at]?.constructor === Object ? unknownFields(items[at] as Fields, INVOICE_FIELDS) : [];
          const result = each instanceof InputError ? { error: each.message, field: each.field } : statuses.shift();
          return { ...result, ...(ignored.length > 0 && { ignored }) } as ItemResult;
        });
        return { results };
      });
    },
  };
}

function listIn({ invoices }: Fields): unknown[] {
  let list = invoices;
  try {
    // A posted form gives it as text.
    if (typeof invoices === "string") list = JSON.parse(invoices);
  } catch {}
  if (!Array.isArray(list)) throw new InputError("invoices", "must be a list of submissions");
  if (list.length > MOST_INVOICES) throw new InputError("invoices", `must have ${MOST_INVOICES} submissions at most`);
  return list;
}

async function invoiceIn(
  request: Request,
  campaignNamed: (name: string) => Promise<{ name: string }>,
  now: Date,
): Promise<Submission> {
  const typed = typedCampaign(request.fields);
  const campaign = typed && (await campaignNamed(typed)).name;
  return readOrKeep(
    request,
    (fields) => readInvoiceSubmission(fields, campaign, now),
    (fields) => invoiceAsTyped(fields, campaign),
  );
}

/** A sender who was acknowledged cannot be asked again, so their typo becomes a record that a lookup finds. */
function readOrKeep<Read>(request: Request, read: (fields: Fields) => Read, keep: (fields: Fields) => Read): Read {
  try {
    return read(request.fields);
  } catch (error) {
    if (request.isAcknowledged && error instanceof InputError) return keep(request.fields);
    throw error;
  }
}

async function prepare(store: Store): Promise<void> {
  await ensureKeyIndex(store);
  await sweepSoon(store);
}

async function storeInvoices(store: Store, submissions: Submission[], request: Request): Promise<ObjectId[]> {
  if (submissions.length === 0) return [];
  await prepare(store);
  await ensureIndexes(store);
  return storeOnce(store, submissions, await invoicesAlike(store, submissions), request.receivedAt);
}

async function statusesOf(store: Store, ids: ObjectId[]): Promise<PublicStatus[]> {
  const records = await store.records.find({ _id: { $in: ids } }, whole(store)).toArray();
  const byId = new Map(records.map((record) => [idText(record._id), record]));
  return Promise.all(ids.map((id) => publicStatusOf(store, byId.get(idText(id)) as StoredRecord)));
}

/** Whatever becomes of the check, the caller learns that the record is kept. The hourly run meets the same fault. */
async function checkAtOnce(
  store: Store,
  { tw_einvoice }: Resources,
  queue: Queue,
  _id: ObjectId,
  checker: CheckerFor | undefined,
): Promise<PublicStatus> {
  const id = idText(_id);
  const pace = { request_timeout: REQUEST_TIMEOUT_S, isImpatient: true };
  try {
    if (tw_einvoice && checker)
      return await checkOne(store, queue, { tw_einvoice, id, dry_run: false, ...pace }, checker);
  } catch (error) {
    log(`Stored, but not checked. ${safeError(error)}`);
  }
  return publicStatusOf(store, await recordById(store, id));
}
