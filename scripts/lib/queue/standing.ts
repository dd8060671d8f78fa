import { idText } from "../mongo/ids.ts";
import { sentenceForShopper } from "../records/reasons.ts";
import { kindOf, type StoredRecord } from "../records/record.ts";
import { StatusWords } from "../records/statuses.ts";
import { NoSuchRecord, type Store } from "../records/store.ts";
import type { Status } from "../records/verdict.ts";
import type { Listed } from "./tally.ts";

/** Where one record stands. It holds nothing that a shopper typed, so it is safe to show to whoever has the id. */
export interface Standing {
  id: string;
  status: Status | "unknown";
  /** The status in this installation's own word. */
  status_word: string | null;
  reason: string | null;
  /** A sentence for the shopper. */
  message: string;
  /** For a pending record: from when a run will check it. */
  check_after: string | null;
}

/** `wouldBe` is a dry run's verdict, which the record does not hold. */
export function standingOf(store: Store, record: StoredRecord, wouldBe?: Listed): Standing {
  const kind = kindOf(record);
  if (!kind) throw new NoSuchRecord();
  const words = new StatusWords(store.settings, kind);
  const status = (wouldBe?.status as Status | undefined) ?? words.meaningOf(record.data.gov?.status);
  const place = record.fantail?.check;
  const stored = status === "pending" ? place?.reason : record.data.gov?.reason;
  const reason = (wouldBe ? wouldBe.reason : stored) || null;
  return {
    id: idText(record._id),
    status: status ?? "unknown",
    status_word: status ? words.wordFor(status) : null,
    reason: typeof reason === "string" ? reason : null,
    message: sentenceForShopper(reason),
    check_after: status === "pending" && !wouldBe ? (place?.due_at ?? store.now()).toISOString() : null,
  };
}
