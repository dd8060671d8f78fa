// In a clone, the first command installs what is missing, so that it can be the only one.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

function manifestIn(folder) {
  const file = join(folder, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
}

/** `kinds` are lists in package.json, such as "dependencies". */
export function isInstalled(...kinds) {
  const wanted = kinds.flatMap((kind) => Object.entries(manifestIn(ROOT)[kind]));
  return wanted.every(([name, version]) => manifestIn(join(ROOT, "node_modules", name)).version === version);
}

export function installMissing(...kinds) {
  const isClone = existsSync(join(ROOT, "package-lock.json"));
  if (!isClone || isInstalled(...kinds)) return;
  // Standard output is kept for the command's result.
  const { status } = spawnSync("npm install --include=dev", { cwd: ROOT, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
}
