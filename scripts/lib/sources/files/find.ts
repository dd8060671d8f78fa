// Lists the regular files that a path stands for: itself, those in it at any depth, or those that it matches.
import { lstatSync, readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { InputError } from "../../platform/errors.ts";
import { ifPresent, isUnder, placeOf } from "../../platform/paths.ts";
import { PART_ENDING } from "../../platform/publish.ts";
import { isPattern, matcher } from "./glob.ts";

export interface Found {
  path: string;
  size: number;
  /** Differs once the file has been written to or replaced. */
  version: string;
}

const MOST_FILES = 100_000;

/** The names before the first pattern. */
export function fixedNames(names: string[]): string[] {
  const first = names.findIndex(isPattern);
  return first < 0 ? names : names.slice(0, first);
}

export function findFiles(root: string, names: string[], foldersOnly: boolean = false): Found[] {
  const fixed = fixedNames(names);
  let places = [placeOf(root, fixed)];
  for (const name of names.slice(fixed.length)) {
    const matches = matcher(name);
    const next = places.flatMap((place) =>
      name === "**"
        ? visibleFolders(place)
        : namesIn(place)
            .filter(matches)
            .map((entry) => join(place, entry)),
    );
    places = [...new Set(next)].filter((place) => !isLink(place) || isUnder(root, place));
  }
  const found = new Map<string, Found>();
  for (const place of places) {
    if (!foldersOnly || ifPresent(() => statSync(place))?.isDirectory()) collect(root, place, found);
  }
  return [...found.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function collect(root: string, place: string, found: Map<string, Found>): void {
  const stats = ifPresent(() => statSync(place));
  if (stats?.isFile() && !place.endsWith(PART_ENDING)) {
    const version = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
    found.set(place, { path: relative(root, place).replaceAll(sep, "/"), size: stats.size, version });
    if (found.size > MOST_FILES) throw new InputError("path", `stands for more than ${MOST_FILES} files; narrow it`);
  }
  if (!stats?.isDirectory()) return;
  for (const entry of ifPresent(() => readdirSync(place, { withFileTypes: true })) ?? []) {
    const inner = join(place, entry.name);
    // A link to a folder could lead in circles.
    if (!entry.isSymbolicLink() || (isUnder(root, inner) && ifPresent(() => statSync(inner))?.isFile())) {
      collect(root, inner, found);
    }
  }
}

function visibleFolders(place: string): string[] {
  const entries = ifPresent(() => readdirSync(place, { withFileTypes: true })) ?? [];
  const inner = entries.filter((entry) => entry.isDirectory() && !entry.name.startsWith("."));
  return [place, ...inner.flatMap((entry) => visibleFolders(join(place, entry.name)))];
}

function namesIn(place: string): string[] {
  return ifPresent(() => readdirSync(place)) ?? [];
}

function isLink(place: string): boolean {
  return ifPresent(() => lstatSync(place))?.isSymbolicLink() ?? false;
}
