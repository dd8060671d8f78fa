// Marks each approved invoice of a term with its prize.

import { termOf } from "../ministry/term.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { groupAlike, inChunks, updateGroups } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { progress } from "../platform/progress.ts";
import { counted, type Report, report } from "../platform/report.ts";
import { MOST_LISTED, refusedRecords } from "../queue/tally.ts";
import type { RecordContext } from "../records/context.ts";
import { type StoredRecord, unchangedSinceRead } from "../records/record.ts";
import { type Draw, noPrize, type Prize, prizeOf } from "./prizes.ts";

interface Winner extends Omit<Prize, "term"> {
  id: string;
  number: string;
  /** Why its last recheck gave no clear answer. */
  doubt?: string;
}

interface Mark {
  record: StoredRecord;
  prize: Prize;
}

export interface PrizeSummary {
  term: string;
  dry_run: boolean;
  invoices: number;
  total_amount: number;
  tiers: { tier: string; amount: number; count: number }[];
  /** The largest prizes. Every record holds its own, under `fantail.prize`. */
  winners: Winner[];
  /** Approved records, of any term, whose number or date cannot be read. */
  unreadable: { count: number; ids: string[] };
  /** Further approved records of a winning invoice, as older systems left them. They are marked, and not counted. */
  repeated: { count: number; ids: string[] };
  /** Winners whose last recheck gave no clear answer. They are counted, and a person should look before paying. */
  doubtful: { count: number; ids: string[] };
}

export async function markPrizes(context: RecordContext, draw: Draw): Promise<PrizeSummary & Report> {
  const { records } = context.store;
  const summary: PrizeSummary = {
    term: draw.term,
    dry_run: context.dryRun,
    invoices: 0,
    total_amount: 0,
    tiers: draw.tiers.map(({ tier, amount }) => ({ tier, amount, count: 0 })),
    winners: [],
    unreadable: { count: 0, ids: [] },
    repeated: { count: 0, ids: [] },
    doubtful: { count: 0, ids: [] },
  };
  const projection = context.store.project(
    ["inv_num", "inv_date", "status", "digest"],
    ["prize", "receipt.total", "history.reason", "history.by", "recheck.reason", "carrier"],
  );
  const [show, approved] = [progress("approved invoices read"), await records.countDocuments(context.members)];
  const won = new Set<string>();
  const refused: string[] = [];
  let read = 0;
  for await (const chunk of inChunks(records.find(context.members, { projection, batchSize: 2000 }), 2000)) {
    const unmarked: Mark[] = [];
    for (const record of chunk) {
      const prize = judge(record, draw, summary, won);
      if (prize && JSON.stringify(record.fantail?.prize) !== JSON.stringify(prize)) unmarked.push({ record, prize });
    }
    if (!context.dryRun) refused.push(...(await mark(context, unmarked)));
    summary.winners = summary.winners.sort((a, b) => b.amount - a.amount).slice(0, MOST_LISTED);
    read += chunk.length;
    show(read, approved);
  }
  if (refused.length > 0) throw refusedRecords(refused);
  return reportOn(summary);
}

/** Writes records with the same prize together, and gives the ids refused. A record that has just been corrected no longer matches. */
async function mark(context: RecordContext, marks: Mark[]): Promise<string[]> {
  const groups = groupAlike(marks, ({ prize }) => prize.tier);
  const { refused } = await updateGroups(context.store.records, groups, (group) => ({
    filter: unchangedSinceRead(
      context.store.path,
      group.map(({ record }) => record),
    ),
    update: { $set: { "fantail.prize": group[0]?.prize } },
  }));
  return refused.map(({ record }) => idText(record._id));
}

/** The prize of an invoice of the drawn term, which is also added to the summary. */
function judge(record: StoredRecord, draw: Draw, summary: PrizeSummary, won: Set<string>): Prize | undefined {
  const invoice = readIdentity(record);
  // A carrier's invoice lacks a whole number only if it was donated, and then its prize is not to be announced.
  if (!invoice && record.fantail?.carrier) return undefined;
  if (!invoice && summary.unreadable.count++ < MOST_LISTED) summary.unreadable.ids.push(idText(record._id));
  if (!invoice || termOf(invoice.day) !== draw.term) return undefined;
  const prize = mayWin(record) ? prizeOf(invoice.number, draw) : noPrize(draw.term);
  const tier = summary.tiers.find((each) => each.tier === prize.tier);
  if (tier && won.has(invoice.number)) {
    if (summary.repeated.count++ < MOST_LISTED) summary.repeated.ids.push(idText(record._id));
    return prize;
  }
  summary.invoices += 1;
  if (tier) {
    won.add(invoice.number);
    tier.count += 1;
    summary.total_amount += prize.amount;
    const [id, doubt] = [idText(record._id), record.fantail?.recheck?.reason];
    summary.winners.push({
      id,
      number: invoice.number,
      tier: prize.tier,
      amount: prize.amount,
      ...(doubt && { doubt }),
    });
    if (doubt && summary.doubtful.count++ < MOST_LISTED) summary.doubtful.ids.push(id);
  }
  return prize;
}

/** Totals of zero or less take no prize, nor do business buyers, whom only a person or an older system can have approved. */
function mayWin({ fantail }: StoredRecord): boolean {
  const fromMinistry = [fantail?.history?.findLast(({ by }) => !by), fantail?.recheck];
  const isBusiness = fromMinistry.some((verdict) => verdict?.reason === "business_buyer");
  return !isBusiness && !(Number(fantail?.receipt?.total ?? 1) <= 0);
}

function reportOn(summary: PrizeSummary): PrizeSummary & Report {
  const { term, invoices, total_amount, tiers, winners, unreadable, repeated, doubtful } = summary;
  const won = tiers.reduce((sum, { count }) => sum + count, 0);
  const sentence =
    `${summary.dry_run ? "Dry run, nothing changed. " : ""}Term ${term}: ${won.toLocaleString("en-US")} of ` +
    `${counted(invoices, "approved invoice")} won NT$${total_amount.toLocaleString("en-US")} in all` +
    `${doubtful.count > 0 ? `; the recheck of ${counted(doubtful.count, "winner")} gave no clear answer, so see list_for_review before paying` : ""}` +
    `${unreadable.count > 0 ? `; ${counted(unreadable.count, "approved record")} could not be read` : ""}` +
    `${repeated.count > 0 ? `; ${counted(repeated.count, "more approval")} of the same winning invoices must not be paid` : ""}.`;
  return report(sentence, summary, [
    { title: "Prizes", rows: tiers, chart: "count" },
    { title: "Largest winners", rows: winners.slice(0, 20).map((winner) => ({ ...winner })) },
    { title: "Winners whose recheck gave no clear answer", rows: doubtful.ids.slice(0, 20).map((id) => ({ id })) },
    { title: "Approved more than once", rows: repeated.ids.slice(0, 20).map((id) => ({ id })) },
    { title: "Could not be read", rows: unreadable.ids.slice(0, 20).map((id) => ({ id })) },
  ]);
}
