// Checks pending invoices. An invoice's records are judged together, oldest first, and the ministry is asked only for
// what its facts do not say.
import * as z from "zod";
import { Failure } from "../ministry/failures.ts";
import { invoiceKey } from "../ministry/term.ts";
import { readInvoice } from "../ministry/typed_invoice.ts";
import { DAY_MS } from "../platform/calendar.ts";
import { stateOf } from "../queue/context.ts";
import type { Attempt, Task } from "../queue/worker.ts";
import { byAge } from "../records/age.ts";
import { findCopies, isSameInvoice, prepareToFindCopies } from "../records/copies.ts";
import { reopeningOf } from "../records/history.ts";
import type { StoredRecord } from "../records/record.ts";
import { CALL_BUDGET, type Calls } from "./calls.ts";
import { holdsInvoice, type InvoiceOutcome } from "./duplicates.ts";
import { answerOf, type Facts, learnedFrom, newestHeader, type Question, readFacts, together } from "./facts.ts";
import { Guesses, TOO_MANY_GUESSES } from "./guesses.ts";
import { invoiceChecker } from "./invoice_checker.ts";
import { DEFAULT_GRACE_DAYS, judge, screen, type Terms } from "./judge.ts";
import { type InvoiceContext, type LoadCampaigns, withRules } from "./rules.ts";
import { type CheckerFor, NOES } from "./worker.ts";

export const graceDays = z
  .number()
  .int()
  .min(0)
  .max(3650)
  .default(DEFAULT_GRACE_DAYS)
  .describe("An invoice that the ministry does not have is asked again daily until it is this many days old.");

interface Asking {
  record: StoredRecord;
  question: Question;
}

export function checkInvoices(campaigns: LoadCampaigns, graceDays: number = DEFAULT_GRACE_DAYS): CheckerFor {
  return async (opened, calls) => {
    const context = await withRules(opened, campaigns);
    return {
      ...invoiceChecker(context),
      plan: (groups) => plan(context, calls, graceDays, groups),
      // An older system's approval may be of an invoice that the ministry never had.
      controls: { "fantail.receipt": { $exists: true }, "fantail.carrier": { $exists: false } },
      passes: (record) => isStillValid(record, calls, context.now()),
    };
  };
}

async function isStillValid(record: StoredRecord, calls: Calls, now: Date): Promise<boolean | undefined> {
  const invoice = readInvoice(record);
  if (typeof invoice === "string") return undefined;
  const reply = await calls.about(invoiceKey(invoice), CALL_BUDGET.submissions, (ministry) =>
    ministry.invoiceDetail(invoice),
  );
  if (!reply) return undefined;
  const answer = reply instanceof Failure ? reply : answerOf(invoice, reply, now);
  return "says" in answer && answer.says === "valid" && answer.items === "listed";
}

async function plan(
  context: InvoiceContext,
  calls: Calls,
  graceDays: number,
  groups: StoredRecord[][],
): Promise<(InvoiceOutcome | Task<StoredRecord, InvoiceOutcome>)[]> {
  const plans: (InvoiceOutcome | Task<StoredRecord, InvoiceOutcome>)[] = [];
  const invoices = new Map<string, Asking[]>();
  const now = context.now();
  for (const group of groups) {
    const asking: Asking[] = [];
    for (const record of group.sort(byAge)) {
      const question = screen(record, context.rulesOf(record), now);
      // A young record is left as it is, unless it still shows the reason of a verdict from before its correction.
      if ("status" in question)
        plans.push({ ...question, record, bookkeepingOnly: !!question.due_at && !record.reason });
      else asking.push({ record, question });
    }
    if (asking[0]) invoices.set(invoiceKey(asking[0].question), asking);
  }
  const askedBefore = [...(await calls.prepay([...invoices.keys()]))];
  const ours = askedBefore.flatMap((key) => invoices.get(key) ?? []).map(({ record }) => record._id);
  const numbers = askedBefore.map((key) => key.slice(-10));
  const [facts, copies] = await Promise.all([
    readFacts(context.store, askedBefore),
    findCopies(context, numbers, ours),
  ]);
  if (invoices.size > 0) prepareToFindCopies(context);
  for (const [key, asking] of invoices) {
    const others = (copies.get(key.slice(-10)) ?? []).filter((copy) => isSameInvoice(copy, key) === true);
    const check = new InvoiceCheck(context, calls, graceDays, asking, others, facts.get(key));
    const { decided, open } = check.byFacts();
    for (const outcome of decided) plans.push(outcome);
    if (open.length > 0) plans.push({ records: open.map(({ record }) => record), run: () => check.byCalls(open) });
  }
  return plans;
}

/** The number that once worked is tried first, since its answer settles every other record of the invoice too. */
function questionsFor(own: Question, facts: Facts | undefined): Question[] {
  const [random, day] = [facts?.worked?.random, newestHeader(facts)?.day];
  return random && day && random !== own.random ? [{ number: own.number, day, random }, own] : [own];
}

class InvoiceCheck {
  private readonly records: StoredRecord[];

  constructor(
    private readonly context: InvoiceContext,
    private readonly calls: Calls,
    private readonly graceDays: number,
    private readonly asking: Asking[],
    private readonly others: StoredRecord[],
    private readonly known: Facts | undefined,
  ) {
    this.records = [...others, ...asking.map(({ record }) => record)];
  }

  /** Those before the first that needs a call. The rest wait for its answer, which may change their verdicts. */
  byFacts(): { decided: InvoiceOutcome[]; open: Asking[] } {
    const guesses = new Guesses(this.records);
    const decided: InvoiceOutcome[] = [];
    for (const asking of this.asking) {
      const outcome = this.outcomeOf(asking, this.known, guesses);
      if (!outcome) break;
      decided.push(outcome);
    }
    return { decided, open: this.asking.slice(decided.length) };
  }

  /** What is learned travels with the outcomes, so that it is stored only if they are believed. */
  async byCalls(open: Asking[]): Promise<Attempt<InvoiceOutcome>> {
    const guesses = new Guesses(this.records);
    for (const asking of this.asking.slice(0, -open.length)) this.outcomeOf(asking, this.known, guesses);
    const attempt: Attempt<InvoiceOutcome> = { outcomes: [] };
    let facts = this.known;
    for (const asking of open) {
      let outcome = this.outcomeOf(asking, facts, guesses);
      let learned: Facts | undefined;
      for (const question of outcome ? [] : questionsFor(asking.question, facts)) {
        const answer = await this.ask({ ...asking, question }, facts);
        if (answer instanceof Failure) return { ...attempt, failure: answer };
        if (!answer) break;
        [learned, facts] = [together(learned, answer), together(facts, answer)];
        outcome = this.outcomeOf(asking, facts, guesses);
        if (outcome) break;
      }
      const { status, reason = "" } = outcome ?? {};
      attempt.outcomes.push({
        ...(outcome ?? { record: asking.record, status: "needs_review", reason: "call_budget_spent" }),
        learned,
      });
      if (learned?.worked && reason !== "voided") attempt.answer = "yes";
      else if (learned && status !== "pending" && NOES.includes(reason)) attempt.answer ??= "no";
    }
    return attempt;
  }

  private outcomeOf(
    { record, question }: Asking,
    facts: Facts | undefined,
    guesses: Guesses,
  ): InvoiceOutcome | undefined {
    if (guesses.areUsedUp(record, facts?.worked?.random)) return { ...TOO_MANY_GUESSES, record };
    if (!facts && question.random) return undefined;
    const verdict = judge(record, question, facts, this.context.rulesOf(record), this.termsFor(record));
    if (verdict?.reason === "wrong_random_number") guesses.noteWrong(record);
    return verdict && { ...verdict, record, facts };
  }

  private termsFor(record: StoredRecord): Terms {
    const { context, graceDays } = this;
    const now = context.now();
    const hasWaited = stateOf(context, record)?.reason === "not_issued";
    const { name } = context.rulesOf(record);
    return {
      now,
      graceDays,
      after: Number(reopeningOf(record)?.at ?? 0),
      staleUpTo: hasWaited ? Number(context.run.started_at) - 1 : Number(now) - DAY_MS,
      isTaken: this.others.some((other) => holdsInvoice(context, other) && context.rulesOf(other).name === name),
    };
  }

  private async ask({ record, question }: Asking, facts: Facts | undefined): Promise<Facts | Failure | undefined> {
    const { number, day, random = "", proof } = question;
    const reopened = reopeningOf(record);
    const budget = reopened?.byReviewer ? CALL_BUDGET.all : CALL_BUDGET.submissions;
    const reply = await this.calls.about(invoiceKey(question), budget, (ministry) =>
      ministry.invoiceDetail({ number, day, random }, proof),
    );
    if (!reply || reply instanceof Failure) return reply;
    // Never before the reopening, although two jobs' readings of the clock can differ by a moment.
    const at = Math.max(Number(this.context.now()), Number(reopened?.at ?? 0) + 1, Number(this.context.run.started_at));
    const answer = answerOf(question, reply, new Date(at));
    if (answer instanceof Failure) return answer;
    const hadWorked = facts?.worked?.random === random && facts.worked.at > (reopened?.at ?? 0);
    const denies = answer.says === "not_issued" || (answer.says === "valid" && answer.items === "withheld");
    if (hadWorked && denies) return new Failure("unreadable_reply", "it denies what it confirmed before");
    return learnedFrom(question, reply, answer);
  }
}
