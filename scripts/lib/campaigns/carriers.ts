// A carrier's invoice that meets a campaign's rules gets a record of its own there, and is from then on like any other.
import { createHash } from "node:crypto";
import { ObjectId } from "mongodb";
import { insertNew } from "../mongo/bulk.ts";
import { idOf, idText } from "../mongo/ids.ts";
import { compactDay, startOfDay } from "../platform/calendar.ts";
import { lease, readRecords } from "../queue/leases.ts";
import { Tally, throwIfRefused } from "../queue/tally.ts";
import { createdAt } from "../records/age.ts";
import { openQueue, PENDING_INVOICES } from "../records/context.ts";
import type { Period, StoredRecord } from "../records/record.ts";
import { readStatusWords } from "../records/statuses.ts";
import { type Store, workingFields } from "../records/store.ts";
import { type SyncedPurchase, syncedPurchases } from "../verify/carriers/purchases.ts";
import { forgetClaims } from "../verify/claims.ts";
import { judgeInChunks, writeAndFollow } from "../verify/judge_again.ts";
import { type InvoiceContext, withRules } from "../verify/rules.ts";
import { loadCampaigns } from "./entries.ts";
import { readMoment } from "./moments.ts";
import { type Campaign, savedCampaigns } from "./store.ts";

const FINAL = ["voided", "rejected_by_hand"];

async function takingCarriers(store: Store): Promise<Campaign[]> {
  return (await savedCampaigns(store)).filter(({ rules, purged_at }) => rules.carriers && !purged_at);
}

/** The days of sale that a sync must store for campaigns. */
export async function carrierPeriods(store: Store): Promise<Period[]> {
  return (await takingCarriers(store)).map(({ rules }) => ({ from: rules.purchase_from, to: rules.purchase_to }));
}

/** It looks at all that is stored for these carriers, and so makes up for a sync that was killed. */
export async function enterAfterSync(store: Store, bindingIds: string[]): Promise<void> {
  const campaigns = await takingCarriers(store);
  if (campaigns.length === 0) return;
  const context = await withRules(await openQueue(store, PENDING_INVOICES, { dryRun: false }), loadCampaigns);
  await enterCarrierInvoices(context, campaigns, bindingIds.map(idOf));
}

export async function enterCarrierInvoices(
  opened: InvoiceContext,
  campaigns: Campaign[],
  bindingIds?: ObjectId[],
): Promise<void> {
  const { store, words } = opened;
  const context = { ...opened, projection: workingFields(store, "receipt") };
  const bound = { [store.path.status]: (await readStatusWords(store, "carrier")).anyOf("bound") };
  const [judge, tally] = [judgeInChunks(context), new Tally()];
  for await (const synced of syncedPurchases(store, bindingIds)) {
    const bindings = byId(await readRecords(context, [...new Set(synced.map(({ binding }) => binding))], bound));
    for (const campaign of campaigns) {
      const ids = synced.map((each) => recordId(campaign, each));
      const stored = byId(await readRecords(context, ids));
      const pending: StoredRecord[] = [];
      const voided: ObjectId[] = [];
      for (const [at, each] of synced.entries()) {
        const [id, binding] = [ids[at] as ObjectId, bindings.get(idText(each.binding))];
        const record = stored.get(idText(id));
        if (!record)
          pending.push(...(binding ? ifEligible(context, newRecord(context, id, campaign, binding, each), each) : []));
        else if (each.state === "voided" && !FINAL.includes(String(record.reason))) voided.push(id);
        else if (words.meaningOf(record.status) === "pending") pending.push(record);
        if (record && each.donated && !context.dryRun) await hideNumber(context, record, each);
      }
      for (const result of await judge(context.dryRun ? pending : await asStored(context, pending, stored)))
        tally.add(result);
      if (context.dryRun || voided.length === 0) continue;
      const { records } = await lease(context, voided, {});
      await writeAndFollow(
        context,
        records.map((record) => ({ record, status: "rejected", reason: "voided" })),
      );
    }
  }
  throwIfRefused([tally.result]);
}

function byId(records: StoredRecord[]): Map<string, StoredRecord> {
  return new Map(records.map((record) => [idText(record._id), record]));
}

/** The same in every job, so that no repeat or race can enter an invoice twice. */
function recordId(campaign: Campaign, { id }: SyncedPurchase): ObjectId {
  return new ObjectId(
    createHash("sha256")
      .update(`${campaign._id}/${idText(id)}`)
      .digest()
      .subarray(0, 12),
  );
}

function newRecord(
  { store, words }: InvoiceContext,
  _id: ObjectId,
  campaign: Campaign,
  binding: StoredRecord,
  { id, purchase: { day, ...receipt } }: SyncedPurchase,
): StoredRecord {
  const { user_id, name, phone, email } = binding;
  // It counts as registered once it was both bought and bound, however late the sync came.
  const soldAt = readMoment(`${day} ${receipt.time}`)?.first ?? Number(startOfDay("Taipei", day));
  return {
    ...{ _id, user_id, name, phone, email },
    tag: store.tagOf("invoice"),
    campaign: campaign.name,
    inv_num: receipt.invoice.slice(-10),
    inv_date: compactDay(day),
    status: words.wordFor("pending"),
    created: new Date(Math.max(soldAt, Math.min(createdAt(binding), Number(store.now())))),
    fantail: { carrier: { binding: binding._id, invoice: id }, receipt },
  };
}

/** Most of what people buy has nothing to do with the campaign, and leaves no trace in it. */
function ifEligible({ rulesOf }: InvoiceContext, record: StoredRecord, synced: SyncedPurchase): StoredRecord[] {
  const { purchase, state, donated } = synced;
  if (state !== "valid" || donated || purchase.items.length === 0) return [];
  const rules = rulesOf(record);
  const verdict = rules.screen(record, purchase.day) ?? rules.judge?.(record, purchase);
  return verdict?.status === "rejected" ? [] : [record];
}

async function asStored(
  context: InvoiceContext,
  records: StoredRecord[],
  stored: Map<string, StoredRecord>,
): Promise<StoredRecord[]> {
  const { store } = context;
  const added = records.filter(({ _id }) => !stored.has(idText(_id)));
  await insertNew(store.records, added.map(store.document));
  return readRecords(
    context,
    records.map(({ _id }) => _id),
  );
}

/** The ministry requires that the whole number of a donated invoice is kept nowhere. It keeps the entries that it had. */
async function hideNumber(context: InvoiceContext, record: StoredRecord, { purchase }: SyncedPurchase): Promise<void> {
  const { store } = context;
  const whole = record.fantail?.receipt?.invoice;
  if (!whole || whole === purchase.invoice) return;
  await forgetClaims(store, [whole]);
  const $set = { [store.path.inv_num]: purchase.invoice.slice(-10), "fantail.receipt.invoice": purchase.invoice };
  await store.records.updateOne({ _id: record._id }, { $set, $unset: { "fantail.prize": 1 } });
}
