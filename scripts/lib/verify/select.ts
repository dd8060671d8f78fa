// What the search for due invoices does beside finding them: it follows a changed period, and sets young invoices aside.

import { readIdentity } from "../ministry/typed_invoice.ts";
import { inChunks } from "../mongo/bulk.ts";
import { freeToTake, readRecords } from "../queue/leases.ts";
import type { BatchResult } from "../queue/tally.ts";
import { invoiceKeyOf } from "../records/copies.ts";
import { namedPerson, PERSON_FIELDS } from "../records/person.ts";
import type { StoredRecord } from "../records/record.ts";
import { type Outcome, writeVerdicts } from "../records/write_verdicts.ts";
import { isTooYoung, screen } from "./judge.ts";
import { follow, judgeAgain } from "./judge_again.ts";
import { type InvoiceContext, type LoadCampaigns, withRules } from "./rules.ts";
import type { Select } from "./steps.ts";

interface KeptPeriod {
  _id: string;
  period: string;
}

export function selectPendingInvoices(campaigns: LoadCampaigns): Select {
  return async (opened) => {
    const context = await withRules(opened, campaigns);
    await followStaff(context);
    const young = { status: "pending", reason: "too_young", count: 0 };
    // Those that have become pending are counted by the batch that checks them.
    const changed = (await followPeriod(context)).filter(({ status }) => status !== "pending");
    // One job checks a person's invoices, oldest first, so that few are approved only to go over a cap a moment later.
    const byPerson = context.campaigns.capsPeople ? (["campaign", ...PERSON_FIELDS] as const) : [];
    return {
      counts: [young, ...changed],
      projection: context.store.project(["inv_num", "inv_date", ...byPerson]),
      keyOf: (record) => (record.campaign ? namedPerson(record) : undefined) ?? invoiceKeyOf(record),
      async sift(records) {
        const { taken, waits } = await siftYoung(context, records);
        // Written down, a wait keeps the record out of every later search.
        await writeVerdicts(context, waits, {});
        young.count += waits.length;
        return taken;
      },
    };
  };
}

/** Staff may reject an approval in the collection itself, which no write of fantail's tells of. */
async function followStaff(context: InvoiceContext): Promise<void> {
  const { store, words, projection } = context;
  const wasApproved = { $expr: { $eq: [{ $last: "$fantail.history.status" }, "approved"] } };
  const filter = { ...store.ofKind("invoice"), [store.path.status]: words.anyOf("rejected"), ...wasApproved };
  for await (const records of inChunks(store.records.find(filter, { projection }), 500)) await follow(context, records);
}

async function followPeriod(context: InvoiceContext): Promise<BatchResult["counts"]> {
  const { store, words } = context;
  const kept = store.own<KeptPeriod>("health");
  const _id = `${store.settings.collection}/period`;
  const period = `${store.settings.invoice_date_from ?? ""}/${store.settings.invoice_date_to ?? ""}`;
  const before = await kept.findOne({ _id });
  if (before?.period === period) return [];
  // With no earlier period to go by, the approvals of version 0.1.0 stand. They have no callback.
  const rejected = { [store.path.status]: words.anyOf("rejected"), [store.path.reason]: "out_of_period" };
  const changed = await judgeAgain(
    context,
    before ? { "fantail.history": { $exists: true } } : { $or: [rejected, { "fantail.callback": { $exists: true } }] },
  );
  if (!context.dryRun) await kept.updateOne({ _id }, { $set: { period } }, { upsert: true });
  return changed.counts;
}

/** Only the records that may have to wait are read further, since reading is most of this step's time. */
async function siftYoung(
  context: InvoiceContext,
  records: StoredRecord[],
): Promise<{ taken: StoredRecord[]; waits: Outcome[] }> {
  const now = context.now();
  const mayWait = new Set(records.filter((record) => isTooYoung(readIdentity(record)?.day, now)));
  const taken = records.filter((record) => !mayWait.has(record));
  const waits: Outcome[] = [];
  for (const record of await readRecords(
    context,
    [...mayWait].map(({ _id }) => _id),
    freeToTake(context),
  )) {
    const verdict = screen(record, context.rulesOf(record), now);
    if ("status" in verdict && verdict.reason === "too_young")
      waits.push({ ...verdict, record, bookkeepingOnly: !record.reason });
    else taken.push(record);
  }
  return { taken, waits };
}
