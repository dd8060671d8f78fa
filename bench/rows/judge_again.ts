// A changed rule judges a million invoices again, beside the least that MongoDB's driver needs for the same.
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { daysAgo, type MadeUp } from "../../cli/demo/campaign.ts";
import { allot } from "../../scripts/lib/campaigns/caps.ts";
import type { Saved } from "../../scripts/lib/campaigns/save.ts";
import { campaignNamed } from "../../scripts/lib/campaigns/store.ts";
import { recordRulesOf } from "../../scripts/lib/campaigns/verdicts.ts";
import type { KeptReceipt } from "../../scripts/lib/ministry/receipt.ts";
import { invoiceKey } from "../../scripts/lib/ministry/term.ts";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { DEFAULT_STATUS_WORDS, invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import type { StoredRecord } from "../../scripts/lib/records/record.ts";
import { withStore } from "../../scripts/lib/records/store.ts";
import type { Entry } from "../../scripts/lib/records/verdict.ts";
import { timed, timedRun } from "../row.ts";
import { type Database, onStage, type Stage } from "../stage.ts";
import { type NotedRow, shown } from "../table.ts";

const INVOICES = Number(process.env.FANTAIL_BENCH_INVOICES || 1_000_000);
const TEA = { name: "tea", items: ["綠茶"], amount_per_entry: 100 };
/** Tea costs from 100 to 999, so this minimum turns a tenth of the invoices down. */
const MINIMUM = 190;
const BARE = new URL("../bare_judge.ts", import.meta.url).pathname;

export function judgeAgain(): Promise<NotedRow[]> {
  return onStage(async (stage) => [
    await row(stage, "with no cap", {}),
    await row(stage, "with a cap for each person", { max_entries_per_person: 15 }),
  ]);
}

async function row(stage: Stage, kind: string, caps: object): Promise<NotedRow> {
  const database = await stage.load([]);
  const save = (rules: object) => timedRun<Saved>("save_campaign", { ...TEA, ...caps, ...rules }, database.resources);
  await save({});
  await fill(database);
  const preview = await save({ min_amount: MINIMUM, dry_run: true });
  const ours = await save({ min_amount: MINIMUM });
  const { changed } = ours.result;
  const rejected = await database.records.countDocuments({ "data.gov.reason": "below_minimum" });
  if (Math.abs(rejected - INVOICES / 10) > 90 || preview.result.changed !== changed) {
    throw new Error(`${rejected} were rejected; ${changed} changed, and ${preview.result.changed} in the preview.`);
  }
  const bare = await timed(bunPath(), [...BUN_FLAGS, BARE, stage.uri, database.name]);
  if (Number(bare.output) !== changed) throw new Error(`The bare program wrote ${bare.output} of ${changed}.`);
  await database.records.drop();
  const ratio = ours.seconds / bare.seconds;
  return {
    work: `Judging ${shown(INVOICES)} invoices again ${kind}, of which ${shown(changed)} change`,
    beside: "a bare read of all, and a bare write of those",
    ours: { value: ours.seconds, unit: "s" },
    theirs: { value: bare.seconds, unit: "s" },
    ratio,
    target: "3 times the time at most",
    met: ratio <= 3,
    peakMb: ours.peakMb,
    notes: [`the preview: ${shown(preview.seconds)} s, ${shown(preview.peakMb)} MB`],
  };
}

/** Approved invoices of three lines each, as checks would have left them. A person's four lie far apart. */
async function fill({ records, resources }: Database): Promise<void> {
  const settings = invoiceStore.parse(resources["f/fantail/invoice_store"]);
  await withStore(settings, async (store) => {
    const campaign = await campaignNamed(store, TEA.name);
    const [rules, day, at, people] = [recordRulesOf(campaign), daysAgo(20), store.now(), Math.ceil(INVOICES / 4)];
    const claims = new Map<string, Entry[]>();
    const recordOf = (serial: number): object => {
      const [inv_num, user_id] = [`SA${10_000_000 + serial}`, String(serial % people)];
      const typed = { inv_num, inv_date: compactDay(day), random_number: "0123", campaign: TEA.name };
      const shopper = { user_id, name: `Shopper ${user_id}`, email: `shopper${user_id}@example.com` };
      const receipt = receiptOf(invoiceKey({ number: inv_num, day }), serial);
      const entry = rules.judge?.(shopper as StoredRecord, { ...receipt, day }).entry as Entry;
      claims.set(user_id, [...(claims.get(user_id) ?? []), entry]);
      const { entries = 0, message = "" } = allot(campaign.rules, claims.get(user_id) ?? []).at(-1) ?? {};
      const [status, reason] = entries > 0 ? (["approved", ""] as const) : (["rejected", "over_limit"] as const);
      const shown = { status: DEFAULT_STATUS_WORDS[status], reason, message, gov_status: "已確認" };
      const history = [{ at, run_id: "check", status, reason, entries, replaced: {} }];
      return store.document({
        ...{ tag: store.tagOf("invoice"), created: new Date(Number(at) - INVOICES + serial), updated: at },
        ...{ ...typed, ...shopper, ...shown },
        fantail: { receipt, entry, entries, history, run_id: "check" },
      });
    };
    let written: Promise<unknown> | undefined;
    for (let first = 0; first < INVOICES; first += 5000) {
      const made = Array.from({ length: Math.min(5000, INVOICES - first) }, (_, more) => recordOf(first + more));
      await written;
      written = records.insertMany(made as MadeUp[]);
    }
    await written;
  });
}

function receiptOf(invoice: string, serial: number): KeptReceipt {
  const tea = 100 + ((serial * 7) % 900);
  const prices = { "無糖綠茶 600ml": String(tea), [`商品 ${serial % 20_011}`]: "59", 購物袋: "1" };
  return {
    ...{ invoice, seller_name: "示範商行", seller_ban: "12345675", seller_address: "示範市示範街2號" },
    ...{ time: "12:00:00", currency: "", total: String(tea + 60) },
    items: Object.entries(prices).map(([description, amount]) => ({
      description,
      quantity: "1",
      unit_price: amount,
      amount,
    })),
  };
}
