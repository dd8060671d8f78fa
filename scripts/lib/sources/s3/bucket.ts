// A bucket as a storage.
import pMap from "p-map";
import { readConnection } from "../../platform/connection.ts";
import { InputError, OutageError } from "../../platform/errors.ts";
import type { Selection } from "../files/selection.ts";
import { addFile, type Entry, inOrder, type Storage } from "../files/storage.ts";
import { listPage, type PageQuery } from "./client.ts";
import { type S3Connection, s3Fields } from "./connection.ts";

/** Sorts after every name in a folder. */
const LAST_CHARACTER = "\u{10FFFF}";
const LONGEST_LISTING = 600;

export async function openBucket(resource: string, seconds: number = LONGEST_LISTING): Promise<Storage> {
  return inBucket(await readConnection(resource, s3Fields), seconds);
}

/** All listings together get `seconds`. */
export function inBucket(connection: S3Connection, seconds: number): Storage {
  const signal = AbortSignal.timeout(Math.ceil(Math.min(seconds, 2e6) * 1000));
  return {
    root: `s3://${connection.bucket}`,
    isLocal: false,
    namesOf: (path) =>
      keyOf(connection.bucket, path)
        .split("/")
        .filter((name) => name !== "" && name !== "."),
    async list(selection) {
      const files = new Map<string, Entry>();
      // macOS uploads a Korean or accented name in parts, which looks the same as the typed one.
      const prefixes = selection.starts.flatMap(({ prefix }) => [
        prefix,
        prefix.normalize("NFC"),
        prefix.normalize("NFD"),
      ]);
      const widest = [...new Set(prefixes)].filter(
        (one, _, all) => !all.some((other) => other !== one && one.startsWith(other)),
      );
      const listUnder = async (prefix: string): Promise<void> => {
        for await (const object of objectsUnder(connection, prefix, selection, signal)) {
          // Consoles make an empty object for a folder.
          if (!object.path.endsWith("/") && selection.wants(object.path)) addFile(files, object);
        }
      };
      await pMap(widest, listUnder, { concurrency: 8 });
      return { files: inOrder(files), forbidden: [], misnamed: [] };
    },
  };
}

function keyOf(bucket: string, path: string): string {
  const [address, scheme = "", named] = /^([a-z][a-z\d+]+):\/\/([^/]*)/i.exec(path) ?? [];
  if (!address) return path;
  if (/^s3a?$/i.test(scheme) && named === bucket) return path.slice(address.length);
  throw new InputError("path", `${address} is not the connection's bucket, ${bucket}; give a key in that one`);
}

async function* objectsUnder(
  connection: S3Connection,
  prefix: string,
  selection: Selection,
  signal: AbortSignal,
): AsyncIterable<Entry> {
  const asked = new Set<string>();
  for (let query: PageQuery = { prefix }; ; ) {
    const { objects, next } = await listPage(connection, query, signal);
    yield* objects;
    if (!next) return;
    // A page that ends in a folder of no interest, such as a large archive, is followed by what comes after it.
    const passed = foldersAround(objects.at(-1)?.path ?? "").find((folder) => !selection.enters(folder));
    const after = passed && `${passed}/${LAST_CHARACTER}`;
    query = after && !asked.has(after) ? { prefix, "start-after": after } : { prefix, "continuation-token": next };
    if (asked.has(next)) throw new OutageError("S3's listing goes round in a circle");
    asked.add(query["start-after"] ?? next);
  }
}

function foldersAround(key: string): string[] {
  return [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
}
