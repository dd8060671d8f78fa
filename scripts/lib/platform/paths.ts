// The folder that file sensors and downloads are confined to, and paths under it.
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { compactDay } from "./calendar.ts";
import { InputError, SetupError } from "./errors.ts";
import { type FileRoot, fileRoot } from "./file_root.resource.ts";
import { readInput } from "./input.ts";

const LONGEST_PATH = 1024;
const DEEPEST_PATH = 32;

export function pathField(help: string): z.ZodString {
  return z.string().trim().min(1, "is required").max(LONGEST_PATH).describe(help);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** The root's real path. A missing root is a set-up fault, since no file would ever appear in it. */
export function openRoot({ path }: FileRoot): string {
  const mend = "Create or mount it on every worker, or change the resource's path";
  try {
    accessSync(path, constants.R_OK);
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch (error) {
    const problem = errorCode(error) === "ENOENT" ? "does not exist" : `cannot be opened (${errorCode(error)})`;
    throw new SetupError(`The file_root folder ${path} ${problem}. ${mend}`);
  }
  throw new SetupError(`The file_root path ${path} is not a folder. ${mend}`);
}

export async function checkFileRoot(value: unknown): Promise<string> {
  const root = openRoot(readInput(z.object({ file_root: fileRoot }), { file_root: value }).file_root);
  try {
    accessSync(root, constants.W_OK);
    return `The folder ${root} can be read and written.`;
  } catch {
    return `The folder ${root} can be read. Downloads would also need to write to it.`;
  }
}

/** Other braces can be part of a name, but those meant for a day would be waited for in vain. */
export function withDay(text: string, day: string, field: string = "path"): string {
  const filled = text.replace(/\{yyyymmdd\}/gi, compactDay(day)).replace(/\{yyyy-mm-dd\}/gi, day);
  const unknown = /\{\{.*?\}\}|\{(date|day|ds|ds_nodash|[ymd]{2}[ymd_./-]*)\}/i.exec(filled)?.[0];
  if (unknown) throw new InputError(field, `${unknown} is not filled in; write {yyyymmdd} or {yyyy-mm-dd}`);
  return filled;
}

export function namesFolder(path: string): boolean {
  return /[/\\]$/.test(path);
}

/** A path's names below the root. Either kind of slash parts them, and an absolute path must begin with the root. */
export function namesBelow(root: FileRoot, path: string): string[] {
  if (path.includes("\0")) throw new InputError("path", "must not hold a NUL character");
  const below = relative(resolve(root.path), resolve(root.path, path.replaceAll("\\", "/")));
  if (leaves(below)) throw new InputError("path", `${path} is outside the file_root folder`);
  const names = below.split(sep).filter(Boolean);
  if (names.length > DEEPEST_PATH) throw new InputError("path", `must be at most ${DEEPEST_PATH} folders deep`);
  return names;
}

/** One file under the root, whether or not it is there yet: its `place` on disk, and its `path` as users know it. */
export function fileUnder(root: FileRoot, path: string): { place: string; path: string } {
  if (namesFolder(path)) throw new InputError("path", `${path} is a folder; name a file`);
  const names = namesBelow(root, path);
  return { place: placeOf(openRoot(root), names), path: names.join("/") };
}

/** Where the names lead, whether or not anything is there yet. A link on the way must stay under the root. */
export function placeOf(root: string, names: string[]): string {
  const place = names.reduce((folder, name) => join(folder, asSaved(folder, name)), root);
  let existing = place;
  while (realPath(existing) === undefined) existing = dirname(existing);
  if (!isUnder(root, existing)) {
    throw new InputError("path", `${names.join("/")} leads through a link to outside the file_root folder`);
  }
  return place;
}

/** macOS saves a Korean or accented name in parts, which looks the same as the typed one. */
function asSaved(folder: string, name: string): string {
  const spellings = [...new Set([name, name.normalize("NFC"), name.normalize("NFD")])];
  return (spellings.length > 1 && spellings.find((spelling) => existsSync(join(folder, spelling)))) || name;
}

export function isUnder(root: string, place: string): boolean {
  const real = realPath(place);
  return real !== undefined && !leaves(relative(root, real));
}

function leaves(relativePath: string): boolean {
  return relativePath.split(sep)[0] === ".." || isAbsolute(relativePath);
}

function realPath(place: string): string | undefined {
  return ifPresent(() => realpathSync(place));
}

/** Gives nothing where there is no such file. Files come and go while a sensor looks. */
export function ifPresent<Found>(look: () => Found): Found | undefined {
  try {
    return look();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(errorCode(error) ?? "")) return undefined;
    if (errorCode(error) === "ENAMETOOLONG") throw new InputError("path", "holds a name that is too long for a file");
    throw error;
  }
}
