// A real MongoDB server on loopback, for the demo, the tests and the benchmark.
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { freePort, type Server, startServer } from "./server.ts";
import { CACHE, fromCondaForge, onPath } from "./server-binary.ts";

export interface MongodOptions {
  port?: number;
  /** A folder that outlives the server. By default a temporary one, removed by `stop`. */
  dbPath?: string;
  /** The name of a replica set to be a member of. Starting the set is the caller's job. */
  replicaSet?: string;
  /** Require users to log in. The first user can be created from loopback without. */
  auth?: boolean;
  /** Further flags, such as a role in a sharded cluster. */
  flags?: string[];
}

export interface Mongod extends Server {
  uri: string;
  port: number;
}

export async function startMongod(options: MongodOptions = {}): Promise<Mongod> {
  const binary = await mongodBinary();
  const port = options.port ?? (await freePort());
  const server = await startServer({
    binary,
    prepare: (scratch) => flagsFor(options, port, scratch),
    ready: "Waiting for connections",
    keepsData: Boolean(options.dbPath),
  });
  return { ...server, uri: `mongodb://127.0.0.1:${port}`, port };
}

/**
 * The `mongod` on PATH; otherwise conda-forge's where there is micromamba, or else MongoDB's own, fetched once.
 * FANTAIL_MONGODB names a version, such as 5.0.3, to fetch whatever is on PATH.
 */
export async function mongodBinary(): Promise<string> {
  const version = process.env.FANTAIL_MONGODB || undefined;
  const found = (!version && onPath("mongod")) || (await fromCondaForge("mongod", `mongodb=${version ?? 8}`));
  if (found) return found;
  const { MongoBinary } = await import("mongodb-memory-server-core");
  return MongoBinary.getPath({ downloadDir: CACHE, ...(version && { version }) });
}

async function flagsFor(options: MongodOptions, port: number, scratch: string): Promise<string[]> {
  const { dbPath = join(scratch, "data"), replicaSet, auth } = options;
  await mkdir(dbPath, { recursive: true });
  const flags = ["--bind_ip=127.0.0.1", `--port=${port}`, `--dbpath=${resolve(dbPath)}`];
  if (process.platform !== "win32") flags.push("--nounixsocket");
  if (replicaSet) flags.push(`--replSet=${replicaSet}`);
  if (auth) flags.push("--auth");
  if (auth && replicaSet) {
    await writeFile(join(scratch, "key"), Buffer.from(`key of ${replicaSet}`).toString("base64"), { mode: 0o600 });
    flags.push(`--keyFile=${join(scratch, "key")}`);
  }
  return [...flags, ...(options.flags ?? [])];
}
