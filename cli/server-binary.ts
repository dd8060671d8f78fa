// Finds a server's program on this machine, or installs it once from conda-forge.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fantail");

export function onPath(program: string, otherFolders: string[] = []): string | undefined {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return [...(process.env.PATH ?? "").split(delimiter), ...otherFolders]
    .filter(Boolean)
    .map((folder) => join(folder, file))
    .find((path) => existsSync(path));
}

/** A program of a package such as `mongodb=8`, or nothing where there is no micromamba to install it. */
export async function fromCondaForge(program: string, spec: string): Promise<string | undefined> {
  const prefix = join(CACHE, spec.replace("=", "-"));
  const binary = join(prefix, "bin", program);
  // Written last, so that an install that was cut short is done again.
  const finished = join(prefix, "finished");
  if (existsSync(finished)) return binary;
  const micromamba = onPath("micromamba");
  if (!micromamba) return undefined;
  console.error(`Installing ${spec} from conda-forge into ${prefix}, once`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  await promisify(execFile)(micromamba, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, spec]);
  await writeFile(finished, "");
  return binary;
}
