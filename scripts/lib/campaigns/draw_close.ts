// Closes a round: freezes its tickets and its terms, once.

import { createHash, randomBytes, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { actingUser } from "../platform/acting_user.ts";
import { InputError } from "../platform/errors.ts";
import type { FileRoot } from "../platform/file_root.resource.ts";
import { fileUnder } from "../platform/paths.ts";
import { publish } from "../platform/publish.ts";
import { counted, type Report, report } from "../platform/report.ts";
import { createdAt } from "../records/age.ts";
import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import { type Chunk, chunksOf, dropOtherLists, LIST_HEADER, linesOf, saveChunk } from "./draw_list.ts";
import { listPath, prizeCount, type Round, roundNamed, roundsIn, roundsOf, type Terms } from "./draw_rounds.ts";
import { winningPeople } from "./draw_standing.ts";
import { recordsOf } from "./holders.ts";
import { settleCampaign } from "./judge_campaign.ts";
import { readMoment } from "./moments.ts";
import { enteredByPerson, inBatches } from "./reading.ts";
import { type Campaign, campaignNamed, ENTRY_PERSON, openCampaignNamed, withSpellings } from "./store.ts";

/** A list of this many is 5 GB, which nobody would download to replay. */
const MOST_TICKETS = 100_000_000;

export interface Closing extends Terms {
  file_root: FileRoot;
  campaign: string;
  round: string;
  leave_undecided: boolean;
  dry_run: boolean;
}

export type Closed = Terms & Round["counts"] & Partial<Record<"path" | "sha256" | "closed_at", string>>;

export async function closeEntries(store: Store, closing: Closing): Promise<Closed & Report> {
  const { file_root, campaign: name, round: roundName, leave_undecided, dry_run, ...given } = closing;
  const terms: Terms = JSON.parse(JSON.stringify(given));
  const campaign = await campaignNamed(store, name);
  const fileOf = (round: string) => fileUnder(file_root, listPath(campaign, round));
  // Closing cannot be undone, so a missing folder is found first.
  fileOf(roundName);

  const rounds = await roundsOf(store, campaign);
  let round = roundNamed(rounds, roundName);
  if (!round) {
    const frozen = await freeze(store, closing, terms, rounds);
    if (dry_run) return describe(campaign, frozen);
    const { _id, ...fields } = frozen;
    const options = { upsert: true, returnDocument: "after" } as const;
    round = (await roundsIn(store).findOneAndUpdate({ _id }, { $setOnInsert: fields }, options)) as Round;
    await dropOtherLists(store, round);
    if (!roundNamed([round], roundName)) throw undrawn(round);
  }
  refuseOtherTerms(round, terms);
  const { place, path } = fileOf(round.name);
  if (!dry_run) await publish(place, path, true, listOf(store, campaign, round));
  return describe(campaign, round, path);
}

function undrawn({ name }: Round): InputError {
  return new InputError("round", `round ${name} is closed and has not been drawn. Run draw_winners for it first`);
}

function refuseOtherTerms(round: Round, terms: Terms): void {
  const names = Object.keys({ ...round.terms, ...terms }) as (keyof Terms)[];
  const changed = names.find((name) => !isDeepStrictEqual(terms[name], round.terms[name]));
  if (!changed) return;
  const promised = JSON.stringify(round.terms[changed]) ?? "none";
  throw new InputError(changed, `round ${round.name} is already closed, with ${promised}. That cannot be changed`);
}

async function freeze(store: Store, closing: Closing, terms: Terms, earlier: Round[]): Promise<Round> {
  const inRange = rangeTest(terms);
  const open = earlier.find(({ draw }) => !draw);
  if (open) throw undrawn(open);
  const campaign = await withSpellings(store, await openCampaignNamed(store, closing.campaign));
  if (!closing.dry_run) await settleCampaign(store, campaign);

  const undecided = await countUndecided(store, campaign, inRange);
  if (undecided > 0 && !closing.leave_undecided && !closing.dry_run) {
    throw new InputError(
      "leave_undecided",
      `${counted(undecided, "record")} of this round ${undecided === 1 ? "is" : "are"} still pending or in review, and ` +
        "would get no ticket. Run verify_invoices and list_for_review first, or set leave_undecided",
    );
  }
  const number = earlier.length + 1;
  const list = { _id: `${campaign._id}/${number}`, list: randomUUID() };
  const counts = { tickets: 0, people: 0, undecided, not_rechecked: 0 };
  const leftOut = await winningPeople(store, campaign, terms.repeat_winners ? [] : earlier);
  const digest = createHash("sha256").update(LIST_HEADER);
  for await (const chunk of ticketChunks(
    store,
    campaign,
    counts,
    (time, person) => inRange(time) && !leftOut.has(person),
  )) {
    if (counts.tickets > MOST_TICKETS) {
      throw new InputError("campaign", `it has over ${counted(MOST_TICKETS, "ticket")}. Set max_entries_per_invoice`);
    }
    for (const text of linesOf(campaign, chunk)) digest.update(text);
    if (!closing.dry_run) await saveChunk(store, list, chunk);
  }
  const sha256 = digest.digest("hex");
  return {
    ...list,
    campaign: campaign._id,
    number,
    name: closing.round,
    terms,
    closed_at: store.now(),
    closed_by: actingUser(),
    sha256,
    counts,
  };
}

function rangeTest({ registered_from: from, registered_to: to }: Terms): (time: number) => boolean {
  const first = readMoment(from ?? "")?.first ?? Number.NEGATIVE_INFINITY;
  const last = readMoment(to ?? "")?.last ?? Number.POSITIVE_INFINITY;
  if (first > last) throw new InputError("registered_from", "is after registered_to");
  return (time) => first <= time && time <= last;
}

/** An approval that another tool wrote has no entries until the campaign's rules have judged it. */
async function countUndecided(store: Store, campaign: Campaign, inRange: (time: number) => boolean): Promise<number> {
  const words = await readStatusWords(store, "invoice");
  const $or = [
    { [store.path.status]: words.anyOf("pending", "needs_review") },
    { [store.path.status]: words.anyOf("approved"), [ENTRY_PERSON]: { $exists: false } },
  ];
  const filter = { ...recordsOf(store, campaign), $or, "fantail.erased": { $exists: false } };
  let undecided = 0;
  for await (const records of inBatches(store, filter, ["created"])) {
    undecided += records.filter((record) => inRange(createdAt(record))).length;
  }
  return undecided;
}

/** Adds to `counts` as it goes. */
async function* ticketChunks(
  store: Store,
  campaign: Campaign,
  counts: Round["counts"],
  takesPart: (registered: number, person: string) => boolean,
): AsyncIterable<Chunk> {
  let [key, person] = ["", ""];
  for await (const records of enteredByPerson(store, campaign, ["rechecked", "erased_at"])) {
    const chunk: Chunk = { first: counts.tickets + 1, people: [], ids: [], entries: [] };
    for (const record of records) {
      const { person: holder = "", entries, erased_at, rechecked } = record;
      if (erased_at || !entries || !takesPart(createdAt(record), holder)) continue;
      if (holder !== key) {
        [key, person] = [holder, randomBytes(8).toString("hex")];
        counts.people++;
      }
      chunk.people.push(person);
      chunk.ids.push(record._id);
      chunk.entries.push(entries);
      counts.tickets += entries;
      if (!rechecked) counts.not_rechecked++;
    }
    if (chunk.ids.length > 0) yield chunk;
  }
  if (counts.tickets === 0) throw new InputError("campaign", "no approved invoice has a ticket in this round");
}

async function* listOf(store: Store, campaign: Campaign, round: Round): AsyncIterable<string> {
  yield LIST_HEADER;
  for await (const chunk of chunksOf(store, round)) yield* linesOf(campaign, chunk);
}

/** Without a `path`, the round was only tried. */
function describe(
  campaign: Campaign,
  { name, terms, counts, sha256, closed_at }: Round,
  path?: string,
): Closed & Report {
  const { tickets, people, undecided, not_rechecked } = counts;
  const unwon = prizeCount(terms.prizes) - people;
  const sentences = [
    `Round ${name} of ${campaign.name} ${path ? "is closed" : "would close"} with ${counted(tickets, "ticket")} of ${counted(people, "person", "people")}.`,
    undecided > 0 && `Left out as undecided: ${counted(undecided, "record")}.`,
    not_rechecked > 0 && `Not rechecked for voids: ${counted(not_rechecked, "invoice")}.`,
    unwon > 0 && `A person wins once, so ${counted(unwon, "prize")} will not be won.`,
    path && "Publish the list, its hash, the prizes and the seed's source before the seed is known.",
  ];
  const file = path ? { path, sha256, closed_at: closed_at.toISOString() } : {};
  const data = { campaign: campaign.name, round: name, ...file, ...counts, ...terms };
  const published = {
    list: path,
    "SHA-256": path && sha256,
    "seed source": terms.seed_source,
    alternates: terms.alternates,
  };
  return report(sentences.filter(Boolean).join(" "), data, [
    { title: "To publish", rows: Object.entries(published).map(([what, value]) => ({ what, value })) },
    { title: "Prizes", rows: terms.prizes },
  ]);
}
