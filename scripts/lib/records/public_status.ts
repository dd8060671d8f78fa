import { idText } from "../mongo/ids.ts";
import { isInCampaign, namesCampaign, usesCampaigns, visibleEntries } from "./entries.ts";
import { sentenceForShopper } from "./reasons.ts";
import type { StoredRecord } from "./record.ts";
import { StatusWords } from "./statuses.ts";
import { NoSuchRecord, type Store } from "./store.ts";
import type { Status } from "./verdict.ts";

/** Where one record stands. It holds nothing that a shopper typed, so it is safe to show to whoever has the id. */
export interface PublicStatus {
  id: string;
  status: Status | "unknown";
  /** The status in this installation's own word. */
  status_word: string | null;
  reason: string | null;
  /** A sentence for the shopper. */
  message: string;
  /** For a pending record: from when a run will check it. */
  check_after: string | null;
  /** In a campaign. */
  entries?: number;
}

/** A dry run's verdict, which the record does not hold. */
type WouldBe = { status: string; reason?: string | null };

export async function publicStatusOf(store: Store, record: StoredRecord, wouldBe?: WouldBe): Promise<PublicStatus> {
  const shown = shownVerdictOf(store, record, wouldBe);
  if (wouldBe || !isInCampaign(store, record, namesCampaign(record) && (await usesCampaigns(store)))) return shown;
  return { ...shown, entries: visibleEntries(shown.status as Status, record.fantail?.entries) };
}

export function shownVerdictOf(store: Store, record: StoredRecord, wouldBe?: WouldBe): Omit<PublicStatus, "entries"> {
  const kind = store.kindOf(record);
  if (!kind) throw new NoSuchRecord();
  const words = new StatusWords(store.settings, kind);
  const status = (wouldBe?.status as Status | undefined) ?? words.meaningOf(record.status);
  const { check, history } = record.fantail ?? {};
  const reason = (wouldBe ? wouldBe.reason : status === "pending" ? check?.reason : record.reason) || null;
  // Only a sentence that fantail wrote: staff may keep notes in that field.
  const last = history?.at(-1);
  return {
    id: idText(record._id),
    status: status ?? "unknown",
    status_word: status ? words.wordFor(status) : null,
    reason: typeof reason === "string" ? reason : null,
    message: (last?.reason === reason && last.message) || sentenceForShopper(reason),
    check_after: status === "pending" && !wouldBe ? (check?.due_at ?? store.now()).toISOString() : null,
  };
}
