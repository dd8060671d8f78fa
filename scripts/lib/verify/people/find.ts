// Answers "why was mine rejected?". What it gives stays in a run's result, so contact details are masked.
import type { Document } from "mongodb";
import { readDate } from "../../ministry/typed_date.ts";
import { readNumber } from "../../ministry/typed_invoice.ts";
import { onlyReading, storedText } from "../../ministry/typed_text.ts";
import { InputError } from "../../platform/errors.ts";
import { type Contact, maskedContact, maskUserId } from "../../platform/masking.ts";
import { byAge, createdAt } from "../../records/age.ts";
import { findCopies } from "../../records/copies.ts";
import { ensureIndexes, type Indexes } from "../../records/indexes.ts";
import { type PublicStatus, publicStatusOf, shownVerdictOf } from "../../records/public_status.ts";
import { meaningOf } from "../../records/reasons.ts";
import { KIND_NAMES, type Kind, type StoredRecord } from "../../records/record.ts";
import { readStatusWords } from "../../records/statuses.ts";
import { type Store, workingFields } from "../../records/store.ts";
import type { Status } from "../../records/verdict.ts";
import { CONTACT_FIELDS, type ContactField, ensureContactIndexes, hasDetail, recordsWith } from "./search.ts";

export interface Criteria extends Partial<Record<ContactField | "inv_num" | "reason", string>> {
  /** Every spelling of its name. */
  campaign?: unknown[];
  status?: Status;
  limit: number;
}

export interface FoundRecord extends PublicStatus, Contact {
  kind: Kind;
  meaning: string;
  campaign: string | null;
  inv_num: string | null;
  inv_date: string | null;
  created: string | null;
  user_id: string;
  erased: boolean;
  history: { at: Date; status: Status; reason: string | null; meaning: string; entries?: number; by: string | null }[];
}

/** Made by the first lookup that needs them. */
const NEWEST_INDEXES: Indexes = (path) =>
  Object.entries({
    campaign: path.campaign,
    status: path.status,
    reason: path.reason,
    wait: "fantail.check.reason",
  }).map(([name, field]) => ({ name: `fantail_newest_${name}`, key: { [field]: 1, [path.created]: 1, _id: 1 } }));

/** The newest `limit` of the records that meet every criterion, and how many there are. */
export async function findRecords(
  store: Store,
  criteria: Criteria,
): Promise<{ total: number; records: FoundRecord[] }> {
  const { inv_num, status, reason, campaign, limit } = criteria;
  const details = CONTACT_FIELDS.flatMap((field) => (criteria[field] ? [[field, criteria[field]] as const] : []));
  if (details.length === 0 && !inv_num && !status && !reason && !campaign) {
    throw new InputError("input", "give an inv_num, user_id, phone, email, status, reason or campaign");
  }
  await ensureIndexes(store);
  await ensureContactIndexes(store);
  const projection = workingFields(store, "history.entries");
  const [detail] = details;
  const newestOf = (records: StoredRecord[]): Promise<FoundRecord[]> => {
    const newest = records.sort((a, b) => byAge(b, a)).slice(0, limit);
    return Promise.all(newest.map((each) => shown(store, each)));
  };
  if (!inv_num && !detail) {
    await ensureIndexes(store, NEWEST_INDEXES);
    const options = { projection, sort: { [store.path.created]: -1, _id: -1 }, limit } as const;
    const filters = await filtersFor(store, criteria);
    const found = await Promise.all(filters.map((filter) => store.records.find(filter, options).toArray()));
    return { total: await store.records.countDocuments({ $or: filters }), records: await newestOf(found.flat()) };
  }
  const candidates = await (detail && !inv_num ? recordsWith(store, ...detail) : ofNumber(store, inv_num, projection));
  const records = candidates.filter((record) => {
    const now = shownVerdictOf(store, record);
    const isAsked = (status ?? now.status) === now.status && (reason ?? now.reason) === now.reason;
    const isTheirs = details.every(([field, typed]) => hasDetail(record, field, typed));
    return isAsked && isTheirs && (!campaign || campaign.map(storedText).includes(storedText(record.campaign)));
  });
  return { total: records.length, records: await newestOf(records) };
}

async function ofNumber(store: Store, typed: unknown, projection: Document): Promise<StoredRecord[]> {
  const number = onlyReading(readNumber(typed));
  if (!number) throw new InputError("inv_num", "is not valid; write it as AB12345678");
  return (await findCopies({ store, projection }, [number], [])).get(number) ?? [];
}

/** No two match the same record, and an index gives each one's matches in order. */
async function filtersFor(store: Store, { status, reason, campaign }: Criteria): Promise<Document[]> {
  const { path } = store;
  const ofKind = async (kind: Kind): Promise<Document[]> => {
    const words = await readStatusWords(store, kind);
    const pending = words.anyOf("pending");
    const reasons = [
      { [path.status]: pending, "fantail.check.reason": reason },
      { [path.status]: { $nin: pending.$in }, [path.reason]: reason },
    ];
    const filter = {
      ...store.ofKind(kind),
      ...(status && { [path.status]: words.anyOf(status) }),
      ...(campaign && { [path.campaign]: { $in: campaign } }),
    };
    return reason ? reasons.map((each) => ({ $and: [filter, each] })) : [filter];
  };
  return (await Promise.all(KIND_NAMES.map(ofKind))).flat();
}

async function shown(store: Store, record: StoredRecord): Promise<FoundRecord> {
  const status = await publicStatusOf(store, record);
  const [kind, created] = [store.kindOf(record) as Kind, createdAt(record)];
  return {
    ...status,
    kind,
    meaning: meaningOf(status.reason),
    campaign: storedText(record.campaign) || null,
    // Only what reads as one, since a shopper may have typed anything there.
    inv_num: onlyReading(readNumber(record.inv_num)) ?? null,
    inv_date: onlyReading(readDate(record.inv_date)) ?? null,
    created: new Date(created).toJSON(),
    ...maskedContact(record),
    user_id: maskUserId(storedText(record.user_id)),
    erased: Boolean(record.fantail?.erased),
    history: (record.fantail?.history ?? []).map(({ at, status, reason, entries, by }) => ({
      at,
      status,
      reason: reason || null,
      meaning: meaningOf(reason),
      entries,
      by: by ?? null,
    })),
  };
}
