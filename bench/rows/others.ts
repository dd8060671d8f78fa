// Every other script and flow of the queues, on a small campaign and on one twenty times as large.
import { daysAgo, type MadeUp } from "../../cli/demo/campaign.ts";
import { termOf } from "../../scripts/lib/ministry/term.ts";
import { type Engine, hasWindmill, local, NO_WINDMILL, onWindmill, type Ran } from "../engines.ts";
import { onStage, type Stage } from "../stage.ts";
import { highest, median, type NotedRow, RUNS, shown } from "../table.ts";

const [SMALL, LARGE] = [1, 20];
/** For each unit of size. */
const [SETTLED, FOR_REVIEW, RECHECKED, SYNCED, REVIEWED, LISTED] = [10_000, 500, 500, 10, 200, 100];
const INVOICES_OF_A_CARRIER = 20;
/** A job on one record should take no longer in a large campaign; this much is left for noise. */
const NOISE = 1.5;

interface Timing extends Pick<Ran, "seconds" | "peakMb"> {
  /** How many records the job has to read or write. */
  records: number;
}

export async function others(): Promise<NotedRow[]> {
  const rows = await compare(local);
  if (hasWindmill) return [...rows, ...(await onWindmill(compare))];
  return [...rows, { work: "The same on Windmill", beside: "", skipped: NO_WINDMILL }];
}

function compare(engine: Engine): Promise<NotedRow[]> {
  return onStage(async (stage) => {
    // On Windmill, a script's first job installs and bundles it.
    if (engine !== local) await timeAll(engine, stage, SMALL);
    const [small, large] = [await timeAll(engine, stage, SMALL), await timeAll(engine, stage, LARGE)];
    return [...large].map(([name, ours]) => {
      const theirs = small.get(name) as Timing;
      const most = Math.max(NOISE, ours.records / theirs.records);
      return {
        work: `${name} through ${engine.name}: ${shown(ours.records)} among ${shown(LARGE * SETTLED)} records`,
        beside: `${shown(theirs.records)} among ${shown(SMALL * SETTLED)}, peak ${shown(theirs.peakMb)} MB`,
        ours: { value: ours.seconds, unit: "s" },
        theirs: { value: theirs.seconds, unit: "s" },
        ratio: ours.seconds / theirs.seconds,
        target: `${shown(most)} times the time at most`,
        met: ours.seconds <= most * theirs.seconds,
        peakMb: ours.peakMb,
      };
    });
  });
}

async function timeAll(engine: Engine, stage: Stage, size: number): Promise<Map<string, Timing>> {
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

  const timings = new Map<string, Timing>();
  /** `expected` is a piece of the result that shows the work done. Jobs on one record are short, so they are repeated. */
  const time = async (
    name: string,
    records: number,
    expected: string,
    args: () => object | Promise<object>,
  ): Promise<void> => {
    const runs: Ran[] = [];
    for (let run = 0; run < (records === 1 ? RUNS : 1); run++) {
      const ran = await engine.run(name, await args(), database.resources);
      const result = JSON.stringify(ran.result);
      if (!result.includes(expected)) throw new Error(`${name} gave no ${expected}: ${result.slice(0, 1000)}`);
      runs.push(ran);
    }
    const peakMb = highest(runs.map((ran) => ran.peakMb));
    timings.set(name, { records, seconds: median(runs.map(({ seconds }) => seconds)), peakMb });
  };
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
  return timings;
}
