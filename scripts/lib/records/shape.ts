// Tells a collection that is not shaped as the resource says from one that has no work, or careless shoppers.
import { SetupError } from "../platform/errors.ts";
import type { Field } from "./fields.ts";
import { KIND_NAMES, KINDS, type Kind } from "./record.ts";
import type { Store } from "./store.ts";

/** Fewer records than this could all be wrong by chance. */
const ENOUGH_RECORDS = 20;
const SAMPLED = 1000;

/** A misspelt name would otherwise give a green run every hour. */
export async function refuseMissingCollection(store: Store): Promise<void> {
  if (await store.exists()) return;
  const { database, collection } = store.settings;
  throw new SetupError(
    `The database "${database}" has no collection "${collection}". Check both names in the invoice_store resource; ` +
      "if they are right, the first stored record creates it.",
  );
}

/** Throws if the records of a kind are there, but under another tag or with a field in another place. */
export async function refuseOtherShape(store: Store, kind: Kind): Promise<void> {
  if (!(await store.records.findOne(store.ofKind(kind), { projection: { _id: 1 } })))
    return refuseOtherTag(store, kind);
  await Promise.all(
    (["status", ...KINDS[kind].values] as const).map((field) => refuseMissingField(store, kind, field)),
  );
}

async function refuseMissingField(store: Store, kind: Kind, field: Field): Promise<void> {
  // A carrier's invoice in a campaign has no random number.
  const filter = { ...store.ofKind(kind), "fantail.carrier": { $exists: false } };
  if (await store.records.findOne({ ...filter, [store.path[field]]: { $exists: true } }, { projection: { _id: 1 } }))
    return;
  if ((await store.records.countDocuments(filter, { limit: ENOUGH_RECORDS })) < ENOUGH_RECORDS) return;
  throw new SetupError(
    `No stored ${kind} has the field ${store.path[field]}. If yours keep it elsewhere, give its path as ` +
      `fields.${field} in the invoice_store resource.`,
  );
}

async function refuseOtherTag(store: Store, kind: Kind): Promise<void> {
  const { path } = store;
  if (!path.tag) return;
  const [commonest] = await store.records
    .aggregate<{ _id: unknown; count: number }>([
      { $sort: { _id: -1 } },
      { $limit: SAMPLED },
      {
        $match: {
          [path.tag]: { $nin: KIND_NAMES.map(store.tagOf) },
          [path[KINDS[kind].values[0]]]: { $exists: true },
          [path.status]: { $exists: true },
        },
      },
      { $sortByCount: `$${path.tag}` },
    ])
    .toArray();
  if (!commonest || commonest.count < ENOUGH_RECORDS) return;
  const theirs = commonest._id === null ? "none" : JSON.stringify(commonest._id).slice(0, 40);
  throw new SetupError(
    `No record has "${store.tagOf(kind)}" in ${path.tag}, while ${commonest.count} that look like ${kind}s have ${theirs}. ` +
      `Set ${kind}_tag or fields.tag in the invoice_store resource; an empty fields.tag makes every document an invoice.`,
  );
}
