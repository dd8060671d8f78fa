import { createHash } from "node:crypto";
import { type CollationOptions, type IndexDescription, MongoNetworkTimeoutError, MongoServerError } from "mongodb";
import { DEFAULT_PATHS, type Paths } from "./fields.ts";
import type { Store } from "./store.ts";

/** Compares text while passing over case, width, spaces and punctuation: "ａｂ-1234 5678" equals "AB12345678". */
export const ANY_SPELLING: CollationOptions = { locale: "en", strength: 1, alternate: "shifted", maxVariable: "punct" };

export const IN_DOUBT = { "fantail.recheck.reason": { $exists: true } };

export type Indexes = (path: Paths) => (IndexDescription & { name: string })[];

const QUEUE_INDEXES: Indexes = (path) => [
  {
    name: "fantail_due",
    key: { ...(path.tag && { [path.tag]: 1 }), [path.status]: 1, "fantail.check.due_at": 1, "fantail.check.reason": 1 },
  },
  { name: "fantail_number", key: { [path.inv_num]: 1 }, collation: ANY_SPELLING },
  { name: "fantail_doubt", key: { "fantail.recheck.reason": 1 }, partialFilterExpression: IN_DOUBT },
];

/** A name belongs to one key, so mapped fields get names of their own. */
function named(store: Store, indexes: Indexes): ReturnType<Indexes> {
  const usual = indexes(DEFAULT_PATHS);
  return indexes(store.path).map((index, at) => {
    const key = JSON.stringify(index.key);
    const suffix = createHash("sha256").update(key).digest("hex").slice(0, 6);
    return key === JSON.stringify(usual[at]?.key) ? index : { ...index, name: `${index.name}_${suffix}` };
  });
}

export function numberIndexOf(store: Store): string | undefined {
  return named(store, QUEUE_INDEXES).find(({ collation }) => collation)?.name;
}

/** Creates the indexes if they are missing. Nothing but speed depends on them, so a refusal or a long build gives false. */
export async function ensureIndexes(store: Store, indexes: Indexes = QUEUE_INDEXES): Promise<boolean> {
  try {
    await store.records.createIndexes(named(store, indexes));
    return true;
  } catch (error) {
    if (error instanceof MongoServerError || error instanceof MongoNetworkTimeoutError) return false;
    throw error;
  }
}
