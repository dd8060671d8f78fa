// The sensors' flows when their data is there, on little of it and on ten times as much.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { addDays } from "../../scripts/lib/platform/calendar.ts";
import { FINDERS } from "../../test/support/programs.ts";
import { startS3 } from "../../test/support/s3.ts";
import { startMysql } from "../../test/support/sql.ts";
import type { Engine } from "../engines.ts";
import { growthRows, Timer } from "../growth.ts";
import { inScratchFolder } from "../row.ts";
import type { Stage } from "../stage.ts";
import type { NotedRow } from "../table.ts";

/** For each unit of size. */
const [FILES, JOBS_IN_REPLY, DOCUMENTS, DATES] = [1000, 10_000, 10_000, 2];
const [OBJECTS, SQL_ROWS] = [500, 100_000];
const READY = '"status":"ready"';
const [FIRST_DAY, UPSTREAM] = ["2024-06-01", "f/fantail/wait_for_file"];

interface Servers {
  base_url: string;
  mysql: Awaited<ReturnType<typeof startMysql>>;
  s3: Awaited<ReturnType<typeof startS3>>;
}

export async function sensorFlows(): Promise<NotedRow[]> {
  const [mysqlProgram, s3Program] = [await FINDERS["MariaDB or MySQL"](), await FINDERS.SeaweedFS()];
  if (!mysqlProgram || !s3Program) {
    return [{ work: "The sensors' flows", beside: "", skipped: "Put MariaDB and SeaweedFS, or micromamba, on PATH." }];
  }
  const service = createServer(({ url = "" }, response) => {
    response.end(JSON.stringify({ jobs: Array(Number(url.slice(1))).fill({ state: "done" }) }));
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const base_url = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
  const servers = { base_url, mysql: await startMysql(mysqlProgram), s3: await startS3(s3Program) };
  try {
    return await growthRows((...given) => inScratchFolder((root) => timeAll(...given, root, servers)), 10);
  } finally {
    service.close();
    await Promise.all([servers.mysql.stop(), servers.s3.stop()]);
  }
}

async function timeAll(engine: Engine, stage: Stage, size: number, root: string, servers: Servers): Promise<Timer> {
  const { base_url, mysql, s3 } = servers;
  const [objects, rows] = [size * OBJECTS, size * SQL_ROWS];
  const [files, jobs, documents, dates] = [size * FILES, size * JOBS_IN_REPLY, size * DOCUMENTS, size * DATES];
  const folder = crypto.randomUUID();
  mkdirSync(join(root, folder));
  for (let at = 0; at < files; at++) writeFileSync(join(root, folder, `${at}.csv`), "id\n1\n");
  const database = await stage.load([]);
  await stage.fill(database, documents, { letters: "SA", day: FIRST_DAY, status: "approved" });
  const bucket = await s3.bucket(Object.fromEntries(Array.from({ length: objects }, (_, at) => [`in/${at}.csv`, "1"])));
  const table = `sales_${folder.slice(0, 8)}`;
  await mysql.sql(`CREATE TABLE ${table} AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 1000)
    SELECT a.id FROM n a, n b WHERE b.id <= ${rows / 1000}`);
  const timer = new Timer(engine, {
    "f/fantail/file_root": { path: root },
    "f/fantail/http_endpoint": { base_url },
    "f/fantail/mongodb": { uri: `${stage.uri}/${database.name}` },
    "f/fantail/mysql": mysql.resource,
    "f/fantail/s3": bucket.resource,
  });
  const time = (label: string, items: number, expected: string, args: object): Promise<void> =>
    timer.time(label, items, expected, () => args);

  const everyFile = { path: `${folder}/*.csv`, stable_for: 0 };
  await time("wait_for_file", files, `"count":${files}`, everyFile);
  await time("on_new_files at its first poll", files, '"started":[]', { ...everyFile, flow: UPSTREAM });
  const lastJob = { path: String(jobs), json_path: `jobs.${jobs - 1}.state`, equals: "done" };
  await time("wait_for_http", jobs, READY, { connection: "$res:f/fantail/http_endpoint", ...lastJob });
  const count = { collection: "Data", filter: { "data.random_number": "0123" }, min_count: documents };
  await time("wait_for_mongodb", documents, READY, { connection: "$res:f/fantail/mongodb", ...count });
  const everyObject = { connection: "$res:f/fantail/s3", path: "in/*.csv", stable_for: 0 };
  await time("wait_for_s3", objects, `"count":${objects}`, everyObject);
  const query = `SELECT count(*) FROM ${table}`;
  await time("wait_for_sql", rows, String(rows), { connection: "$res:f/fantail/mysql", query });
  const range = { flow: UPSTREAM, from: FIRST_DAY, to: addDays(FIRST_DAY, dates - 1) };
  await time("backfill", dates, '"succeeded"', { ...range, args: { path: `${folder}/0.csv`, stable_for: 0 } });
  await time("wait_for_flow", dates, READY, { flow: UPSTREAM, date: FIRST_DAY, timeout: 0 });
  return timer;
}
