// Every other script and flow of the queues, on a small campaign and on one ten times as large.
import { daysAgo, type MadeUp } from "../../cli/demo/campaign.ts";
import { termOf } from "../../scripts/lib/ministry/term.ts";
import { type Engine, local } from "../engines.ts";
import { growthRows, Timer } from "../growth.ts";
import type { Stage } from "../stage.ts";
import type { NotedRow } from "../table.ts";

/** For each unit of size. */
const [SETTLED, FOR_REVIEW, RECHECKED, SYNCED, REVIEWED, LISTED] = [10_000, 500, 500, 10, 200, 100];
const INVOICES_OF_A_CARRIER = 20;

export function queueFlows(): Promise<NotedRow[]> {
  return growthRows(timeAll, 10);
}

async function timeAll(engine: Engine, stage: Stage, size: number): Promise<Timer> {
  const { campaign, ministry } = stage;
  const [drawnDay, recheckedDay] = [daysAgo(200), daysAgo(10)];
  const many = <Item>(count: number, make: () => Item): Item[] => Array.from({ length: count }, make);
  const approved = many(size * RECHECKED, () => campaign.submit("approved", campaign.issued({ day: recheckedDay })));
  const bound = many(size * SYNCED, () =>
    campaign.carrier(
      "bound",
      {},
      many(INVOICES_OF_A_CARRIER, () => campaign.unissued()),
    ),
  );
  const unclear = many(size * FOR_REVIEW, () => campaign.submit("needs_review", campaign.issued({ items: [] })));
  const database = await stage.load([...approved, ...bound, ...unclear]);
  await stage.fill(database, size * SETTLED, { letters: "SA", day: drawnDay, status: "approved" });
  await local.run("verify_invoices", { limit: 100_000 }, database.resources);
  await local.run("validate_carriers", {}, database.resources);
  const term = termOf(drawnDay);
  ministry.api.addDraw({ term, special: "87654321", grand: "76543210", first: ["55551777", "44444010", "33333333"] });

  const timer = new Timer(engine, database.resources);
  const time = timer.time.bind(timer);
  const stored = async (record: MadeUp): Promise<{ id: string }> => {
    await database.records.insertOne(record);
    return { id: String(record._id) };
  };
  const [isApproved, isBound] = ['"status":"approved"', '"status":"bound"'];

  const range = { date_from: recheckedDay, date_to: recheckedDay, limit: 100_000 };
  await time("recheck_approved", approved.length, `"approved":${approved.length}`, () => range);
  const synced = bound.length * INVOICES_OF_A_CARRIER;
  await time("sync_carrier_invoices", synced, `"new_invoices":${synced}`, () => ({}));
  await time("check_prizes", size * SETTLED, `"invoices":${size * SETTLED}`, () => ({ term }));
  await time("list_for_review", size * LISTED, "empty_details", () => ({ limit: size * LISTED }));
  const ids = unclear.slice(0, size * REVIEWED).map(({ _id }) => _id);
  await time("review_records", ids.length, `"count":${ids.length}`, () => ({ action: "approve", ids }));
  // It counts the records of each status word.
  await time("check_setup", size * SETTLED, '"state":"ok"', () => ({}));
  await time("check_invoice", 1, isApproved, () => stored(campaign.submit("approved", campaign.issued())));
  await time("validate_carrier", 1, isBound, () => stored(campaign.carrier("bound")));
  await time("record_status", 1, isApproved, () => ({ id: approved[0]?._id }));
  await time("submit_invoice", 1, isApproved, () => {
    const { number, day, random } = campaign.issued();
    return { inv_num: number, inv_date: day, random_number: random };
  });
  const { barcode, code } = ministry.api.addCarrier({ barcode: "/BENCH+1", code: "a code" });
  await time("bind_carrier", 1, isBound, () => ({
    card_no: barcode,
    verification_code: code,
    user_id: crypto.randomUUID(),
  }));
  return timer;
}
