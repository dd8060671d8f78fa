// Asks again about approved invoices. The header alone says whether one is void, and needs no random number.
import { Failure } from "../ministry/failures.ts";
import { invoiceKey } from "../ministry/term.ts";
import { readDate } from "../ministry/typed_date.ts";
import { readIdentity } from "../ministry/typed_invoice.ts";
import { UNCLEAR } from "../ministry/typed_text.ts";
import type { Attempt } from "../queue/worker.ts";
import type { StoredRecord } from "../records/record.ts";
import { CALL_BUDGET, type Calls } from "./calls.ts";
import type { InvoiceOutcome } from "./duplicates.ts";
import { answerOf, learnedFrom, type Question } from "./facts.ts";
import { invoiceChecker } from "./invoice_checker.ts";
import { verdictOfHeader } from "./judge.ts";
import { type LoadCampaigns, withRules } from "./rules.ts";
import type { CheckerFor } from "./worker.ts";

/** A record whose date cannot be read might be in any range, so it is taken and reported. */
export function isInRange(record: StoredRecord, range: { date_from?: string; date_to?: string }): boolean {
  const days = readDate(record.inv_date);
  const isIn = (day: string): boolean => day >= (range.date_from ?? day) && day <= (range.date_to ?? day);
  return days.length === 0 || days.includes(UNCLEAR) || days.some(isIn);
}

export function recheckInvoices(campaigns: LoadCampaigns): CheckerFor {
  return async (opened, calls) => ({
    ...invoiceChecker(await withRules(opened, campaigns)),
    plan: async (groups) =>
      groups.map((records) => {
        const [record] = records as [StoredRecord];
        const invoice = readIdentity(record);
        if (!invoice) return { record, status: "approved", reason: "ambiguous" };
        return { records, run: () => recheck(calls, invoice, records, opened.now) };
      }),
    // An older system's approval is known to be good once a recheck has said so.
    controls: {
      $or: [
        { "fantail.receipt": { $exists: true } },
        { "fantail.recheck": { $exists: true }, "fantail.recheck.reason": null },
      ],
    },
    async passes(record) {
      const invoice = readIdentity(record);
      if (!invoice) return undefined;
      const { answer, outcomes } = await recheck(calls, invoice, [record], opened.now);
      return outcomes[0]?.reason === "call_budget_spent" ? undefined : answer === "yes";
    },
  });
}

async function recheck(
  calls: Calls,
  invoice: Question,
  records: StoredRecord[],
  now: () => Date,
): Promise<Attempt<InvoiceOutcome>> {
  const reply = await calls.about(invoiceKey(invoice), CALL_BUDGET.all, (ministry) => ministry.invoiceHeader(invoice));
  if (!reply)
    return { outcomes: records.map((record) => ({ record, status: "approved", reason: "call_budget_spent" })) };
  if (reply instanceof Failure) return { outcomes: [], failure: reply };
  const answer = answerOf(invoice, reply, now());
  if (answer instanceof Failure) return { outcomes: [], failure: answer };
  const learned = learnedFrom(invoice, reply, answer);
  return {
    outcomes: records.map((record) => ({
      ...verdictOfHeader(readIdentity(record) ?? invoice, answer),
      record,
      learned,
    })),
    answer: answer.says === "valid" ? "yes" : ["voided", "not_issued"].includes(answer.says) ? "no" : undefined,
  };
}
