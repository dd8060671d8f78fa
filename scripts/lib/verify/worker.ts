// Puts a checker of invoices or carriers on the common queue.
import type { Document, ObjectId } from "mongodb";
import { Failure } from "../ministry/failures.ts";
import { idText } from "../mongo/ids.ts";
import { DAY_MS } from "../platform/calendar.ts";
import { stateOf } from "../queue/context.ts";
import { isLeasedTo, lease, readRecords, revoke } from "../queue/leases.ts";
import { afterOwnFailure, type Wait } from "../queue/waits.ts";
import type { Attempt, Task, Worker } from "../queue/worker.ts";
import type { RecordContext } from "../records/context.ts";
import { isDecidedByPerson } from "../records/history.ts";
import type { Reason } from "../records/reasons.ts";
import { KINDS, type StoredRecord } from "../records/record.ts";
import { type Outcome, resultInRun, type Written, writeVerdicts } from "../records/write_verdicts.ts";
import type { Calls } from "./calls.ts";

/** Controls take turns among this many records, so that none has its calls used up. */
const CONTROLS_IN_ROTATION = 3000;
/** The verdicts that may rest on the ministry's no. The last two can come with the items withheld. */
export const NOES = [
  "wrong_random_number",
  "too_many_guesses",
  "not_issued",
  "voided",
  "wrong_verification_code",
  "other_date",
  "other_status",
];

/** The outcomes of a task that could make no call. */
const UNASKED = ["call_budget_spent", "too_many_wrong_codes", "too_many_guesses"];

export interface Checker extends Pick<Worker<StoredRecord, Outcome>, "keyOf" | "plan" | "giveBack"> {
  /** Replaces the plain write of verdicts. */
  write?(outcomes: Outcome[]): Promise<Written[]>;
  /** Which of the approved or bound records are known to be good. */
  controls?: Document;
  /** Asks about one of them, if it can be asked about. */
  passes(record: StoredRecord): Promise<boolean | undefined>;
  /** Forgets what the ministry said of these records since a time. Gives all records that may have been judged by it. */
  forget?(records: StoredRecord[], since: Date): Promise<StoredRecord[]>;
}

export type CheckerFor = (context: RecordContext, calls: Calls) => Checker | Promise<Checker>;

export function recordWorker(context: RecordContext, calls: Calls, checker: Checker): Worker<StoredRecord, Outcome> {
  const { store, queue, words } = context;
  const { yes, no } = KINDS[queue.kind];
  const write = checker.write ?? ((outcomes: Outcome[]) => writeVerdicts(context, outcomes));

  function outcomeOfWait(record: StoredRecord, { reason, due_at, state, isOwn }: Wait): Outcome {
    if (!due_at) return { record, status: "needs_review", reason: "too_many_failures" };
    return { record, status: "pending", reason: reason as Reason, due_at, state, bookkeepingOnly: !isOwn };
  }

  /** What the ministry's failures mean to the queue. "Nothing found" is an answer: a no that is asked again later. */
  async function run(task: Task<StoredRecord, Outcome>): Promise<Attempt<Outcome>> {
    const attempt = await task.run();
    const { failure, outcomes } = attempt;
    const isUnasked =
      !attempt.answer && outcomes.length > 0 && outcomes.every(({ reason }) => UNASKED.includes(reason ?? ""));
    if (!(failure instanceof Failure)) return isUnasked ? { ...attempt, isUnasked } : attempt;
    const { reason } = failure;
    if (reason === "not_found") {
      const waits = task.records
        .filter((record) => !outcomes.some((outcome) => outcome.record === record))
        .map((record) => outcomeOfWait(record, afterOwnFailure(failure, stateOf(context, record) ?? {}, store.now())));
      return { outcomes: [...outcomes, ...waits], answer: attempt.answer ?? "no" };
    }
    const isRefusal = reason === "too_many_queries" || reason === "bad_parameter";
    const waitMs = reason === "too_many_queries" ? DAY_MS : undefined;
    return { ...attempt, failure: { reason, isRefusal, waitMs, asError: () => failure.asError() } };
  }

  /** In a queue of settled records only the ministry's clear no changes one. All else is noted, and it stays due. */
  function inThisQueue(outcome: Outcome): Outcome {
    if (queue.takes === "pending" || outcome.status === no) return outcome;
    return { ...outcome, status: queue.takes, due_at: undefined, bookkeepingOnly: true };
  }

  async function controls(turn: number, count: number): Promise<(() => Promise<boolean | undefined>)[]> {
    const good = { ...store.ofKind(queue.kind), [store.path.status]: words.anyOf(yes), ...checker.controls };
    const all = await store.records.find(good, { projection: { _id: 1 }, limit: CONTROLS_IN_ROTATION }).toArray();
    const ids = all
      .slice(0, count)
      .map((_, at) => all[(turn + at * Math.ceil(all.length / count)) % all.length]?._id as ObjectId);
    const records = await readRecords(context, ids);
    const place = ({ _id }: StoredRecord): number => ids.map(idText).indexOf(idText(_id));
    return records.sort((a, b) => place(a) - place(b)).map((record) => () => checker.passes(record));
  }

  async function retract(ids: ObjectId[], since: Date, { due_at }: Wait): Promise<void> {
    const asked = await readRecords(context, ids);
    const touched = (await checker.forget?.(asked, since)) ?? asked;
    if (context.dryRun) return;
    // Another job may be about to write a verdict from those noes. It loses its lease, or else is seen by the next read.
    const undecided = touched.filter(({ status }) => ["pending", queue.takes].includes(words.meaningOf(status) ?? ""));
    await revoke(context, undecided);
    const wrong = (await readRecords(context, idsOf(touched))).filter((record) => {
      const last = record.fantail?.history?.at(-1);
      return (
        last &&
        last.status !== "pending" &&
        last.at >= since &&
        NOES.includes(last.reason) &&
        !isDecidedByPerson(words, record)
      );
    });
    const { records } = await lease(context, idsOf(wrong), { [store.path.status]: words.anyOf(no, "needs_review") });
    const outcomes = records
      .filter((record) => isLeasedTo(context, record))
      .map((record): Outcome => {
        const wasGood = words.meaningOf(record.fantail?.history?.at(-1)?.replaced?.status) === yes;
        // A check gives it its entries back. An older system's approval may not have the values to pass one.
        if (wasGood && !record.fantail?.receipt) return { record, status: yes, gov_status: "" };
        return { record, status: "pending", reason: "unconfirmed_no", gov_status: "", due_at };
      });
    await write(outcomes);
  }

  return {
    keyOf: checker.keyOf,
    plan: async (groups) =>
      (await checker.plan(groups)).map((plan) =>
        "run" in plan ? { records: plan.records, run: () => run(plan) } : plan,
      ),
    outcomeOfWait,
    write: (outcomes) => write(outcomes.map(inThisQueue)),
    isMember: (record) => words.meaningOf(record.status) === queue.takes,
    resultOf: (record) => resultInRun(context, record),
    async giveBack() {
      await Promise.all([calls.giveBack(), checker.giveBack?.()]);
    },
    noes: { controls, retract },
  };
}

function idsOf(records: StoredRecord[]): ObjectId[] {
  return records.map(({ _id }) => _id);
}
