// What the check and the recheck of invoices share: how they group, write and forget.
import { invoiceKeyOf, recordsOfInvoices } from "../records/copies.ts";
import type { InvoiceOutcome } from "./duplicates.ts";
import { type Facts, forgetAnswers, saveFacts } from "./facts.ts";
import { writeAndFollow } from "./judge_again.ts";
import type { InvoiceContext } from "./rules.ts";
import type { Checker } from "./worker.ts";

export function invoiceChecker(context: InvoiceContext): Pick<Checker, "keyOf" | "write" | "forget"> {
  return {
    keyOf: invoiceKeyOf,
    async write(outcomes: InvoiceOutcome[]) {
      // Facts first, and in a dry run too: a job that dies between the two has then wasted no call.
      const [first, further]: [Facts[], Facts[]] = [[], []];
      for (const { learned, facts } of outcomes) if (learned) (learned === facts ? first : further).push(learned);
      await saveFacts(context.store, first, further);
      return writeAndFollow(context, outcomes);
    },
    async forget(records, since) {
      const keys = records.flatMap((record) => invoiceKeyOf(record) ?? []);
      await forgetAnswers(context.store, keys, since);
      return context.dryRun ? [] : recordsOfInvoices(context, records);
    },
  };
}
