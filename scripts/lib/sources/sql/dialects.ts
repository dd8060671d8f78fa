// How each database is reached, and made to give one row of one query that cannot write.
import * as z from "zod";
import { InputError } from "../../platform/errors.ts";
import { secret } from "../../platform/fields.ts";

/** Windmill's `postgresql` and `mysql` resources. Only the first has a `dbname`. */
export const sqlResource = z
  .object({
    host: z.string().trim(),
    port: z.number().int().min(1).max(65_535).optional(),
    user: z.string().optional(),
    password: secret("").optional(),
    dbname: z.string().optional(),
    sslmode: z.enum(["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]).optional(),
    root_certificate_pem: z.string().optional(),
    accept_invalid_certs: z.boolean().optional(),
    database: z.string().optional(),
    ssl: z.boolean().optional(),
  })
  .refine(({ dbname, database }) => dbname ?? database, { path: ["dbname or database"], error: "is required" });

export type SqlResource = z.output<typeof sqlResource>;

/** One connection of Bun's SQL client. As a tag, it sends a prepared statement, which cannot be two. */
export type Session = ((text: string[]) => { values(): Promise<unknown[][]> }) & {
  unsafe(statements: string): { simple(): Promise<unknown> };
};

export interface Dialect {
  options(resource: SqlResource): object;
  firstRow(session: Session, query: string, milliseconds: number): Promise<unknown[] | undefined>;
  /** The server's error codes that waiting may cure. */
  transient: RegExp;
  missingTable: string;
}

const ANY_CERTIFICATE = { rejectUnauthorized: false };
/** Past brackets and comments, but not one with a "!", whose text MySQL runs. */
const STARTS_AS_QUERY =
  /^(?:[\s(]|(?:--|#)[^\n]*\n|\/\*(?!M?!)(?:[^*]|\*(?!\/))*\*\/)*(?:select|with|values|table|show)\b/i;

export const postgresql: Dialect = {
  // TLS as in Windmill's own PostgreSQL scripts. Bun's "prefer" hangs on a server that has none, and its
  // "verify-ca" checks the host too.
  options({ port = 5432, user = "postgres", dbname, sslmode = "", root_certificate_pem: ca, accept_invalid_certs }) {
    const options = { adapter: "postgres", port, username: user, database: dbname };
    if (!/^(require|verify)/.test(sslmode)) return { ...options, url: "postgres://?sslmode=disable" };
    const verifies = sslmode === "require" ? Boolean(ca) : !(accept_invalid_certs ?? !ca);
    const tls = verifies ? { ca, rejectUnauthorized: true } : ANY_CERTIFICATE;
    return { ...options, url: `postgres://?sslmode=${verifies ? "verify-full" : "require"}`, tls };
  },
  async firstRow(session, query, milliseconds) {
    await session.unsafe(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${milliseconds}`).simple();
    // A cursor takes nothing but a query, and sends only the rows that are fetched.
    await rowsOf(session, `DECLARE poke NO SCROLL CURSOR FOR ${query}`);
    return (await rowsOf(session, "FETCH 1 FROM poke"))[0];
  },
  // The connection, a conflict, resources, a lock or a view not yet filled, a shutdown or a timeout, the system.
  transient: /^(08|40|53|55|57|58)/,
  missingTable: "42P01",
};

export const mysql: Dialect = {
  options: ({ port = 3306, user = "root", database, ssl }) => ({
    adapter: "mysql",
    port,
    username: user,
    database,
    tls: ssl ? ANY_CERTIFICATE : undefined,
  }),
  async firstRow(session, query, milliseconds) {
    // A read-only session still takes SET GLOBAL, KILL and a query that writes a file.
    if (!STARTS_AS_QUERY.test(query) || /\b(out|dump)file\b/i.test(query)) {
      throw new InputError("query", "must be one SELECT, which cannot write");
    }
    // MariaDB reads the first comment, and MySQL the second.
    const timeout = `/*M! , max_statement_time = ${milliseconds / 1000} */ /*!50708 , max_execution_time = ${milliseconds} */`;
    await session.unsafe(`SET SESSION sql_select_limit = 1 ${timeout}`).simple();
    await session.unsafe("SET SESSION TRANSACTION READ ONLY").simple();
    return (await rowsOf(session, query))[0]?.map(fromBytes);
  },
  // Too many connections, a shutdown, a broken connection, a lock, a killed query or a timeout.
  transient: /^(1040|1203|1226|1053|1047|115[2-9]|116[01]|1205|1213|1317|1412|1927|1969|3024)$/,
  missingTable: "1146",
};

function rowsOf(session: Session, text: string): Promise<unknown[][]> {
  return session(Object.assign([text], { raw: [text] })).values();
}

/** Bun gives a DECIMAL as the bytes of its digits, and a BIT as its bytes. */
function fromBytes(cell: unknown): unknown {
  if (!Buffer.isBuffer(cell)) return cell;
  const isBits = cell.length > 0 && cell.length <= 8 && cell.some((byte) => byte < 0x20);
  return isBits ? BigInt(`0x${cell.toString("hex")}`).toString() : cell.toString();
}
