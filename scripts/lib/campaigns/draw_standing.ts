// Where a drawn round stands today: which winners have lost their approval, and which alternates stand in for them.

import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { personOf } from "../records/person.ts";
import type { StoredRecord } from "../records/record.ts";
import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import { holdsInvoice } from "../verify/duplicates.ts";
import { type Replacement, replacements } from "./draw_order.ts";
import { type Place, type Round, roundsOf } from "./draw_rounds.ts";
import { type Campaign, personKey } from "./store.ts";

/** What the organiser needs to reach a winner, and to see their receipt. */
export const DETAILS = ["name", "phone", "email", "user_id", "inv_num", "inv_date"] as const;

export interface Placed extends Place {
  /** An alternate has one only while standing in. */
  prize: string | null;
  record: StoredRecord | undefined;
  /** Its record is gone, or rejected for more than a cap. */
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

/** `rounds` run up to the campaign's last, since an alternate who has won a later one may not step in. */
export async function standingsOf(store: Store, campaign: Campaign, rounds: Round[]): Promise<Standing[]> {
  const [standings, barred] = [[] as Standing[], new Set<string>()];
  for (const round of rounds.toReversed()) {
    const standing = await standingOf(store, campaign, round, barred);
    standings.unshift(standing);
    if (!round.terms.repeat_winners) for (const key of winningKeys(campaign, [standing])) barred.add(key);
  }
  return standings;
}

async function standingOf(
  store: Store,
  campaign: Campaign,
  { draw, terms }: Round,
  barred: Set<string>,
): Promise<Standing> {
  const { places = [], replacements: earlier = [] } = draw ?? {};
  const words = await readStatusWords(store, "invoice");
  const projection = store.project(["status", "reason", ...DETAILS], ["erased", "entry.person", "recheck.reason"]);
  const found = await store.records.find({ _id: { $in: places.map(({ id }) => id) } }, { projection }).toArray();
  const records = new Map(found.map((record) => [idText(record._id), record]));
  const prizes = terms.prizes.flatMap(({ name, count }) => Array<string>(count).fill(name));
  const placed = places.map((place, at): Placed => {
    const record = records.get(idText(place.id));
    // A cap may have passed its entries on to the same person's older invoice since.
    const holds = !!record && holdsInvoice({ words }, record);
    const withdrawn = !record || (!holds && words.meaningOf(record.status) === "rejected");
    const doubtful = !withdrawn && (!holds || Boolean(record?.fantail?.recheck?.reason));
    return { ...place, prize: prizes[at] ?? null, record, withdrawn, doubtful };
  });

  const [winners, alternates] = [placed.slice(0, prizes.length), placed.slice(prizes.length)];
  const named = new Set(earlier.map(({ alternate }) => alternate));
  const canStepIn = ({ ticket, record, withdrawn }: Placed): boolean =>
    !withdrawn &&
    (named.has(ticket) || !(record?.fantail?.erased || keysOf(campaign, record).some((key) => barred.has(key))));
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

/** Tickets go by the stored key, which is not that of the record's details once staff have corrected them. */
function keysOf(campaign: Campaign, record: StoredRecord | undefined): string[] {
  return record ? [personKey(campaign, personOf(record)), record.fantail?.entry?.person ?? []].flat() : [];
}

function prizeHolders(standings: Standing[]): Placed[] {
  return standings.flatMap(({ winners, alternates }) => [...winners, ...alternates]).filter(({ prize }) => prize);
}

function winningKeys(campaign: Campaign, standings: Standing[]): string[] {
  return prizeHolders(standings).flatMap(({ record }) => keysOf(campaign, record));
}

/** The keys of everyone who won in these rounds. A withdrawn winner counts, since a reviewer may restore them. */
export async function winningPeople(store: Store, campaign: Campaign, rounds: Round[]): Promise<Set<string>> {
  return new Set(winningKeys(campaign, await standingsOf(store, campaign, rounds)));
}

/** The records that hold a prize today. */
export async function winnerRecordIds(store: Store, campaign: Campaign): Promise<ObjectId[]> {
  const holders = prizeHolders(await standingsOf(store, campaign, await roundsOf(store, campaign)));
  return holders.filter(({ withdrawn }) => !withdrawn).map(({ id }) => id);
}
