// Where a drawn round stands today: which winners have lost their approval, and which alternates stand in for them.
import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { personOf } from "../records/person.ts";
import type { StoredRecord } from "../records/record.ts";
import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import { type Replacement, replacements } from "./draw_order.ts";
import { type Place, type Round, roundsOf } from "./draw_rounds.ts";
import { type Campaign, personKey } from "./store.ts";

/** What the organiser needs to reach a winner, and to see their receipt. */
export const DETAILS = ["name", "phone", "email", "user_id", "inv_num", "inv_date"] as const;

export interface Placed extends Place {
  /** An alternate has one only while standing in. */
  prize: string | null;
  record: StoredRecord | undefined;
  /** Its record is rejected or gone. */
  withdrawn: boolean;
  /** Its record is pending or in review again, or its recheck gave no clear answer. The prize waits. */
  doubtful: boolean;
  /** On a withdrawn winner and on the alternate, each other's ticket. */
  replaced_by?: number;
  replaces?: number;
}

export interface Standing {
  winners: Placed[];
  alternates: Placed[];
  replacements: Replacement[];
}

/** `barred` holds the keys of people who may not step in, having won since. */
export async function standingOf(
  store: Store,
  campaign: Campaign,
  { draw, terms }: Round,
  barred: Set<string> = new Set(),
): Promise<Standing> {
  const { places = [], replacements: earlier = [] } = draw ?? {};
  const words = await readStatusWords(store, "invoice");
  const projection = store.project(["status", ...DETAILS], ["erased", "recheck.reason"]);
  const found = await store.records.find({ _id: { $in: places.map(({ id }) => id) } }, { projection }).toArray();
  const records = new Map(found.map((record) => [idText(record._id), record]));
  const prizes = terms.prizes.flatMap(({ name, count }) => Array<string>(count).fill(name));
  const placed = places.map((place, at): Placed => {
    const record = records.get(idText(place.id));
    const status = record ? words.meaningOf(record.status) : "rejected";
    const withdrawn = status === "rejected";
    const doubtful = !withdrawn && (status !== "approved" || Boolean(record?.fantail?.recheck?.reason));
    return { ...place, prize: prizes[at] ?? null, record, withdrawn, doubtful };
  });

  const [winners, alternates] = [placed.slice(0, prizes.length), placed.slice(prizes.length)];
  const named = new Set(earlier.map(({ alternate }) => alternate));
  const canStepIn = ({ ticket, record, withdrawn }: Placed): boolean =>
    !withdrawn && (named.has(ticket) || !(record?.fantail?.erased || barred.has(keyOf(campaign, record))));
  const now = replacements(
    ticketsOf(winners.filter(({ withdrawn }) => withdrawn)),
    ticketsOf(alternates.filter(canStepIn)),
    earlier,
  );
  const byTicket = new Map(placed.map((place) => [place.ticket, place]));
  for (const replacement of now) {
    const [winner, alternate] = [byTicket.get(replacement.winner), byTicket.get(replacement.alternate)] as [
      Placed,
      Placed,
    ];
    winner.replaced_by = alternate.ticket;
    Object.assign(alternate, { prize: winner.prize, replaces: winner.ticket });
  }
  return { winners, alternates, replacements: now };
}

function ticketsOf(places: Place[]): number[] {
  return places.map(({ ticket }) => ticket);
}

function keyOf(campaign: Campaign, record: StoredRecord | undefined): string {
  return record ? personKey(campaign, personOf(record)) : "";
}

async function prizeHolders(store: Store, campaign: Campaign, rounds: Round[]): Promise<Placed[]> {
  const standings = await Promise.all(rounds.map((round) => standingOf(store, campaign, round)));
  return standings.flatMap(({ winners, alternates }) => [...winners, ...alternates]).filter(({ prize }) => prize);
}

/** The keys of everyone who won in these rounds. A withdrawn winner counts, since a reviewer may restore them. */
export async function winningPeople(store: Store, campaign: Campaign, rounds: Round[]): Promise<Set<string>> {
  return new Set((await prizeHolders(store, campaign, rounds)).map(({ record }) => keyOf(campaign, record)));
}

/** The records that hold a prize today. */
export async function winnerRecordIds(store: Store, campaign: Campaign): Promise<ObjectId[]> {
  const holders = await prizeHolders(store, campaign, await roundsOf(store, campaign));
  return holders.filter(({ withdrawn }) => !withdrawn).map(({ id }) => id);
}
