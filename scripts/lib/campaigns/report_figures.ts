// A campaign's figures. They name no person, so the report can be sent on.
import Big from "big.js";
import { DAY_MS, dayIn } from "../platform/calendar.ts";
import { counted } from "../platform/report.ts";
import { createdAt } from "../records/age.ts";

import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import { type RoundSummary, roundsOf, summaryOf } from "./draw_rounds.ts";
import { recordsOf } from "./holders.ts";
import { enteredByPerson, enteredFilter, inBatches, type Row } from "./reading.ts";
import type { Campaign } from "./store.ts";

const [TOP_SELLERS, TOP_ITEMS] = [10, 20];

type ByStatus = Record<"approved" | "rejected" | "needs_review" | "pending", number>;
type Totals<Amount = number> = Record<"invoices" | "entries" | "people", number> & { amount: Amount };

/** A day of registration, in Taipei. */
export type Day = { day: string } & ByStatus & Totals;
type Seller<Amount = number> = { name: string; tax_id: string; invoices: number; amount: Amount };

export interface CampaignFigures extends Totals {
  campaign: string;
  as_of: string;
  by_status: ByStatus;
  by_reason: Record<string, number>;
  by_day: Day[];
  top_sellers: Seller[];
  unmatched_items: { name: string; invoices: number }[];
  backlog: Backlog;
  rounds: RoundSummary[];
}

interface Backlog {
  pending: number;
  /** Those of `pending` that can be checked now. The others wait, as for the seller's upload. */
  due: number;
  needs_review: number;
  /** Until the last pending one has been asked about. */
  seconds: number;
  summary: string;
}

class Tally {
  readonly byStatus: ByStatus = { approved: 0, rejected: 0, needs_review: 0, pending: 0 };
  private readonly totals: Totals<Big> = { invoices: 0, entries: 0, people: 0, amount: new Big(0) };
  private lastPerson = "";

  count(status: keyof ByStatus): void {
    this.byStatus[status]++;
    this.totals.invoices++;
  }

  /** One person's invoices must come together. */
  enter(person: string, entries: number, amount: Big): void {
    this.count("approved");
    if (person !== this.lastPerson) this.totals.people++;
    this.lastPerson = person;
    this.totals.entries += entries;
    this.totals.amount = this.totals.amount.plus(amount);
  }

  sums(): Totals {
    return { ...this.totals, amount: this.totals.amount.toNumber() };
  }
}

export async function figuresOf(store: Store, campaign: Campaign, callsPerSecond: number): Promise<CampaignFigures> {
  const words = await readStatusWords(store, "invoice");
  const now = store.now();
  const all = new Tally();
  const days = new Map<string, Tally>();
  const talliesOf = (record: Row): Tally[] => {
    const created = createdAt(record);
    // A time that cannot be right would stretch the chart, so such a record is only in the totals.
    if (created > Number(now) + DAY_MS) return [all];
    return [all, kept(days, dayIn("Taipei", created), () => new Tally())];
  };

  const sellers = new Map<string, Seller<Big>>();

  for await (const records of enteredByPerson(store, campaign, ["amount", "seller_name", "seller_ban"])) {
    for (const record of records) {
      const { person = "", entries = 0, seller_name: name = "", seller_ban: tax_id = "" } = record;
      const amount = new Big(record.amount ?? 0);
      for (const tally of talliesOf(record)) tally.enter(person, entries, amount);

      const seller = kept(sellers, `${tax_id} ${name}`, () => ({ name, tax_id, invoices: 0, amount: new Big(0) }));
      seller.invoices++;
      seller.amount = seller.amount.plus(amount);
    }
  }

  const reasons = new Map<string, number>();
  const waits = { count: 0, end: Number(now) };
  const others = { ...recordsOf(store, campaign), $nor: [await enteredFilter(store)] };

  for await (const records of inBatches(store, others, ["status", "reason", "created", "due_at"])) {
    for (const record of records) {
      const status = words.meaningOf(record.status) as keyof ByStatus | undefined;
      if (!status) continue;
      for (const tally of talliesOf(record)) tally.count(status);
      const reason = status === "rejected" || status === "needs_review" ? String(record.reason || "none") : undefined;
      if (reason) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
      const dueAt = record.due_at;
      if (status !== "pending" || !dueAt || dueAt <= now) continue;
      waits.count++;
      waits.end = Math.max(waits.end, Number(dueAt));
    }
  }

  // Every campaign's invoices share the ministry's rate.
  const allDue = await store.records.countDocuments({
    ...store.ofKind("invoice"),
    [store.path.status]: words.anyOf("pending"),
    "fantail.check.due_at": { $not: { $gt: now } },
  });
  return {
    campaign: campaign.name,
    as_of: now.toISOString(),
    ...all.sums(),
    by_status: all.byStatus,
    by_reason: Object.fromEntries([...reasons].sort(([, a], [, b]) => b - a)),
    by_day: [...days]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([day, tally]) => ({ day, ...tally.byStatus, ...tally.sums() })),
    top_sellers: [...sellers.values()]
      .sort((a, b) => b.invoices - a.invoices || b.amount.cmp(a.amount))
      .slice(0, TOP_SELLERS)
      .map((seller) => ({ ...seller, amount: seller.amount.toNumber() })),
    unmatched_items: await unmatchedItems(store, campaign),
    backlog: backlogOf(all.byStatus, waits.count, allDue / callsPerSecond, (waits.end - Number(now)) / 1000),
    rounds: (await roundsOf(store, campaign)).map((round) => summaryOf(campaign, round)),
  };
}

function kept<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}

/** Tills cut and misspell names. These show which spellings the rules should learn. */
async function unmatchedItems(store: Store, campaign: Campaign): Promise<CampaignFigures["unmatched_items"]> {
  const pipeline = [
    { $match: { ...recordsOf(store, campaign), [store.path.reason]: "no_matching_items" } },
    { $project: { name: { $setUnion: ["$fantail.receipt.items.description"] } } },
    { $unwind: "$name" },
    { $group: { _id: "$name", invoices: { $sum: 1 } } },
    { $sort: { invoices: -1, _id: 1 } },
    { $limit: TOP_ITEMS },
  ];
  const items = await store.records.aggregate(pipeline, { allowDiskUse: true }).toArray();
  return items.map(({ _id, invoices }) => ({ name: _id, invoices }));
}

function backlogOf({ pending, needs_review }: ByStatus, waiting: number, toCheck: number, toWait: number): Backlog {
  const due = pending - waiting;
  const sentences = [
    due > 0 &&
      `To check now: ${counted(due, "invoice")}, within ${lasting(toCheck)} at the rate that the ministry allows.`,
    waiting > 0 &&
      `Waiting, as for the shop's upload: ${counted(waiting, "invoice")}, the last due in ${lasting(toWait)}.`,
    needs_review > 0 && `For a person to review: ${counted(needs_review, "invoice")}.`,
  ];
  const summary = sentences.filter(Boolean).join(" ") || "Every invoice has been decided.";
  return { pending, due, needs_review, seconds: Math.ceil(Math.max(due > 0 ? toCheck : 0, toWait)), summary };
}

function lasting(seconds: number): string {
  if (seconds <= 2 * 3600) return counted(Math.max(1, Math.ceil(seconds / 60)), "minute");
  return seconds <= 72 * 3600
    ? counted(Math.ceil(seconds / 3600), "hour")
    : counted(Math.ceil(seconds / 86_400), "day");
}
