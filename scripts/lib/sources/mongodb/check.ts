import { BSON, type Document, MongoServerError } from "mongodb";
import * as z from "zod";
import { withDatabase } from "../../mongo/connect.ts";
import { readConnection } from "../../platform/connection.ts";
import { InputError, messageOf, OutageError, SetupError } from "../../platform/errors.ts";
import { secret } from "../../platform/fields.ts";
import { counted } from "../../platform/report.ts";
import { fillPath, fillText, type RunTime } from "../../platform/time.ts";
import type { Circumstances } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";

export interface MongoQuestion {
  connection: string;
  database?: string;
  collection: string;
  filter: Record<string, unknown>;
  min_count: number;
}

const optional = z.string().optional();

/** Windmill's `mongodb` resource, or any with a `uri`. */
const mongoResource = z.object({
  uri: secret("", z.string().trim()).optional(),
  database: optional,
  db: optional,
  tls: z.boolean().optional(),
  servers: z.array(z.object({ host: z.string().trim(), port: z.coerce.number().nullish() })).optional(),
  credential: z.object({ username: optional, password: optional, db: optional, mechanism: optional }).optional(),
});

const LONGEST_QUERY_SECONDS = 45;
const FIND_SERVER_SECONDS = 10;
/** A bad value, a failed parse, a wrong type, a bad name, a stage or operator that is unknown or not allowed there. */
const BAD_FILTER = /^(2|9|14|73|168|\d{5,})$/;
/** A step-down or shutdown, whose codes are as long as those of a bad operator. */
const INTERRUPTED = /^(10107|1160[0-2]|1343[56])$/;

export async function checkMongo(question: MongoQuestion, { time, limit }: Circumstances): Promise<Poke> {
  const { connection, min_count } = question;
  const [collection, filter] = [fillPath(question.collection, time, "collection"), readFilter(question.filter, time)];
  const resource = await readConnection(connection, mongoResource);
  const uri = resource.uri ?? uriOf(resource, connection);
  const database = question.database ?? resource.database ?? resource.db ?? /:\/\/[^/]*\/([^?]+)/.exec(uri)?.[1];
  if (!database) throw new InputError("database", `is required, since ${connection} names none`);
  const place = `${fillPath(database, time, "database")}.${collection}`;

  const milliseconds = (most: number): number => Math.ceil(Math.min(limit, most) * 1000);
  const options = { limit: min_count, maxTimeMS: milliseconds(LONGEST_QUERY_SECONDS) };
  const count = await withDatabase(
    uri,
    fillPath(database, time),
    ({ db }) => db.collection(collection).countDocuments(filter, options),
    { resource: connection, readOnly: true, findServerMs: milliseconds(FIND_SERVER_SECONDS) },
  ).catch((error) => {
    throw explained(error, connection);
  });
  const ready = count >= min_count;
  const found = `${place} has ${ready ? "at least " : ""}${counted(count, "matching document")}`;
  const saw = ready || min_count === 1 ? found : `${found}, of ${min_count}`;
  return { ready, saw, value: { count }, about: { connection, collection }, waits_for: [connection] };
}

export function readFilter(filter: object, time: RunTime): Document {
  const filled = fillText(JSON.stringify(filter), time, "filter");
  try {
    return BSON.EJSON.deserialize(JSON.parse(filled, refuseVagueDate));
  } catch (error) {
    throw new InputError("filter", `is not Extended JSON: ${messageOf(error)}`);
  }
}

/** The driver would send a bad date as 1970, and read one with no offset in the worker's zone. */
function refuseVagueDate(key: string, value: unknown): unknown {
  if (key !== "$date" || typeof value !== "string") return value;
  if (/^\d{4}-\d\d-\d\d(T.+(Z|[+-]\d\d:?\d\d))?$/.test(value) && !Number.isNaN(Date.parse(value))) return value;
  throw new Error(`write the $date "${value}" with its offset, such as 2024-06-17T00:00:00+09:00`);
}

function uriOf({ servers, credential = {}, tls, db }: z.output<typeof mongoResource>, connection: string): string {
  if (!servers?.length) throw new SetupError(`Resource ${connection} has neither servers nor a uri`);
  const { username, password = "", mechanism: authMechanism } = credential;
  const login = username ? `${encodeURIComponent(username)}:${encodeURIComponent(password)}@` : "";
  const settings = Object.entries({ tls, ...(username && { authSource: credential.db ?? db, authMechanism }) });
  const query = new URLSearchParams(settings.flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));
  return `mongodb://${login}${servers.map(({ host, port }) => `${host}:${port || 27017}`).join()}/?${query}`;
}

function explained(error: unknown, connection: string): unknown {
  if (error instanceof SetupError || error instanceof OutageError) return error;
  const message = `${connection}: ${messageOf(error)}`;
  const code = error instanceof MongoServerError ? String(error.code) : "";
  const isSetUp = code
    ? BAD_FILTER.test(code) && !INTERRUPTED.test(code)
    : /certificate|names? (can|must)/i.test(message);
  return isSetUp ? new SetupError(message) : new OutageError(message);
}
