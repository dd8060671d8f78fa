import type { Ministry } from "../ministry/client.ts";
import type { Failure } from "../ministry/failures.ts";
import type { Desk } from "../records/desk.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Outcome, Result } from "../records/verdicts.ts";

export type Decision = Omit<Outcome, "record">;

/** A question for the ministry. */
export interface Call {
  /** The invoice whose call budget it spends. */
  invoiceKey?: string;
  /** Records that are leased together and ask the same question share one call. */
  question?: string;
  ask(ministry: Ministry): Promise<Decision | Failure>;
}

/** What one queue does with a record. Leases, the rate, budgets, waits and blame are the queue's own work. */
export interface Checker {
  /** Decides a record from its values alone, or says what to ask. */
  plan(record: StoredRecord): Decision | Call | Promise<Decision | Call>;
  /** Replaces the plain write of verdicts. */
  write?(desk: Desk, outcomes: Outcome[]): Promise<Result[]>;
}
