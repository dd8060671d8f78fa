// Closing, drawing, the report and the export, on a campaign and on one ten times as large.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { PACKAGE_ROOT } from "../../cli/sources.ts";
import type { Drawn } from "../../scripts/lib/campaigns/draw_winners.ts";
import { DAY_MS } from "../../scripts/lib/platform/calendar.ts";
import { DEFAULT_STATUS_WORDS } from "../../scripts/lib/records/invoice_store.resource.ts";

import { inScratchFolder, type Timed, timed, timedRun } from "../row.ts";
import { type Database, onStage, type Stage } from "../stage.ts";
import { type NotedRow, peakOf, shown } from "../table.ts";

const INVOICES = Number(process.env.FANTAIL_BENCH_INVOICES || 1_000_000);
const [ENTRIES_EACH, INVOICES_A_PERSON, MOST_MB, MOST_GROWTH] = [5, 2, 256, 12];
const [campaign, round, seed, PLACES] = ["tea", "1", "04718263", 200];

type Job = Timed & { result: Record<string, unknown> };

export function draw(): Promise<NotedRow[]> {
  return onStage((stage) =>
    inScratchFolder(async (root) => {
      const small = await runFlows(stage, root, INVOICES / 10);
      const large = await runFlows(stage, root, INVOICES);
      const rows = [...large].map(([name, job]) => growthRow(name, job, small.get(name) as Job));
      return [...rows, await replayRow(root, large.get("draw_winners") as Job)];
    }),
  );
}

async function runFlows(stage: Stage, root: string, invoices: number): Promise<Map<string, Job>> {
  const database = await stage.load([]);
  const resources = { ...database.resources, "f/fantail/file_root": { path: root } };
  await timedRun("save_campaign", { name: campaign, amount_per_entry: 100, max_entries_per_person: 10 }, resources);
  await stage.fill(database, invoices, { letters: "TE", day: daysAgo(70), status: "approved" });
  await enter(database, invoices);

  const jobs = new Map<string, Job>();
  const run = async (label: string, args: object, expected: Record<string, number>): Promise<void> => {
    const job: Job = await timedRun(label.split(" ")[0] as string, { campaign, ...args }, resources);
    const wrong = Object.keys(expected).find((key) => job.result[key] !== expected[key]);
    if (wrong) throw new Error(`${label} gave ${job.result[wrong]} as ${wrong}, not ${expected[wrong]}.`);
    jobs.set(label, job);
  };
  const [tickets, people] = [invoices * ENTRIES_EACH, invoices / INVOICES_A_PERSON];
  const terms = { prizes: [{ name: "Gift card", count: PLACES / 2 }], alternates: PLACES / 2, seed_source: "Made up" };
  await run("close_entries", { round, ...terms }, { tickets, people });
  await run("draw_winners", { round, seed }, { tickets });
  await run("campaign_report", {}, { entries: tickets, people });
  await run("export_campaign as CSV", { path: "all.csv", overwrite: true }, { rows: invoices });
  await run("export_campaign as xlsx", { path: "all.xlsx", overwrite: true }, { rows: invoices });
  return jobs;
}

/** Gives the records what checking them would, over 60 days and 5,000 shops. A person's invoices lie far apart. */
async function enter({ records }: Database, invoices: number): Promise<void> {
  const serial = { $toLong: { $substrBytes: ["$data.invNum", 2, 8] } };
  const oneOf = (count: number): object => ({
    $toString: { $add: [10_000_000, { $mod: [{ $multiply: [serial, 7919] }, count] }] },
  });
  const items = ["山嵐烏龍茶", "鮮奶", "茶葉蛋"].map((description) => ({
    description,
    quantity: "1",
    unit_price: "180",
    amount: "180",
  }));
  const fantail = {
    entries: ENTRIES_EACH,
    entry: { person: oneOf(invoices / INVOICES_A_PERSON), day: daysAgo(70), earned: ENTRIES_EACH, amount: "540" },
    receipt: { seller_name: { $concat: ["好鄰超商 ", oneOf(5000)] }, seller_ban: oneOf(5000), total: "540", items },
  };
  const created_timestamp = { $subtract: ["$$NOW", { $multiply: [{ $mod: [serial, 60] }, DAY_MS] }] };
  await records.updateMany({ "data.gov.status": DEFAULT_STATUS_WORDS.approved }, [
    { $set: { "data.campaign": campaign, created_timestamp, fantail } },
  ]);
}

function growthRow(name: string, large: Job, small: Job): NotedRow {
  const ratio = large.seconds / small.seconds;
  return {
    work: `${name} on ${shown(INVOICES)} invoices with ${shown(INVOICES * ENTRIES_EACH)} tickets`,
    beside: "on a tenth of them",
    ours: { value: large.seconds, unit: "s, start-up included" },
    theirs: { value: small.seconds, unit: `s${peakOf(small)}` },
    ratio,
    target: `${MOST_GROWTH} times the time at most, under ${MOST_MB} MB`,
    met: ratio <= MOST_GROWTH && (large.peakMb ?? 0) < MOST_MB,
    peakMb: large.peakMb,
  };
}

async function replayRow(root: string, drawn: Job): Promise<NotedRow> {
  const [work, beside] = [
    `draw_winners among ${shown(INVOICES * ENTRIES_EACH)} tickets`,
    "the manual's replay in Python",
  ];
  if (!(await timed("python3", ["--version"]).catch(() => false)))
    return { work, beside, skipped: "There is no python3." };
  const [, program = ""] =
    /```python\n(.*?)```/s.exec(await readFile(join(PACKAGE_ROOT, "docs/draws.md"), "utf8")) ?? [];
  const list = join(root, "campaigns", campaign, round, "tickets.csv");
  const replay = await timed("python3", ["-c", program, list, seed, String(PLACES)]);
  const { sha256, winners, alternates } = drawn.result as unknown as Drawn;
  const tickets = [...winners, ...alternates].map(({ ticket }) => ticket);
  if (replay.output !== `sha256 ${sha256}\n${tickets.join(" ")}\n`) throw new Error("The replay gives other winners.");
  const ratio = replay.seconds / drawn.seconds;
  return {
    work,
    beside,
    ours: { value: drawn.seconds, unit: "s, start-up included" },
    theirs: { value: replay.seconds, unit: `s${peakOf(replay)}` },
    ratio,
    target: "2 times its speed, and the same winners",
    met: ratio >= 2,
    peakMb: drawn.peakMb,
  };
}
