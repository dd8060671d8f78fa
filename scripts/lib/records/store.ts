import { type Collection, type Document, MongoClient, MongoServerError } from "mongodb";
import { fixBunSockets } from "../mongo/bun_sockets.ts";
import { typedIds } from "../mongo/ids.ts";
import { InputError, messageOf, SetupError } from "../platform/errors.ts";
import { hide } from "../platform/secrets.ts";
import type { StoreSettings } from "./invoice_store.resource.ts";
import { type StoredRecord, WORKING_FIELDS } from "./record.ts";

export interface Store {
  settings: StoreSettings;
  records: Collection<StoredRecord>;
  /** One of fantail's own collections. */
  own<Schema extends Document>(name: string): Collection<Schema>;
  /** MongoDB's time, which every worker shares. */
  now(): Date;
  /** Whether the collection is there at all. */
  exists(): Promise<boolean>;
}

/** Long enough for a replica set to elect a new primary. */
const FIND_SERVER_MS = 15_000;
const REFUSED_LOGIN = [18, 8000];
const NOT_ALLOWED = 13;

export class NoSuchRecord extends InputError {
  constructor() {
    super("id", "no invoice or carrier has this id");
  }
}

/** Connects, does the work, and closes on every path. */
export async function withStore<Result>(
  settings: StoreSettings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { invoice_date_from: from, invoice_date_to: to } = settings;
  if (from && to && from > to)
    throw new SetupError("Resource invoice_store: invoice_date_from is after invoice_date_to.");
  fixBunSockets();
  const client = clientFor(settings.uri);
  try {
    const db = client.db(settings.database);
    const { localTime } = await db.command({ hello: 1 });
    const clockOffset = Number(localTime) - performance.now();
    return await work({
      settings,
      records: db.collection(settings.collection),
      own: (name) => db.collection(`fantail_${name}`),
      now: () => new Date(clockOffset + performance.now()),
      exists: () =>
        db.listCollections({ name: settings.collection }, { nameOnly: true, authorizedCollections: true }).hasNext(),
    });
  } catch (error) {
    throw explained(error);
  } finally {
    await client.close();
  }
}

/** The record with an id that a person or a caller gave. */
export async function recordById(store: Store, id: string): Promise<StoredRecord> {
  const record = await store.records.findOne({ _id: { $in: typedIds(id) } }, { projection: WORKING_FIELDS });
  if (!record?.data) throw new NoSuchRecord();
  return record;
}

/** A misspelt name would otherwise give a green run every hour. */
export async function refuseMissingCollection(store: Store): Promise<void> {
  if (await store.exists()) return;
  const { database, collection } = store.settings;
  throw new SetupError(
    `The database "${database}" has no collection "${collection}". Check both names in the invoice_store resource; ` +
      "if they are right, the first stored record creates it.",
  );
}

function clientFor(uri: string): MongoClient {
  const password = /^[^:]+:\/\/[^:]*:(.*)@/.exec(uri)?.[1] ?? "";
  hide(password);
  try {
    const client = new MongoClient(uri, {
      appName: "fantail",
      // A lagging secondary would show leases and approvals that are out of date.
      readPreference: "primary",
      // One record with broken text, or with a pattern that JavaScript lacks, must not fail the read of a thousand.
      enableUtf8Validation: false,
      bsonRegExp: true,
      ...(/serverSelectionTimeoutMS=/i.test(uri) ? {} : { serverSelectionTimeoutMS: FIND_SERVER_MS }),
    });
    hide(client.options.credentials?.password ?? "");
    return client;
  } catch (error) {
    // The driver's message can quote a piece of a password that it took for a host.
    const cause = password ? "Percent-encode any : / ? # [ ] @ or % in its password." : messageOf(error);
    throw new SetupError(`Resource invoice_store.uri is not a valid connection string. ${cause}`);
  }
}

function explained(error: unknown): unknown {
  if (!(error instanceof MongoServerError)) return error;
  if (REFUSED_LOGIN.includes(Number(error.code))) {
    return new SetupError(
      `MongoDB refused the login (${error.message}). Check the user, password and authSource in uri.`,
    );
  }
  // The server's message repeats the refused command, with the shopper's data in it.
  if (error.code === NOT_ALLOWED) {
    return new SetupError("MongoDB refused a command: uri needs a user with the readWrite role on the database.");
  }
  return error;
}
