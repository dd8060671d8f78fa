import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fantail");

/** The `mongod` on PATH; otherwise conda-forge's where there is micromamba, or else MongoDB's own, fetched once. */
export async function mongodBinary(): Promise<string> {
  const own = onPath("mongod");
  if (own) return own;
  const micromamba = onPath("micromamba");
  if (micromamba) return fromCondaForge(micromamba);
  const { MongoBinary } = await import("mongodb-memory-server-core");
  return MongoBinary.getPath({ downloadDir: CACHE });
}

async function fromCondaForge(micromamba: string): Promise<string> {
  const prefix = join(CACHE, "mongodb-8");
  const binary = join(prefix, "bin", "mongod");
  // Written last, so that an install that was cut short is done again.
  const finished = join(prefix, "finished");
  if (existsSync(finished)) return binary;
  console.error(`Installing MongoDB 8 from conda-forge into ${prefix}, once`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  await promisify(execFile)(micromamba, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, "mongodb=8"]);
  await writeFile(finished, "");
  return binary;
}

function onPath(program: string): string | undefined {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, file))
    .find((path) => existsSync(path));
}
