import { createHash } from "node:crypto";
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

/** A short name for what belongs to a text, such as a path. Users' states are stored under it, so it must not change. */
export function fileNameFor(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
