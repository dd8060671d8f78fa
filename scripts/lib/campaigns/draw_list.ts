// A round's frozen tickets. MongoDB keeps them, and the published CSV is written from there, so a lost or edited file
// changes no draw.
import { hash } from "node:crypto";
import { type Collection, ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import type { Store } from "../records/store.ts";
import type { Round } from "./draw_rounds.ts";
import type { Campaign } from "./store.ts";

/** No byte order mark and plain line ends, so that any program reads the list as it is. */
export const LIST_HEADER = "ticket,person,record\n";
const PIECE_LENGTH = 1 << 18;

/** Some records of the list, a column in each array. Their tickets are numbered on from `first`. */
export interface Chunk {
  first: number;
  people: string[];
  ids: ObjectId[];
  entries: number[];
}

type List = Pick<Round, "_id" | "list">;
type StoredChunk = Chunk & { _id: string; round: string; list: string };

function chunksIn(store: Store): Collection<StoredChunk> {
  return store.own("tickets");
}

/** The ids begin with the round's, so that the id index finds its chunks, and in order. */
function ofRound({ _id }: List): { _id: { $gt: string; $lt: string }; round: string } {
  return { _id: { $gt: `${_id}/`, $lt: `${_id}/~` }, round: _id };
}

export async function saveChunk(store: Store, { _id: round, list }: List, chunk: Chunk): Promise<void> {
  const _id = `${round}/${list}/${String(chunk.first).padStart(12, "0")}`;
  await chunksIn(store).insertOne({ _id, round, list, ...chunk });
}

export function chunksOf(store: Store, round: List): AsyncIterable<Chunk> {
  return chunksIn(store).find({ ...ofRound(round), list: round.list }, { sort: { _id: 1 }, batchSize: 4 });
}

/** Deletes what a killed or overtaken job froze for this round. */
export async function dropOtherLists(store: Store, round: List): Promise<void> {
  await chunksIn(store).deleteMany({ ...ofRound(round), list: { $ne: round.list } });
}

/** A chunk's lines of the CSV, in pieces. */
export function* linesOf(campaign: Campaign, { first, people, ids, entries }: Chunk): Iterable<string> {
  let [ticket, text] = [first, ""];
  for (const [at, id] of ids.entries()) {
    const holder = `,${people[at]},${listedId(campaign, id)}\n`;
    for (let left = entries[at] as number; left > 0; left--) {
      text += ticket++ + holder;
      if (text.length < PIECE_LENGTH) continue;
      yield text;
      text = "";
    }
  }
  yield text;
}

/** Shoppers find their tickets by their record's id. A form's own kind of id may be an email, and so is not shown. */
export function listedId({ salt }: Campaign, id: unknown): string {
  return id instanceof ObjectId ? id.toHexString() : hash("sha256", salt + idText(id)).slice(0, 24);
}
