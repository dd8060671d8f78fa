// A changed rule judges a million invoices again, beside the least that MongoDB's driver needs for the same.
import { BUN_FLAGS, bunPath } from "../../bin/bun.js";
import { daysAgo } from "../../cli/demo/campaign.ts";
import type { Saved } from "../../scripts/lib/campaigns/save.ts";
import { invoiceKey } from "../../scripts/lib/ministry/term.ts";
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
  await fill(stage, database);
  const save = (rules: object) => timedRun<Saved>("save_campaign", { ...TEA, ...caps, ...rules }, database.resources);
  const first = await save({});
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
    notes: [
      `the preview: ${shown(preview.seconds)} s, ${shown(preview.peakMb)} MB`,
      `the first save, which changes every record: ${shown(first.seconds)} s, ${shown(first.peakMb)} MB`,
    ],
  };
}

/** Approved invoices of three lines each, four to a person, as checks would have left them. */
async function fill(stage: Stage, database: Database): Promise<void> {
  const day = daysAgo(20);
  await stage.fill(database, INVOICES, { letters: "SA", day, status: "approved" });
  const serial = { $toInt: { $substrBytes: ["$data.invNum", 3, 7] } };
  const tea = { $add: [100, { $mod: [{ $multiply: [serial, 7] }, 900] }] };
  const line = (description: unknown, amount: unknown) => ({ description, quantity: "1", unit_price: amount, amount });
  const receipt = {
    invoice: { $concat: [invoiceKey({ number: "", day }), "$data.invNum"] },
    ...{
      seller_name: "示範商行",
      seller_ban: "12345675",
      seller_address: "示範市示範街2號",
      time: "12:00:00",
      currency: "",
    },
    total: { $toString: { $add: [tea, 60] } },
    items: [
      line("無糖綠茶 600ml", { $toString: tea }),
      line({ $concat: ["商品 ", { $toString: { $mod: [serial, 20_011] } }] }, "59"),
      line("購物袋", "1"),
    ],
  };
  await database.records.updateMany({}, [
    {
      $set: {
        "data.campaign": "tea",
        "data.gov.reason": "",
        "data.userId": { $toString: { $mod: [serial, Math.floor(INVOICES / 4) + 1] } },
        fantail: { receipt, history: [{ at: "$$NOW", run_id: "check", status: "approved", reason: "" }] },
      },
    },
  ]);
}
