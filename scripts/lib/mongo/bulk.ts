import { setImmediate } from "node:timers/promises";
import {
  type AbstractCursor,
  type Collection,
  type Document,
  MongoBulkWriteError,
  type OptionalUnlessRequiredId,
  type UpdateManyModel,
} from "mongodb";
import { garbageCollector } from "../platform/garbage.ts";

const DUPLICATE_KEY = 11000;
/** In `unchangedSinceRead` and `ofEach`, MongoDB looks for each record among all of its group. */
const LARGEST_GROUP = 125;
/** Keeps an update well under MongoDB's 16 MB. */
const MOST_GROUP_CHARACTERS = 1_000_000;
const DECODED_AT_ONCE = 50;

/** Inserts the documents whose ids are new, and gives back the others. */
export async function insertNew<Schema extends Document, Given extends OptionalUnlessRequiredId<Schema>>(
  collection: Collection<Schema>,
  documents: Given[],
): Promise<Given[]> {
  if (documents.length === 0) return [];
  try {
    await collection.insertMany(documents, { ordered: false });
    return [];
  } catch (error) {
    const refusals = refusalsIn(error);
    if (refusals.some((refusal) => refusal.code !== DUPLICATE_KEY)) throw error;
    return refusals.flatMap((refusal) => documents[refusal.index] ?? []);
  }
}

/** Groups of members that have the same key, each small enough for one update. */
export function groupAlike<Member>(
  members: Member[],
  keyOf: (member: Member) => string,
  charactersOf: (member: Member) => number = () => 0,
): Member[][] {
  const groups: Member[][] = [];
  const open = new Map<string, { group: Member[]; characters: number }>();
  for (const member of members) {
    const [key, characters] = [keyOf(member), charactersOf(member)];
    const last = open.get(key);
    if (last && last.group.length < LARGEST_GROUP && last.characters + characters <= MOST_GROUP_CHARACTERS) {
      last.group.push(member);
      last.characters += characters;
    } else {
      const group = [member];
      groups.push(group);
      open.set(key, { group, characters });
    }
  }
  return groups;
}

/**
 * Makes one update for each group. A record that MongoDB refuses ends its group's update, so the members of that group
 * are then tried alone; `updateOf` must be safe to repeat. `matched` is given only if nothing was refused.
 */
export async function updateGroups<Schema extends Document, Member>(
  collection: Collection<Schema>,
  groups: Member[][],
  updateOf: (group: Member[]) => UpdateManyModel<Schema>,
): Promise<{ matched?: number; refused: Member[] }> {
  if (groups.length === 0) return { matched: 0, refused: [] };
  try {
    const updates = groups.map((group) => ({ updateMany: { ...updateOf(group), hint: "_id_" } }));
    return { matched: (await collection.bulkWrite(updates, { ordered: false })).matchedCount, refused: [] };
  } catch (error) {
    const suspects = refusalsIn(error).flatMap(({ index }) => groups[index] ?? []);
    if (groups.every(({ length }) => length === 1)) return { refused: suspects };
    const alone = suspects.map((member) => [member]);
    return { refused: (await updateGroups(collection, alone, updateOf)).refused };
  }
}

/** The single writes that MongoDB refused in an unordered bulk write. Any other error is thrown on. */
function refusalsIn(error: unknown): { index: number; code: number }[] {
  const refusals = error instanceof MongoBulkWriteError ? [error.writeErrors].flat() : [];
  if (refusals.length === 0) throw error;
  return refusals.map(({ index, code }) => ({ index, code }));
}

/** A cursor's documents, in chunks of `size` at most, read one ahead. It is closed however the loop ends. */
export async function* inChunks<Item>(cursor: AbstractCursor<Item>, size: number): AsyncGenerator<Item[]> {
  // The driver applies it only to documents that are read one by one.
  if (Reflect.get(cursor, "transform")) throw new TypeError("inChunks cannot apply a cursor's map: map its chunks.");
  const collectGarbage = garbageCollector();
  let ahead = readChunk(cursor, size);
  try {
    for (let chunk = await ahead; chunk.length > 0; chunk = await ahead) {
      ahead = readChunk(cursor, size);
      // Its error is met after this chunk. The pause lets its request go out before the caller gets busy.
      ahead.catch(() => {});
      await setImmediate();
      collectGarbage(chunk.length);
      yield chunk;
    }
  } finally {
    await ahead.catch(() => {});
    await cursor.close();
  }
}

/** Decodes a few at a time, so that the work fills the waits of the caller's own requests and does not hold them up. */
async function readChunk<Item>(cursor: AbstractCursor<Item>, size: number): Promise<Item[]> {
  const chunk: Item[] = [];
  await cursor.hasNext();
  while (chunk.length < size && cursor.bufferedCount() > 0) {
    chunk.push(...cursor.readBufferedDocuments(Math.min(DECODED_AT_ONCE, size - chunk.length)));
    await setImmediate();
  }
  return chunk;
}
