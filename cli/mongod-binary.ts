import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fantail");

/**
 * The `mongod` on PATH; otherwise conda-forge's where there is micromamba, or else MongoDB's own, fetched once.
 * FANTAIL_MONGODB names a version, such as 5.0.3, to fetch whatever is on PATH.
 */
export async function mongodBinary(): Promise<string> {
  const version = process.env.FANTAIL_MONGODB || undefined;
  const own = !version && onPath("mongod");
  if (own) return own;
  const micromamba = onPath("micromamba");
  if (micromamba) return fromCondaForge(micromamba, version ?? "8");
  const { MongoBinary } = await import("mongodb-memory-server-core");
  return MongoBinary.getPath({ downloadDir: CACHE, ...(version && { version }) });
}

async function fromCondaForge(micromamba: string, version: string): Promise<string> {
  const prefix = join(CACHE, `mongodb-${version}`);
  const binary = join(prefix, "bin", "mongod");
  // Written last, so that an install that was cut short is done again.
  const finished = join(prefix, "finished");
  if (existsSync(finished)) return binary;
  console.error(`Installing MongoDB ${version} from conda-forge into ${prefix}, once`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  await promisify(execFile)(micromamba, [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    ...channel,
    `mongodb=${version}`,
  ]);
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
