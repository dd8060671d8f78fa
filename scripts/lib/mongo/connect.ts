import { type Db, MongoClient, MongoNetworkTimeoutError, MongoServerError } from "mongodb";
import { messageOf, OutageError, SetupError } from "../platform/errors.ts";
import { hide } from "../platform/secrets.ts";
import { fixBunSockets } from "./bun_sockets.ts";

export interface Database {
  db: Db;
  /** MongoDB's time, which every worker shares. */
  now(): Date;
}

/** The oldest that the tests are run on. Guarded writes need `$toHashedIndexKey`, which most 4.x servers lack. */
export const OLDEST_MONGODB = { name: "5.0", wireVersion: 13 };

/** What the connection string may set otherwise. */
const TIMEOUTS = {
  // Long enough for a replica set to elect a new primary.
  serverSelectionTimeoutMS: 15_000,
  // A proxy can drop a working connection in silence while the driver's heartbeats still pass. A read is tried twice.
  socketTimeoutMS: 50_000,
};
const REFUSED_LOGIN = [18, 8000];
const NOT_ALLOWED = 13;

/** Connects, does the work, and closes on every path. `resource` is the one that errors point to. */
export async function withDatabase<Result>(
  uri: string,
  database: string | undefined,
  work: (database: Database) => Promise<Result>,
  { resource = "invoice_store", readOnly = false, findServerMs = TIMEOUTS.serverSelectionTimeoutMS } = {},
): Promise<Result> {
  fixBunSockets();
  const client = clientFor(uri, resource, findServerMs);
  try {
    const db = client.db(database);
    const { localTime, maxWireVersion } = await db.command({ isMaster: 1 });
    const clockOffset = Number(localTime) - performance.now();
    if (!readOnly && maxWireVersion < OLDEST_MONGODB.wireVersion) {
      const { version } = await db.command({ buildInfo: 1 });
      throw new SetupError(`MongoDB ${version} is too old: fantail needs ${OLDEST_MONGODB.name} or later.`);
    }
    return await work({ db, now: () => new Date(clockOffset + performance.now()) });
  } catch (error) {
    throw explained(error, readOnly ? "read" : "readWrite");
  } finally {
    await client.close();
  }
}

function clientFor(uri: string, resource: string, serverSelectionTimeoutMS: number): MongoClient {
  const password = /^[^:]+:\/\/[^:]*:(.*)@/.exec(uri)?.[1] ?? "";
  hide(password);
  const unset = Object.entries({ ...TIMEOUTS, serverSelectionTimeoutMS }).filter(
    ([name]) => !new RegExp(`[?&]${name}=`, "i").test(uri),
  );
  try {
    const client = new MongoClient(uri, {
      appName: "fantail",
      // A lagging secondary would show leases and approvals that are out of date.
      readPreference: "primary",
      // One record with broken text, or with a pattern that JavaScript lacks, must not fail the read of a thousand.
      enableUtf8Validation: false,
      bsonRegExp: true,
      ...Object.fromEntries(unset),
    });
    hide(client.options.credentials?.password ?? "");
    return client;
  } catch (error) {
    // The driver's message can quote a piece of a password that it took for a host.
    const cause = password ? "Percent-encode any : / ? # [ ] @ or % in its password." : messageOf(error);
    throw new SetupError(`Resource ${resource}.uri is not a valid connection string. ${cause}`);
  }
}

function explained(error: unknown, role: string): unknown {
  // A bulk write wraps the error that ended it.
  const cause = error instanceof MongoServerError ? error.errorResponse : error;
  if (cause instanceof MongoNetworkTimeoutError) {
    return new OutageError(
      "MongoDB did not answer in time. Look for a proxy or firewall that drops connections; " +
        "if the server is only slow, raise socketTimeoutMS in uri.",
    );
  }
  if (!(error instanceof MongoServerError)) return error;
  if (REFUSED_LOGIN.includes(Number(error.code))) {
    return new SetupError(
      `MongoDB refused the login (${error.message}). Check the user, password and authSource in uri.`,
    );
  }
  // The server's message repeats the refused command, with the shopper's data in it.
  if (error.code === NOT_ALLOWED) {
    return new SetupError(`MongoDB refused a command: uri needs a user with the ${role} role on the database.`);
  }
  return error;
}
