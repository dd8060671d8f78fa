import { type CollationOptions, MongoServerError } from "mongodb";
import { STATUS_FIELD } from "./record.ts";
import type { Store } from "./store.ts";

/** Compares text while passing over case, width, spaces and punctuation: "ａｂ-1234 5678" equals "AB12345678". */
export const ANY_SPELLING: CollationOptions = { locale: "en", strength: 1, alternate: "shifted", maxVariable: "punct" };

/** Creates the two indexes if they are missing. Nothing but speed depends on them, so a refusal gives false. */
export async function ensureIndexes(store: Store): Promise<boolean> {
  try {
    await store.records.createIndexes([
      { name: "fantail_due", key: { tag: 1, [STATUS_FIELD]: 1, "fantail.check.due_at": 1, "fantail.check.reason": 1 } },
      { name: "fantail_number", key: { "data.invNum": 1 }, collation: ANY_SPELLING },
    ]);
    return true;
  } catch (error) {
    if (error instanceof MongoServerError) return false;
    throw error;
  }
}
