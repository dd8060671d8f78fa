// A real SQL server of one test's own, with the resource that logs in to it.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { chown, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { TestContext } from "vitest";
import { bunPath } from "../../bin/bun.js";
import { freePort, startServer } from "../../cli/server.ts";
import { programFor } from "./programs.ts";

export const SQL_PASSWORD = "sql p@ss/w0rd:#%";

const NOBODY = 65534;
const execute = promisify(execFile);

export async function scratchPostgres(context: TestContext) {
  const binary = realpathSync(await programFor(context, "PostgreSQL"));
  const [port, uid] = [await freePort(), process.getuid?.() === 0 ? NOBODY : undefined];
  let data: string;
  async function prepare(scratch: string) {
    data = join(scratch, "data");
    await writeFile(join(scratch, "password"), SQL_PASSWORD);
    const flags = ["-D", "data", "-U", "etl", "-A", "scram-sha-256", "--pwfile=password", "-N", "-E", "UTF8"];
    await execute(join(dirname(binary), "initdb"), [...flags, "--no-locale"], { cwd: scratch, uid, gid: uid });
    return ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  }
  const server = await startServer({ binary, uid, prepare, ready: "ready to accept", killSignal: "SIGQUIT" });
  context.onTestFinished(server.stop);
  const resource = { host: "127.0.0.1", port, user: "etl", password: SQL_PASSWORD, dbname: "postgres" };
  async function serveTls({ key, certificate }: { key: string; certificate: string }) {
    const files = { "server.key": key, "server.crt": certificate, "postgresql.auto.conf": "ssl = on\n" };
    for (const [name, text] of Object.entries(files)) {
      await writeFile(join(data, name), text, { mode: 0o600 });
      if (uid) await chown(join(data, name), uid, uid);
    }
    await server.restart();
  }
  return { ...server, resource, serveTls, sql: (text: string) => runSql("postgres", port, "postgres", text) };
}

export async function scratchMysql(context: TestContext) {
  const server = await startMysql(await programFor(context, "MariaDB or MySQL"));
  context.onTestFinished(server.stop);
  return server;
}

export async function startMysql(program: string) {
  const binary = realpathSync(program);
  const port = await freePort();
  async function prepare(scratch: string) {
    const common = ["--no-defaults", `--datadir=${scratch}/data`, ...(process.getuid?.() === 0 ? ["--user=root"] : [])];
    if (binary.endsWith("mariadbd")) await execute(join(dirname(binary), "../bin/mariadb-install-db"), common);
    else await execute(binary, [...common, "--initialize-insecure"]);
    const setUp = [
      "CREATE DATABASE IF NOT EXISTS shop;",
      `CREATE USER IF NOT EXISTS etl@'127.0.0.1' IDENTIFIED BY '${SQL_PASSWORD}';`,
      "GRANT ALL ON *.* TO etl@'127.0.0.1';",
    ];
    await writeFile(join(scratch, "init.sql"), setUp.join("\n"));
    const own = [`--socket=${scratch}/socket`, `--pid-file=${scratch}/pid`, `--init-file=${scratch}/init.sql`];
    return [...common, ...own, "--bind-address=127.0.0.1", `--port=${port}`, "--skip-name-resolve", "--loose-mysqlx=0"];
  }
  const server = await startServer({ binary, prepare, ready: "ready for connections" });
  const resource = { host: "127.0.0.1", port, user: "etl", password: SQL_PASSWORD, database: "shop" };
  return { ...server, resource, sql: (text: string) => runSql("mysql", port, "shop", text) };
}

/** Bun has a client for both, so the tests need no other. */
async function runSql(adapter: string, port: number, database: string, text: string) {
  const options = { adapter, hostname: "127.0.0.1", port, database, username: "etl", password: SQL_PASSWORD, max: 1 };
  const code = `const sql = new Bun.SQL(${JSON.stringify(options)});
    console.log(JSON.stringify(await sql.unsafe(${JSON.stringify(text)}).simple())); await sql.close();`;
  return JSON.parse((await execute(bunPath(), ["-e", code])).stdout);
}
