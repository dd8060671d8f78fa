// Writes verdicts on invoices, so that no two jobs approve one invoice twice.
import { setTimeout } from "node:timers/promises";
import type { ObjectId } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { type Invoice, readIdentity } from "../ministry/typed_invoice.ts";
import { idText } from "../mongo/ids.ts";
import { isLeasedTo, lease, leasedTo, readRecords, release, unleased } from "../queue/leases.ts";
import { byAge } from "../records/age.ts";
import { findCopies } from "../records/copies.ts";
import { unchangedSinceRead } from "../records/record.ts";
import type { Written } from "../records/write_verdicts.ts";
import { type Claimant, claim } from "./claims.ts";
import { asIfWritten, holdsInvoice, type InvoiceOutcome, rule } from "./duplicates.ts";
import type { InvoiceContext } from "./rules.ts";

/** Rounds in a row that settle nothing, because another job or a person changes the invoice's records at that moment. */
const MOST_IDLE_ROUNDS = 9;
/** For this many, about a second, an older copy is left to the job that is checking it. */
const PATIENT_ROUNDS = 6;
const FIRST_PAUSE_MS = 20;

interface Winner extends Claimant {
  outcome: InvoiceOutcome;
  /** It is an older copy that this job was not checking. */
  isBorrowed: boolean;
}

/** "Approved" still means valid in these outcomes: each becomes an approval only under the duplicate rule. */
export async function writeInvoiceVerdicts(context: InvoiceContext, outcomes: InvoiceOutcome[]): Promise<Written[]> {
  const results: Written[] = [];
  let open = outcomes;
  for (let idle = 0; idle < MOST_IDLE_ROUNDS && open.length > 0; idle++) {
    if (idle >= 2) await setTimeout(Math.random() * FIRST_PAUSE_MS * 2 ** idle);
    const { decided, borrowed, later } = await round(context, open, idle >= PATIENT_ROUNDS);
    if (borrowed.length > 0) await context.campaigns.write(context, borrowed);
    if (decided.length > 0) results.push(...(await context.campaigns.write(context, decided.map(unlessRepeated))));
    const leased = (await readRecords(context, idsOf(later))).filter((record) => isLeasedTo(context, record));
    const stillOurs = new Set(leased.map(({ _id }) => idText(_id)));
    open = later.filter(({ record }) => stillOurs.has(idText(record._id)));
    results.push(...later.filter(({ record }) => !stillOurs.has(idText(record._id))).map(skipped));
    if (decided.length > 0) idle = -1;
  }
  await release(context, idsOf(open));
  return [...results, ...open.map(skipped)];

  /** A settled record that is judged again and keeps its verdict is left as it is. */
  function unlessRepeated(outcome: InvoiceOutcome): InvoiceOutcome {
    const { record, status, reason, reviewer } = outcome;
    const isRepeated =
      context.words.meaningOf(record.status) === status &&
      reason === record.reason &&
      !outcome.message &&
      !outcome.entry;
    return isRepeated && status !== "pending" && !reviewer ? { ...outcome, bookkeepingOnly: true } : outcome;
  }
}

async function round(
  context: InvoiceContext,
  outcomes: InvoiceOutcome[],
  insist: boolean,
): Promise<Record<"decided" | "borrowed" | "later", InvoiceOutcome[]>> {
  const decided: InvoiceOutcome[] = [];
  const invoices = new Map<string, InvoiceOutcome[]>();
  for (const outcome of outcomes) {
    if (outcome.status !== "approved" || outcome.bookkeepingOnly || holdsInvoice(context, outcome.record)) {
      decided.push(outcome);
      continue;
    }
    const key = invoiceKey(readIdentity(outcome.record) as Invoice);
    if (!invoices.has(key)) invoices.set(key, []);
    invoices.get(key)?.push(outcome);
  }
  const numbers = [...invoices.keys()].map((key) => key.slice(-10));
  const found = await findCopies(context, numbers, idsOf([...invoices.values()].flat()));
  const settling = new Map(numbers.length > 0 ? decided.map((each) => [idText(each.record._id), each]) : []);
  const winners: Winner[] = [];
  const later: InvoiceOutcome[] = [];
  for (const [key, valid] of invoices) {
    // Copies whose own verdicts are in this write count as they are about to be, unless that would free the invoice.
    const copies = (found.get(key.slice(-10)) ?? []).map((copy) => {
      const own = settling.get(idText(copy._id));
      return own && !holdsInvoice(context, copy) ? asIfWritten(context, own) : copy;
    });
    let ruling = rule(
      context,
      key,
      valid.sort((a, b) => byAge(a.record, b.record)),
      copies,
    );
    for (;;) {
      const { winner } = ruling;
      for (const each of ruling.decided) decided.push(each);
      if (!winner) break;
      const isBorrowed = !valid.includes(winner);
      if (!context.dryRun) {
        winners.push({ key, holder: winner.record._id, copies, outcome: winner, isBorrowed });
        for (const each of ruling.later) later.push(each);
        break;
      }
      if (!isBorrowed) decided.push(winner);
      const others = copies.filter((copy) => copy !== winner.record);
      copies.splice(0, copies.length, ...others, asIfWritten(context, winner));
      ruling = rule(context, key, ruling.later, copies);
    }
  }
  const waiting = await claimInvoices(context, winners, insist);
  const borrowed: InvoiceOutcome[] = [];
  for (const winner of winners) {
    if (!waiting.has(winner)) (winner.isBorrowed ? borrowed : decided).push(winner.outcome);
    else if (!winner.isBorrowed) later.push(winner.outcome);
  }
  return { decided, borrowed, later };
}

/** Gives back the winners that must wait a round. */
async function claimInvoices(context: InvoiceContext, winners: Winner[], insist: boolean): Promise<Set<Winner>> {
  const free = insist ? {} : { $or: [unleased(context), leasedTo(context, context.owner)] };
  const busy = new Set<Winner>();
  for (const winner of winners.filter(({ isBorrowed }) => isBorrowed)) {
    const unchanged = unchangedSinceRead(context.store.path, [winner.outcome.record]);
    const [record] = (await lease(context, [winner.holder], { ...unchanged, ...free })).records;
    // As it is now: another job may have written a wait to it since it was found.
    if (record && isLeasedTo(context, record)) winner.outcome.record = record;
    else busy.add(winner);
  }
  const waiting = await claim(
    context,
    winners.filter((winner) => !busy.has(winner)),
  );
  const unused = [...waiting].filter(({ isBorrowed }) => isBorrowed);
  await release(context, idsOf(unused.map(({ outcome }) => outcome)));
  return new Set([...waiting, ...busy]);
}

function idsOf(outcomes: InvoiceOutcome[]): ObjectId[] {
  return outcomes.map(({ record }) => record._id);
}

function skipped({ record }: InvoiceOutcome): Written {
  return { record, status: "skipped" };
}
