// The events that a record's history holds. History is written with the verdict itself, so no event can be lost.

import { createHash } from "node:crypto";
import { idText } from "../mongo/ids.ts";
import { isInCampaign, visibleEntries } from "../records/entries.ts";
import { sentenceForShopper } from "../records/reasons.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";

export interface CallbackEvent {
  /** The same in every attempt. */
  id: string;
  sequence: number;
  body: string;
}

/** The events after the first `sent` entries of its history. */
export function eventsOf(store: Store, record: StoredRecord, sent: number, usesCampaigns: boolean): CallbackEvent[] {
  const hasEntries = isInCampaign(store, record, usesCampaigns);
  const { history = [] } = record.fantail ?? {};
  const id = idText(record._id);
  return history.flatMap(({ at, status, reason, message, entries }, index) => {
    const isAnotherWait = status === "pending" && (history[index - 1]?.status ?? "pending") === "pending";
    if (index < sent || isAnotherWait) return [];
    const sequence = index + 1;
    const data = {
      id,
      user_id: plain(record.user_id),
      campaign: plain(record.campaign),
      status,
      reason: reason || null,
      message: message ?? sentenceForShopper(reason),
      entries: hasEntries || entries !== undefined ? visibleEntries(status, entries) : null,
      sequence,
    };
    const type = `${store.kindOf(record) ?? "invoice"}.status_changed`;
    // A record's id may be any text, which a header cannot hold.
    const digest = createHash("sha256")
      .update(`${store.settings.collection}/${id}/${sequence}/${Number(at)}`)
      .digest("hex");
    return { id: `msg_${digest.slice(0, 32)}`, sequence, body: JSON.stringify({ type, timestamp: at, data }) };
  });
}

function plain(value: unknown): string | number | null {
  if (value === undefined || value === null || value === "") return null;
  return typeof value === "number" ? value : String(value);
}
