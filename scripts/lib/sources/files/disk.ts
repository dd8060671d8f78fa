// The file_root folder as a storage.
import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { OutageError, SetupError } from "../../platform/errors.ts";
import type { FileRoot } from "../../platform/file_root.resource.ts";
import { errorCode, explained, ifPresent, isUnder, namesBelow, openRoot, placeOf } from "../../platform/paths.ts";
import type { Selection } from "./selection.ts";
import { addFile, type Entry, inOrder, type Listing, type Storage } from "./storage.ts";

export interface Disk extends Storage {
  list(selection: Selection): Listing;
}

/** `wasThere`: the root has been seen, so if it is gone now, its share is away. */
export function onDisk(root: FileRoot, wasThere: boolean = false): Disk {
  return {
    root: root.path,
    isLocal: true,
    namesOf: (path) => namesBelow(root, path),
    list(selection) {
      try {
        const listing = walk(openRoot(root), selection);
        wasThere = true;
        return listing;
      } catch (error) {
        const isAway = wasThere && error instanceof SetupError && !existsSync(root.path);
        throw isAway ? new OutageError(`the file_root folder ${root.path} has gone away`) : explained(error);
      }
    },
  };
}

function walk(root: string, selection: Selection): Listing {
  const files = new Map<string, Entry>();
  const [forbidden, misnamed] = [new Set<string>(), new Set<string>()];

  function addIfFile(path: string): void {
    const stats = ifPresent(() => statSync(join(root, path)));
    if (!stats?.isFile()) return;
    const { size, mtimeMs: modified, ctimeMs: touched } = stats;
    addFile(files, { path, size, modified, version: `${size}@${modified}`, touched });
  }

  /** Links to folders are followed only as deep as the path spells out. Deeper ones could lead in circles. */
  function visit(folder: string, linkDepth: number): void {
    for (const entry of ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      const kind = kindOf(root, path, entry, linkDepth > 0);
      if (!kind || !(kind === "file" ? selection.wants(path) : selection.enters(path))) continue;
      // A byte that is not UTF-8 is read as this character, and the name then leads nowhere.
      if (entry.name.includes("\uFFFD") && !existsSync(join(root, path))) misnamed.add(path);
      else if (kind === "file") addIfFile(path);
      else visitIfAllowed(path, linkDepth - 1);
    }
  }

  function visitIfAllowed(folder: string, linkDepth: number): void {
    try {
      visit(folder, linkDepth);
    } catch (error) {
      if (errorCode(error) !== "EACCES") throw error;
      forbidden.add(folder);
    }
  }

  for (const { names, depth } of selection.starts) {
    const start = relative(root, placeOf(root, names)).replaceAll(sep, "/");
    if (selection.wants(start)) addIfFile(start);
    visit(start, depth - names.length);
  }
  return { files: inOrder(files), forbidden: [...forbidden], misnamed: [...misnamed] };
}

function kindOf(root: string, path: string, entry: Dirent, followsLinks: boolean): "file" | "folder" | undefined {
  if (!entry.isSymbolicLink()) return entry.isDirectory() ? "folder" : "file";
  try {
    if (!isUnder(root, join(root, path))) return undefined;
    return statSync(join(root, path)).isFile() ? "file" : followsLinks ? "folder" : undefined;
  } catch (error) {
    if (["EACCES", "ENOENT"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}
