// What the check and the recheck of invoices share: how they group, write, test the ministry and forget.
import { Failure } from "../ministry/failures.ts";
import { invoiceKey } from "../ministry/term.ts";
import { readInvoice } from "../ministry/typed_invoice.ts";
import { invoiceKeyOf, recordsOfInvoices } from "../records/copies.ts";
import { CALL_BUDGET, type Calls } from "./calls.ts";
import type { InvoiceOutcome } from "./duplicates.ts";
import { answerOf, forgetAnswers, saveFacts } from "./facts.ts";
import { writeAndFollow } from "./judge_again.ts";
import type { InvoiceContext } from "./rules.ts";
import type { Checker } from "./worker.ts";

export function invoiceChecker(context: InvoiceContext, calls: Calls, plan: Checker["plan"]): Checker {
  return {
    keyOf: invoiceKeyOf,
    plan,
    async write(outcomes: InvoiceOutcome[]) {
      // Facts first, and in a dry run too: a job that dies between the two has then wasted no call.
      await saveFacts(
        context.store,
        outcomes.flatMap(({ learned }) => learned ?? []),
      );
      return writeAndFollow(context, outcomes);
    },
    // An older system's approval may be of an invoice that the ministry never had.
    controls: { "fantail.receipt": { $exists: true }, "fantail.carrier": { $exists: false } },
    async passes(record) {
      const invoice = readInvoice(record);
      if (typeof invoice === "string") return undefined;
      const reply = await calls.about(invoiceKey(invoice), CALL_BUDGET.submissions, (ministry) =>
        ministry.invoiceDetail(invoice),
      );
      if (!reply) return undefined;
      const answer = !(reply instanceof Failure) && answerOf(invoice, reply, context.now());
      return !!answer && "says" in answer && answer.says === "valid" && answer.items === "listed";
    },
    async forget(records, since) {
      const keys = records.flatMap((record) => invoiceKeyOf(record) ?? []);
      await forgetAnswers(context.store, keys, since);
      return recordsOfInvoices(context, records);
    },
  };
}
