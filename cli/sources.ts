// Where the package's scripts and flows are, and the paths that they are deployed under.
import { existsSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));
export const FOLDER = "f/fantail";

export interface Source {
  /** The path in Windmill, such as `f/fantail/invoices/check_invoice`. */
  path: string;
  file: string;
}

/** The files under a folder that end in `ending`, sorted, by their relative paths with forward slashes. */
export function filesUnder(folder: string, ending = ""): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ending))
    .map((file) => file.replaceAll(sep, "/"))
    .sort();
}

export function sourcesIn(folder: string, ending: string): Source[] {
  return filesUnder(join(PACKAGE_ROOT, folder), ending).map((file) => ({
    path: `${FOLDER}/${file.slice(0, -ending.length)}`,
    file: join(PACKAGE_ROOT, folder, file),
  }));
}

export function entryScripts(): Source[] {
  return sourcesIn("scripts", ".ts").filter(({ path }) => !path.startsWith(`${FOLDER}/lib/`));
}

export function flows(): Source[] {
  return sourcesIn("flows", ".flow.yaml");
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
