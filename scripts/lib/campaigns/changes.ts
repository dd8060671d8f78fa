// What a change of rules does to a campaign's records, added up for its report.
import { idText } from "../mongo/ids.ts";
import type { RecordContext } from "../records/context.ts";
import type { Outcome } from "../records/write_verdicts.ts";
import { entriesOf } from "./holders.ts";

export interface Change {
  /** A status, then the reason if there is one. */
  from: string;
  to: string;
  records: number;
  /** Gained, or lost if negative. */
  entries: number;
  /** One of the records, to look at. */
  example: string;
}

export class Changes {
  private readonly sums = new Map<string, Change>();
  /** A cap may change a record again later, and it counts once. */
  private readonly open = new Map<string, { from: string; before: number; to: string; after: number }>();

  constructor(private readonly context: RecordContext) {}

  add({ record, status, reason, entries = 0 }: Outcome): void {
    const id = idText(record._id);
    const { from, before } = this.open.get(id) ?? {
      from: label(
        record.fantail?.carrier && !record.fantail.history
          ? "in a carrier"
          : this.context.words.meaningOf(record.status),
        record.reason,
      ),
      before: entriesOf(this.context, record),
    };
    this.open.set(id, { from, before, to: label(status, reason), after: entries });
  }

  /** The records so far will not change again. */
  close(): void {
    for (const [example, { from, before, to, after }] of this.open) {
      if (from === to && before === after) continue;
      const key = `${from} ${to} ${after < before}`;
      const sum = this.sums.get(key) ?? { from, to, records: 0, entries: 0, example };
      this.sums.set(key, sum);
      sum.records += 1;
      sum.entries += after - before;
    }
    this.open.clear();
  }

  get result(): Change[] {
    this.close();
    return [...this.sums.values()].sort((a, b) => b.records - a.records);
  }
}

function label(status: unknown, reason: unknown): string {
  return reason ? `${status} ${reason}` : String(status);
}
