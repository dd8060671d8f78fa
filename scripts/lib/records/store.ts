// The team's collection, with the paths and tags that its resource gives it.
import type { Collection, Document } from "mongodb";
import { withDatabase } from "../mongo/connect.ts";
import { typedIds } from "../mongo/ids.ts";
import { InputError, SetupError } from "../platform/errors.ts";
import { type Field, nested, type Paths, pathsOf, type Values } from "./fields.ts";
import type { StoreSettings } from "./invoice_store.resource.ts";
import { digestOf, KIND_NAMES, KINDS, type Kind, QUEUE_NAMES, type StoredRecord } from "./record.ts";

export interface Store {
  settings: StoreSettings;
  /** Read it with `project`, which gives each field our name for it. */
  records: Collection<StoredRecord>;
  path: Paths;
  /** Reads these fields, and these paths under `fantail`. */
  project(fields: readonly (Field | "digest")[], bookkeeping?: readonly string[]): Document;
  /** A record as the collection stores it. */
  document(record: Values & Partial<Pick<StoredRecord, "_id" | "fantail">>): StoredRecord;
  /** Matches the records of a kind. */
  ofKind(kind: Kind): Document;
  kindOf(record: StoredRecord): Kind | undefined;
  /** The tag that a new record of this kind gets. */
  tagOf(kind: Kind): string;
  /** One of fantail's own collections. */
  own<Schema extends Document>(name: string): Collection<Schema>;
  /** MongoDB's time, which every worker shares. */
  now(): Date;
  /** Whether the collection is there at all. */
  exists(): Promise<boolean>;
}

export class NoSuchRecord extends InputError {
  constructor() {
    super("id", "no invoice or carrier has this id");
  }
}

/** The only refusal that passes by itself: when the campaign is saved. */
export class NoSuchCampaign extends InputError {
  constructor(name: string) {
    super("campaign", `no campaign is saved as "${name}". save_campaign makes one`);
  }
}

/** Connects, does the work, and closes on every path. */
export async function withStore<Result>(
  settings: StoreSettings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { invoice_date_from: from, invoice_date_to: to, invoice_tag, carrier_tag } = settings;
  if (from && to && from > to)
    throw new SetupError("Resource invoice_store: invoice_date_from is after invoice_date_to.");
  if (invoice_tag === carrier_tag)
    throw new SetupError("Resource invoice_store: invoice_tag and carrier_tag are the same.");
  const path = pathsOf(settings.fields);
  const tagOf = (kind: Kind): string => {
    if (path.tag || kind === "invoice") return settings[`${kind}_tag`];
    throw new SetupError("With an empty fields.tag in the invoice_store resource, every document is an invoice.");
  };
  return withDatabase(settings.uri, settings.database, ({ db, now }) =>
    work({
      settings,
      records: db.collection(settings.collection),
      path,
      project: (fields, bookkeeping = []) =>
        Object.fromEntries([
          ...fields.flatMap((field): [string, unknown][] => {
            if (field === "digest") return [[field, digestOf(path)]];
            return path[field] ? [[field, path[field] === field ? 1 : `$${path[field]}`]] : [];
          }),
          ...bookkeeping.map((name) => [`fantail.${name}`, 1]),
          ["_id", 1],
        ]),
      document: ({ _id, fantail, ...values }) =>
        ({ ...(_id !== undefined && { _id }), ...nested(path, values), ...(fantail && { fantail }) }) as StoredRecord,
      ofKind: (kind) => (path.tag ? { [path.tag]: tagOf(kind) } : kind === "invoice" ? {} : { $nor: [{}] }),
      kindOf: ({ tag }) => (path.tag ? KIND_NAMES.find((kind) => tagOf(kind) === tag) : "invoice"),
      tagOf,
      own: (name) => db.collection(`fantail_${name}`),
      now,
      exists: () =>
        db.listCollections({ name: settings.collection }, { nameOnly: true, authorizedCollections: true }).hasNext(),
    }),
  );
}

/** What a verdict is made from. `more` adds paths under `fantail`. */
export function workingFields(store: Store, ...more: string[]): Document {
  const values = Object.values(KINDS).flatMap((kind) => kind.values);
  const history = ["at", "status", "reason", "by", "message", "replaced.status"].map((field) => `history.${field}`);
  const receipt = more.includes("receipt") ? [] : ["receipt.invoice"];
  return store.project(
    [
      ...values,
      "digest",
      "tag",
      "status",
      "reason",
      "message",
      "created",
      "campaign",
      "user_id",
      "phone",
      "email",
      "name",
    ],
    [
      "lease.owner",
      "run_id",
      "submitted",
      "qr",
      "carrier",
      "erased",
      "entries",
      "entry",
      ...QUEUE_NAMES,
      ...history,
      ...receipt,
      ...more,
    ],
  );
}

/** The record with an id that a person or a caller gave. */
export async function recordById(store: Store, id: string): Promise<StoredRecord> {
  const record = await store.records.findOne({ _id: { $in: typedIds(id) } }, { projection: workingFields(store) });
  if (!record || !store.kindOf(record)) throw new NoSuchRecord();
  return record;
}
