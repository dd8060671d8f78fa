import { lstatSync, mkdirSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

/** A temporary folder that all of this user's commands share, and nobody else can write to. */
export function privateFolder(name: string): string {
  const folder = join(tmpdir(), `fantail-${name}-${userInfo().uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (process.getuid && lstatSync(folder).uid !== process.getuid())
    throw new Error(`${folder} belongs to another user`);
  return folder;
}
