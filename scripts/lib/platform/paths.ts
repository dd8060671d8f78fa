// The folder that file sensors and downloads are confined to, and paths under it.
import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { InputError, OutageError, SetupError } from "./errors.ts";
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

const SHARE_FAULTS = ["EIO", "ESTALE", "ETIMEDOUT", "EHOSTDOWN", "ENOTCONN", "EAGAIN", "EBUSY"];
const MOST_TRIED = 100;

/** Says what an error of the file system means, and what to do about it. */
export function explained(error: unknown): unknown {
  const [code = "", path] = [errorCode(error), (error as NodeJS.ErrnoException).path];
  if (SHARE_FAULTS.includes(code)) return new OutageError(`the file system did not answer (${code})`);
  if (code === "EROFS") return new SetupError(`${path} is on a read-only mount. Mount it for writing on every worker`);
  return code === "EACCES" || code === "EPERM" ? notAllowed(String(path)) : error;
}

export function notAllowed(path: string): SetupError {
  return new SetupError(
    `The worker has no permission for ${path}. Under Windmill's unshare isolation even root has none for other ` +
      "users' files: give them to the worker's user or group (chown), open them to all (chmod -R o+rX), or turn " +
      "the isolation off (FAVOR_UNSHARE_PID=false)",
  );
}

/** The root's real path. A missing root is a set-up fault, since no file would ever appear in it. */
export function openRoot({ path }: FileRoot): string {
  // Windmill sets this home under nsjail, which mounts no user's folder and gives each job a /tmp of its own.
  if (process.env.HOME === "/tmp/bun" && (!existsSync(path) || isUnder("/tmp", path))) {
    throw new SetupError(
      `This job runs under nsjail, so it cannot reach the worker's ${path}, and what it writes there vanishes. ` +
        "Run file flows on workers without nsjail, or use wait_for_s3",
    );
  }
  try {
    // A name that ends in a dot can be looked up only in a folder that may be entered.
    accessSync(`${path}${sep}.`, constants.R_OK);
    return realpathSync(path);
  } catch (error) {
    const problem = { ENOENT: "does not exist", ENOTDIR: "is not a folder" }[errorCode(error) ?? ""];
    if (!problem) throw explained(error);
    throw new SetupError(
      `The file_root folder ${path} ${problem}. Create or mount it on every worker, or change the resource's path`,
    );
  }
}

export async function checkFileRoot(value: unknown): Promise<string> {
  const root = openRoot(readInput(z.object({ file_root: fileRoot }), { file_root: value }).file_root);
  const closed = firstUnreadable(root);
  if (closed) throw notAllowed(closed);
  if (isAllowed(root, constants.W_OK)) return `The folder ${root} can be read and written.`;
  return `The folder ${root} can be read. Downloads would also need to write to it.`;
}

/** Tries the entries nearest to the root. Hidden ones and lost+found are nobody's data. */
function firstUnreadable(root: string): string | undefined {
  const places = [root];
  for (const place of places) {
    const stats = ifPresent(() => statSync(place));
    if (stats && !isAllowed(place, constants.R_OK | (stats.isDirectory() ? constants.X_OK : 0))) return place;
    const names = stats?.isDirectory() && isUnder(root, place) ? readdirSync(place) : [];
    const visible = names.filter((name) => !/^\.|^lost\+found$/.test(name));
    places.push(...visible.slice(0, MOST_TRIED - places.length).map((name) => join(place, name)));
  }
  return undefined;
}

function isAllowed(place: string, mode: number): boolean {
  try {
    accessSync(place, mode);
    return true;
  } catch {
    return false;
  }
}

export function namesFolder(path: string): boolean {
  return /[/\\]$/.test(path);
}

/** A path's names below the root. Either kind of slash parts them, and an absolute path must begin with the root. */
export function namesBelow(root: FileRoot, path: string): string[] {
  if (path.includes("\0")) throw new InputError("path", "must not hold a NUL character");
  const scheme = /^([a-z][a-z\d+]+):\/\//i.exec(path)?.[0];
  if (scheme) {
    const hint = /^s3/i.test(scheme) ? "Use wait_for_s3" : /^http/i.test(scheme) ? "Use wait_for_http" : "Mount it";
    throw new InputError("path", `${scheme} begins an address, not a path under the file_root folder. ${hint}`);
  }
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
  try {
    return { place: placeOf(openRoot(root), names), path: names.join("/") };
  } catch (error) {
    throw explained(error);
  }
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
