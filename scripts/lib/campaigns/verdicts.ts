// Puts a campaign's rules in the form that checks, reviews and judging again take them in.
import { createdAt, isOrderUnclear } from "../records/age.ts";
import { namedPerson, personOf } from "../records/person.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Verdict } from "../records/verdict.ts";
import type { Rules as RecordRules } from "../verify/rules.ts";
import { capsPeople } from "./rule_inputs.ts";
import { deadlineOf, type Earning, judgeBy, type Refusal } from "./rules.ts";
import { type Campaign, personKey } from "./store.ts";

/** A verdict says which version of the rules gave it, so that it is not written once they have changed. */
export interface Versioned extends Verdict {
  version?: number;
}

/** An approval by a reviewer that the rules would not give is worth one entry. */
const GRANTED: Earning = { earned: 1, amount: "0" };

export function recordRulesOf(campaign: Campaign): RecordRules {
  const { name, version, rules, purged_at } = campaign;
  const { screen, earn } = judgeBy(rules);
  const deadline = deadlineOf(rules);
  const refused = (refusal: Refusal): Versioned => ({ ...refusal, entries: 0, version });
  const approved = (record: StoredRecord, day: string, { earned, amount }: Earning): Versioned => ({
    status: "approved",
    entry: { person: record.fantail?.erased?.person ?? personKey(campaign, personOf(record)), day, earned, amount },
    entries: earned,
    version,
  });
  return {
    name,
    screen(record, day): Versioned | undefined {
      if (purged_at && !record.fantail?.entry && createdAt(record) > Number(purged_at))
        return refused({ status: "rejected", reason: "campaign_ended" });
      if (record.fantail?.carrier && !rules.carriers)
        return refused({ status: "rejected", reason: "carriers_excluded" });
      const refusal = screen(day, deadline ? createdAt(record) : 0);
      const isUnclear = deadline && refusal?.reason !== "out_of_period" && mayBeEitherSide(record, deadline);
      if (isUnclear) return { status: "needs_review", reason: "ambiguous", version };
      return refusal && refused(refusal);
    },
    judge(record, purchase): Versioned {
      const earning = earn(purchase);
      if ("reason" in earning) return refused(earning);
      if (capsPeople(rules) && !namedPerson(record)) return { status: "needs_review", reason: "no_person", version };
      return approved(record, purchase.day, earning);
    },
    grant(record, day, purchase) {
      const earning = purchase && earn(purchase);
      return approved(record, day, earning && "earned" in earning ? earning : GRANTED);
    },
  };
}

function mayBeEitherSide(record: StoredRecord, deadline: number): boolean {
  const hasNoTime = createdAt(record) === Number.MAX_SAFE_INTEGER;
  return hasNoTime || isOrderUnclear(record, { _id: record._id, created: new Date(deadline) });
}

/** A misspelt name must not pass with no rules at all. The record waits until the campaign is saved, or a person acts. */
export function unknownCampaign(name: string): RecordRules {
  const verdict: Versioned = { status: "needs_review", reason: "unknown_campaign", version: 0 };
  return { name, screen: () => verdict };
}
