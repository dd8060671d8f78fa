// The duplicate rule: of the valid records of one invoice the oldest is approved, and no other.
import { setTimeout } from "node:timers/promises";
import type { ObjectId } from "mongodb";
import { invoiceKey } from "../ministry/term.ts";
import { type Invoice, readIdentity, readInvoice, valuesOf } from "../ministry/typed_invoice.ts";
import { idText } from "../mongo/ids.ts";
import { claim } from "../records/claims.ts";
import { type Desk, unleased } from "../records/desk.ts";
import { isLeasedTo, lease, readRecords, release } from "../records/leases.ts";
import { byAge, type StoredRecord, unchangedSinceRead } from "../records/record.ts";
import { type Outcome, type Result, writeVerdicts } from "../records/verdicts.ts";
import { findCopies, hasNumber, isSameInvoice } from "./copies.ts";

/** One round settles an invoice unless another job or a person changes one of its records at that moment. */
const MOST_ROUNDS = 9;
/** For this many rounds, about a second, an older copy is left to the job that is checking it. */
const PATIENT_ROUNDS = 6;
const FIRST_PAUSE_MS = 20;

/** The valid records of one invoice that this job holds, oldest first. */
interface Contest {
  key: string;
  number: string;
  valid: Outcome[];
}

interface Winner {
  key: string;
  record: StoredRecord;
  contest: Contest;
  outcome: Outcome;
}

/** Writes outcomes, where "approved" still means "valid": each becomes an approval only under the duplicate rule. */
export async function writeInvoiceVerdicts(desk: Desk, outcomes: Outcome[]): Promise<Result[]> {
  let open = outcomes;
  const results: Result[] = [];
  for (let round = 0; round < MOST_ROUNDS && open.length > 0; round++) {
    if (round >= 2) await setTimeout(Math.random() * FIRST_PAUSE_MS * 2 ** round);
    const { decided, onBehalf, later } = await judgeRound(desk, open, round >= PATIENT_ROUNDS);
    await writeVerdicts(desk, onBehalf);
    results.push(...(await writeVerdicts(desk, decided)));
    const stillOurs = await leasedAmong(desk, later);
    open = later.filter((outcome) => stillOurs.has(idText(outcome.record._id)));
    results.push(...later.filter((outcome) => !open.includes(outcome)).map(skipped));
  }
  await release(desk, idsOf(open), desk.owner);
  return [...results, ...open.map(skipped)];
}

/** The losers wait for the next round, so that none is called a duplicate of an approval that was not written. */
async function judgeRound(
  desk: Desk,
  outcomes: Outcome[],
  insist: boolean,
): Promise<Record<"decided" | "onBehalf" | "later", Outcome[]>> {
  const decided = outcomes.filter((outcome) => outcome.status !== "approved");
  const valid = outcomes.filter((outcome) => outcome.status === "approved");
  const contests = contestsOf(valid);
  const numbers = contests.map(({ number }) => number);
  const copies = await findCopies(desk, numbers, idsOf(valid));
  const winners: Winner[] = [];
  for (const contest of contests) {
    const judged = judge(desk, contest, copies.get(contest.number) ?? []);
    if (Array.isArray(judged)) decided.push(...judged);
    else if (desk.dryRun)
      decided.push(...contest.valid.map((each) => (each === judged.outcome ? each : duplicate(each))));
    else winners.push(judged);
  }
  const lost = await claimInvoices(desk, winners, insist);
  const onBehalf: Outcome[] = [];
  const later: Outcome[] = [];
  for (const winner of winners) {
    const { outcome, contest } = winner;
    if (!lost.has(winner)) (isBorrowed(winner) ? onBehalf : decided).push(outcome);
    later.push(...contest.valid.filter((each) => each !== outcome || lost.has(winner)));
  }
  return { decided, onBehalf, later };
}

async function leasedAmong(desk: Desk, outcomes: Outcome[]): Promise<Set<string>> {
  const records = outcomes.length > 0 ? await readRecords(desk, idsOf(outcomes)) : [];
  return new Set(records.filter((record) => isLeasedTo(desk, record)).map(({ _id }) => idText(_id)));
}

function contestsOf(valid: Outcome[]): Contest[] {
  const contests = new Map<string, Contest>();
  for (const outcome of valid) {
    const identity = readIdentity(outcome.record.data) as Invoice;
    const key = invoiceKey(identity);
    const contest = contests.get(key) ?? { key, number: identity.number, valid: [] };
    contests.set(key, contest);
    contest.valid.push(outcome);
  }
  for (const contest of contests.values()) contest.valid.sort((a, b) => byAge(a.record, b.record));
  return [...contests.values()];
}

/** Gives the record to approve or, if there is to be none, the verdict of each. */
function judge(desk: Desk, contest: Contest, copies: StoredRecord[]): Winner | Outcome[] {
  const { key, valid } = contest;
  const oldest = valid[0] as Outcome;
  const statusOf = (record: StoredRecord): unknown => desk.words.meaningOf(record.data.gov?.status);
  const approvals = copies.filter((copy) => statusOf(copy) === "approved").map((copy) => isSameInvoice(copy, key));
  if (approvals.includes(true)) return valid.map(duplicate);
  if (approvals.includes("unclear") && !oldest.hand) {
    return valid.map((each) => ({ ...each, status: "needs_review", reason: "possible_duplicate" }));
  }

  // An older record with the very same values is just as valid, whatever has held its own check up.
  const [older] = copies
    .filter((copy) => statusOf(copy) === "pending" || statusOf(copy) === "needs_review")
    .filter((copy) => byAge(copy, oldest.record) < 0 && haveSameValues(copy, oldest.record))
    .sort(byAge);
  if (!older) return { key, record: oldest.record, contest, outcome: oldest };
  if (statusOf(older) === "needs_review" || oldest.hand) {
    return valid.map((each) => ({ ...each, status: "needs_review", reason: "older_copy_waits" }));
  }
  return { key, record: older, contest, outcome: { ...oldest, record: older } };
}

/** Gives back the winners whose invoice another record or job holds. */
async function claimInvoices(desk: Desk, winners: Winner[], insist: boolean): Promise<Set<Winner>> {
  const free = insist ? {} : { $or: [unleased(desk), { "fantail.lease.owner": desk.owner }] };
  const busy = new Set<Winner>();
  for (const winner of winners.filter(isBorrowed)) {
    const [record] = (await lease(desk, [winner.record._id], { ...unchangedSinceRead([winner.record]), ...free }))
      .records;
    // As it is now: another job may have written a wait to it since it was found.
    if (record && isLeasedTo(desk, record)) winner.outcome.record = record;
    else busy.add(winner);
  }
  const holdsApproval = async (holder: ObjectId, key: string): Promise<boolean> => {
    const [record] = await readRecords(desk, [holder]);
    if (!record || desk.words.meaningOf(record.data?.gov?.status) !== "approved") return false;
    return hasNumber(record, key) && isSameInvoice(record, key) === true;
  };
  const lost = await claim(
    desk,
    winners.filter((winner) => !busy.has(winner)),
    holdsApproval,
  );
  await release(desk, idsOf([...lost].filter(isBorrowed)), desk.owner);
  return new Set([...lost, ...busy]);
}

/** The winner is an older copy that this job was not checking. */
function isBorrowed({ contest, outcome }: Winner): boolean {
  return contest.valid[0] !== outcome;
}

function idsOf(items: { record: StoredRecord }[]): ObjectId[] {
  return items.map(({ record }) => record._id);
}

function skipped({ record }: Outcome): Result {
  return { record, status: "skipped" };
}

function haveSameValues(a: StoredRecord, b: StoredRecord): boolean {
  const [first, second] = [readInvoice(a.data), readInvoice(b.data)];
  return typeof first === "object" && typeof second === "object" && valuesOf(first) === valuesOf(second);
}

function duplicate(valid: Outcome): Outcome {
  return { ...valid, status: "rejected", reason: "duplicate" };
}
