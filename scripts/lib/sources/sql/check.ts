import { readConnection } from "../../platform/connection.ts";
import { InputError, messageOf, OutageError, SetupError } from "../../platform/errors.ts";
import { isCertificateError } from "../../platform/network.ts";
import { fillText } from "../../platform/time.ts";
import type { Circumstances } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";
import { handedOn, isTruthy, shown } from "../../sensor/values.ts";
import { type Dialect, mysql, postgresql, type Session, type SqlResource, sqlResource } from "./dialects.ts";

declare const Bun: {
  SQL: new (options: object) => { reserve(): Promise<Session>; close(options: { timeout: number }): Promise<void> };
};

export interface SqlQuestion {
  connection: string;
  query: string;
}

const LONGEST_QUERY_SECONDS = 600;
const CONNECT_SECONDS = 10;

export async function checkSql(question: SqlQuestion, { time, limit }: Circumstances): Promise<Poke> {
  const { connection } = question;
  const query = fillText(question.query, time, "query");
  const resource = await readConnection(connection, sqlResource);
  const dialect = resource.dbname ? postgresql : mysql;
  const known = { about: { connection }, waits_for: [connection] };
  try {
    const row = await firstRow(dialect, resource, query, Math.min(limit, LONGEST_QUERY_SECONDS));
    if (!row) return { ...known, ready: false, saw: `the query of ${connection} gave no row` };
    const saw = `the query of ${connection} gave ${shown(row[0])}`;
    return { ...known, ready: isTruthy(row[0]), saw, value: { first_cell: handedOn(row[0]) } };
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { errno, code } = Object(error);
    // Bun's error for these has neither a code nor a message.
    if (!messageOf(error)) throw new SetupError(`${connection} offers no TLS, or its certificate names another host`);
    const saw = `${connection}: ${messageOf(error)}`;
    // A table that is named after the date is not there yet. Any other is misspelt.
    const isDated = query !== question.query && saw.includes(time.hour.slice(0, 4));
    if (String(errno) === dialect.missingTable && isDated) return { ...known, ready: false, saw };
    const fromServer = /_(SERVER|SYNTAX)_ERROR$/.test(code);
    const isSetUp = fromServer ? !dialect.transient.test(errno) : /TLS_NOT|AUTH/.test(code) || isCertificateError(code);
    throw isSetUp ? new SetupError(saw) : new OutageError(saw);
  }
}

async function firstRow(
  dialect: Dialect,
  resource: SqlResource,
  query: string,
  seconds: number,
): Promise<unknown[] | undefined> {
  const { host: hostname, password = "" } = resource;
  const pool = new Bun.SQL({
    ...dialect.options(resource),
    hostname,
    password,
    max: 1,
    connectionTimeout: CONNECT_SECONDS,
  });
  const milliseconds = Math.ceil(seconds * 1000);
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      pool.reserve().then((session) => dialect.firstRow(session, query, milliseconds)),
      new Promise<never>((_, reject) => {
        timer = setTimeout(() => reject(new Error(`no answer in ${Math.round(seconds)} s`)), milliseconds);
      }),
    ]);
  } finally {
    clearTimeout(timer);
    // Bun takes 0 for no timeout, and would wait for the reserved connection.
    await pool.close({ timeout: 0.001 });
  }
}
