// A person's valid invoices in a campaign, and the writes that bring them in line with the caps.

import type { Document } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { byAge, createdAt } from "../records/age.ts";
import type { RecordContext } from "../records/context.ts";
import { visibleEntries } from "../records/entries.ts";
import { isChangedByStaff } from "../records/history.ts";
import type { Indexes } from "../records/indexes.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";
import type { Entry } from "../records/verdict.ts";
import type { Outcome } from "../records/write_verdicts.ts";
import { holdsInvoice } from "../verify/duplicates.ts";
import { allot } from "./caps.ts";
import { type Campaign, ENTRY_PERSON, spellingsOf } from "./store.ts";

export const ENTRY_INDEXES: Indexes = (path) => [
  {
    name: "fantail_entries",
    key: { [path.campaign]: 1, [ENTRY_PERSON]: 1, _id: 1 },
    partialFilterExpression: { [ENTRY_PERSON]: { $exists: true } },
  },
];

export function recordsOf(store: Store, campaign: Campaign, more: Document = {}): Document {
  return { ...store.ofKind("invoice"), [store.path.campaign]: { $in: spellingsOf(campaign) }, ...more };
}

/** What `underCaps` reads of a stored record, and what the write of its changes is guarded by. */
export function holderFields(store: Store): Document {
  const history = ["history.status", "history.by"];
  return store.project(["status", "reason", "message", "created", "digest"], ["entry", "entries", ...history]);
}

/** The entries that a record holds now. */
export function entriesOf({ words }: RecordContext, record: StoredRecord): number {
  return visibleEntries(words.meaningOf(record.status), record.fantail?.entries);
}

interface Claim {
  record: StoredRecord;
  entry: Entry;
  /** Staff have given it a status of their own, such as "redeemed", so it keeps what it has. */
  isFixed: boolean;
  outcome?: Outcome;
  created: number;
}

/**
 * Gives the new verdicts with their caps applied, and the changes that follow for the same people's other records.
 * `stored` are all of those people's records that have an entry.
 */
export function underCaps(
  context: RecordContext,
  campaign: Campaign,
  stored: StoredRecord[],
  verdicts: Outcome[],
): { capped: Outcome[]; knockOn: Outcome[] } {
  const claims = new Map<string, Claim[]>();
  const add = (record: StoredRecord, entry: Entry, outcome?: Outcome): void => {
    const isFixed = !outcome && isChangedByStaff(context.words, record);
    const held = isFixed ? { ...entry, earned: entriesOf(context, record) } : entry;
    const ofPerson = claims.get(entry.person) ?? [];
    claims.set(entry.person, ofPerson);
    ofPerson.push({ record, entry: held, isFixed, outcome, created: createdAt(record) });
  };
  const replaced = new Set(verdicts.map(({ record }) => idText(record._id)));
  for (const outcome of verdicts) if (outcome.entry) add(outcome.record, outcome.entry, outcome);
  for (const record of stored) {
    const isReplaced = replaced.size > 0 && replaced.has(idText(record._id));
    if (record.fantail?.entry && !isReplaced && holdsInvoice(context, record)) add(record, record.fantail.entry);
  }

  const capped = new Map<Outcome, Outcome>();
  const knockOn: Outcome[] = [];
  for (const ofPerson of claims.values()) {
    ofPerson.sort(
      (a, b) => Number(b.isFixed) - Number(a.isFixed) || a.created - b.created || byAge(a.record, b.record),
    );
    const shares = allot(
      campaign.rules,
      ofPerson.map(({ entry }) => entry),
    );
    for (const [at, { entries, message }] of shares.entries()) {
      const { record, entry, isFixed, outcome } = ofPerson[at] as Claim;
      const verdict =
        entries > 0 ? ({ status: "approved" } as const) : ({ status: "rejected", reason: "over_limit" } as const);
      if (outcome) capped.set(outcome, { ...outcome, ...verdict, entries, message });
      else if (!isFixed && (entries !== record.fantail?.entries || (message && message !== record.message))) {
        // A reviewer's approval stays theirs, so that no later change of the rules undoes it.
        const by = record.fantail?.history?.at(-1)?.by;
        const reviewer = by ? { by, note: "A cap changed the entries of this approval." } : undefined;
        knockOn.push({ record, ...verdict, entry, entries, message, reviewer });
      }
    }
  }
  return { capped: verdicts.map((outcome) => capped.get(outcome) ?? outcome), knockOn };
}
