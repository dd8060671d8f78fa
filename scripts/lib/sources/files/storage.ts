// What a folder and a bucket have in common.
import { InputError } from "../../platform/errors.ts";
import type { Selection } from "./selection.ts";

export interface Entry {
  path: string;
  size: number;
  /** Milliseconds since 1970. */
  modified: number;
  /** Differs once the content has changed, and is the same on every worker. */
  version: string;
  /** Differs after any write, even one that puts the modification time back. */
  touched?: number;
}

export interface Listing {
  files: Entry[];
  /** Folders that the worker may not read. */
  forbidden: string[];
  /** Files and folders whose names are not UTF-8, so that no step could be told of them. */
  misnamed: string[];
}

export interface Storage {
  /** What a producer may put before a path, to name it in full. */
  root: string;
  /** A look costs next to nothing, so a file can be followed as it grows. */
  isLocal: boolean;
  namesOf(path: string): string[];
  list(selection: Selection): Listing | Promise<Listing>;
}

const MOST_FILES = 100_000;

export function addFile(files: Map<string, Entry>, file: Entry): void {
  files.set(file.path, file);
  if (files.size > MOST_FILES) throw new InputError("path", `stands for more than ${MOST_FILES} files; narrow it`);
}

export function inOrder(files: Map<string, Entry>): Entry[] {
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
