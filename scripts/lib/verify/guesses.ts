// A random number has four digits, so a cheat who knows an invoice's number and date could try them all.
import { readRandom } from "../ministry/typed_invoice.ts";
import { onlyReading } from "../ministry/typed_text.ts";
import { byAge } from "../records/age.ts";
import { reopeningOf } from "../records/history.ts";
import { personOf } from "../records/person.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Verdict } from "../records/verdict.ts";

const MOST_GUESSES = 5;

export const TOO_MANY_GUESSES: Verdict = { status: "rejected", reason: "too_many_guesses", gov_status: "" };

/** Counts each person's wrong random numbers for one invoice. They are read off the records, and stored nowhere else. */
export class Guesses {
  private readonly byPerson = new Map<string, StoredRecord[]>();
  private readonly judgedWrong = new Set<StoredRecord>();

  constructor(records: StoredRecord[]) {
    if (records.length <= MOST_GUESSES) return;
    for (const record of records) {
      const person = personOf(record);
      if (!this.byPerson.has(person)) this.byPerson.set(person, []);
      this.byPerson.get(person)?.push(record);
    }
  }

  noteWrong(record: StoredRecord): void {
    this.judgedWrong.add(record);
  }

  /** With the `right` number known, a person's earlier guesses count even if they still wait to be judged. */
  areUsedUp(record: StoredRecord, right: string | undefined): boolean {
    const theirs = this.byPerson.size > 0 && this.byPerson.get(personOf(record));
    if (!theirs) return false;
    // A reviewer can let one of them through. A requeue of a whole run lets none.
    const isRequeued = (each: StoredRecord): boolean => !!reopeningOf(each)?.byReviewer;
    if (isRequeued(record) && !theirs.some((other) => other !== record && isRequeued(other))) return false;
    const wrong = new Set<string>();
    for (const other of theirs) {
      const random = other === record ? undefined : onlyReading(readRandom(other.random_number));
      if (!random || random === right) continue;
      const isJudged = other.reason === "wrong_random_number" || this.judgedWrong.has(other);
      if (isJudged || (right && byAge(other, record) < 0)) wrong.add(random);
      if (wrong.size >= MOST_GUESSES) return true;
    }
    return false;
  }
}
