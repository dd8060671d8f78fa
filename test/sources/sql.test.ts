import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PATIENTLY, scratchRoot } from "../sensors/support.ts";
import { SQL_PASSWORD, scratchMysql, scratchPostgres } from "../support/sql.ts";
import { wrongAnswers } from "./checks.ts";
import { endOf, relayTo, sensorOn } from "./support.ts";

const EITHER = [
  ["SELECT count(*) FROM sales WHERE day = '{yyyy-mm-dd}';", /^ready: .* gave "?2"?$/],
  ["SELECT count(*) FROM sales WHERE day = '2000-01-01'", /^not yet/],
  ["SELECT sum(amount) FROM sales WHERE amount = 0", /^not yet: .* gave "0(\.00)?"/],
  ["SELECT sum(amount) FROM sales", /^ready: .* gave "0.50"/],
  ["SELECT amount FROM sales ORDER BY amount DESC", /^ready/],
  ["SELECT amount, 1 FROM sales ORDER BY amount", /^not yet/],
  ["-- the latest\n/* day */ WITH days AS (SELECT day FROM sales) SELECT max(day) FROM days", /^ready: .*2024-06-17/],
  ["SELECT 1 FROM sales WHERE amount > 9", /^not yet: .* no row/],
  ...["NULL", "''", "'0'", "1 = 0", "b'0'", "0e0"].map((cell) => [`SELECT ${cell}`, /^not yet/]),
  ...["'台北 ? $1'", "1 = 1", "b'1'", "-1", "9007199254740993"].map((cell) => [`SELECT ${cell}`, /^ready/]),
  ["SELECT 1 FROM sales_{yyyymmdd}", /^not yet: .*sales_20240617/],
  ["SELECT 1 FROM sails WHERE day = '{yyyy-mm-dd}'", /^SetupError: .*sails/],
  ["SELECT nothing FROM sales", /^SetupError/],
  ["SELECT FROM WHERE", /^SetupError: .*syntax/],
  ...[
    "DELETE FROM sales",
    "DROP TABLE sales",
    "SELECT 1; COMMIT; DELETE FROM sales",
    "SELECT wipe()",
    "WITH gone AS (DELETE FROM sales RETURNING 1) SELECT * FROM gone",
    "SELECT 1 INTO OUTFILE 'copy'",
    "/*! CREATE TABLE copy */ SELECT nothing",
  ].map((query) => [query, /^(Setup|Input)Error/]),
];

const SALES = `CREATE TABLE sales (day date, amount decimal(9, 2));
  INSERT INTO sales VALUES ('2024-06-17', 0), ('2024-06-17', 0.5);`;

const SERVERS = {
  PostgreSQL: {
    start: scratchPostgres,
    wipe: "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM sales; SELECT 1'",
    slow: "SELECT 1 FROM pg_sleep(30)",
    elsewhere: { dbname: "other" },
    mode: "reschedule",
  },
  MySQL: {
    start: scratchMysql,
    wipe: "CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM sales; RETURN 1; END",
    slow: "SELECT 1 FROM sales WHERE sleep(30) = 0",
    elsewhere: { database: "other" },
    mode: "deferred",
  },
};

for (const [name, { start, wipe, slow, elsewhere, mode }] of Object.entries(SERVERS)) {
  test(`${name}: the first cell decides, nothing is written, and a wait outlasts an outage`, async (context) => {
    const server = await start(context);
    const connection = server.resource;
    await server.sql(`${SALES} ${wipe}`);
    const wrong = await wrongAnswers("sql", "checkSql", [
      ...EITHER.map(([query, answer]) => [{ connection, query }, answer]),
      [{ connection: { ...connection, sslmode: "prefer" }, query: "SELECT 1" }, /^ready/],
      [{ connection: { ...connection, password: "wrong" }, query: "SELECT 1" }, /^SetupError/],
      [{ connection: { ...connection, ...elsewhere }, query: "SELECT 1" }, /^SetupError: .*other/],
      [{ connection: { host: "127.0.0.1" }, query: "SELECT 1" }, /^SetupError: .*dbname or database: is required/],
    ]);
    expect(wrong).toEqual([]);
    expect(await wrongAnswers("sql", "checkSql", [[{ connection, query: slow }, /^OutageError/]], 0.3)).toEqual([]);
    expect(await server.sql("SELECT day FROM sales")).toHaveLength(2);

    const sensor = sensorOn("wait_for_sql", connection, SQL_PASSWORD);
    const query = "SELECT count(*) FROM sales WHERE day = '{yyyy-mm-dd}'";
    const relay = await relayTo(connection.port);
    const relayed = sensorOn("wait_for_sql", { ...connection, port: relay.port }, SQL_PASSWORD);
    const waiting = relayed.start({ query, mode, offset: "1d", timeout: 120, poke_interval: 0.3 });
    await vi.waitUntil(() => relay.closed > 0, PATIENTLY);
    await server.kill();
    await vi.waitUntil(() => relay.refused > 0, PATIENTLY);
    expect((await sensor.run({ query, soft_fail: true })).result).toMatchObject({ status: "skipped" });
    await server.restart();
    await server.sql("INSERT INTO sales VALUES ('2024-06-18', 1)");
    const { result } = await waiting;
    expect([result.status, result.date, Number(result.value.first_cell)]).toEqual(["ready", "2024-06-18", 1]);
    expect(endOf(await sensor.run({ query: "SELEC 1", soft_fail: true, timeout: 600 }))).toMatch(/^(Setup|Input)Error/);
  });
}

test("PostgreSQL: TLS is required, and the certificate verified, as the resource says", async (context) => {
  const { root } = scratchRoot();
  const [own, other] = ["own", "other"].map((name) => {
    const [key, certificate] = [join(root, `${name}.key`), join(root, `${name}.pem`)];
    const subject = ["-subj", `/CN=${name}`, "-addext", "subjectAltName=DNS:localhost"];
    const flags = [
      "-newkey",
      "ec",
      "-pkeyopt",
      "ec_paramgen_curve:P-256",
      "-nodes",
      "-keyout",
      key,
      "-out",
      certificate,
    ];
    execFileSync("openssl", ["req", "-x509", ...subject, ...flags], { stdio: "ignore" });
    return { key: readFileSync(key, "utf8"), certificate: readFileSync(certificate, "utf8") };
  });
  const server = await scratchPostgres(context);
  const query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  const ask = (settings) => ({ connection: { ...server.resource, ...settings }, query });
  expect(await wrongAnswers("sql", "checkSql", [[ask({ sslmode: "require" }), /^SetupError/]])).toEqual([]);

  await server.serveTls(own);
  const trusting = ({ certificate }, sslmode, host = "localhost") =>
    ask({ sslmode, host, root_certificate_pem: certificate });
  const wrong = await wrongAnswers("sql", "checkSql", [
    [ask({ sslmode: "disable" }), /^not yet/],
    [ask({ sslmode: "require" }), /^ready/],
    [trusting(own, "verify-full"), /^ready/],
    [trusting(own, "verify-ca"), /^ready/],
    [trusting(own, "verify-full", "127.0.0.1"), /^SetupError/],
    [trusting(other, "verify-ca"), /^SetupError/],
    [trusting(other, "require"), /^SetupError/],
    [ask({ sslmode: "verify-full", accept_invalid_certs: false }), /^SetupError/],
  ]);
  expect(wrong).toEqual([]);
});
