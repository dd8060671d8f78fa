// Draws a closed round, once, and tells who holds its prizes.
import { createHash } from "node:crypto";
import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { actingUser } from "../platform/acting_user.ts";
import { InputError, SetupError } from "../platform/errors.ts";
import type { FileRoot } from "../platform/file_root.resource.ts";
import { maskName, maskPhone } from "../platform/masking.ts";
import { fileUnder } from "../platform/paths.ts";
import { publish } from "../platform/publish.ts";
import { counted, type Report, report } from "../platform/report.ts";
import type { Store } from "../records/store.ts";
import { chunksOf, LIST_HEADER, linesOf, listedId } from "./draw_list.ts";
import { Ranking } from "./draw_order.ts";
import { type Place, prizeCount, type Round, roundFolder, roundNamed, roundsIn, roundsOf } from "./draw_rounds.ts";
import { DETAILS, type Placed, type Standing, standingsOf } from "./draw_standing.ts";
import { cellText, csvOf, type Value } from "./export_csv.ts";
import { type Campaign, campaignNamed } from "./store.ts";

const ROWS_DRAWN = 200;

export type Masked = Omit<Placed, "id" | "record"> & Record<"record" | "name" | "phone", string>;

export interface Drawn extends Record<"campaign" | "round" | "seed" | "seed_source" | "sha256" | "path", string> {
  tickets: number;
  winners: Masked[];
  alternates: Masked[];
}

export async function drawWinners(
  store: Store,
  input: { file_root: FileRoot; campaign: string; round: string; seed: string },
): Promise<Drawn & Report> {
  const campaign = await campaignNamed(store, input.campaign);
  const rounds = await roundsOf(store, campaign);
  const closed = roundNamed(rounds, input.round);
  if (!closed) {
    const others =
      rounds.length > 0 ? `Its rounds are ${rounds.map(({ name }) => name).join(", ")}` : "close_entries closes one";
    throw new InputError("round", `${campaign.name} has no closed round "${input.round}". ${others}`);
  }
  const { place, path } = fileUnder(input.file_root, `${roundFolder(campaign, closed.name)}/winners-private.csv`);
  const round = closed.draw ? closed : await drawOnce(store, campaign, closed, input.seed);
  if (round.draw?.seed !== input.seed) {
    throw new InputError(
      "seed",
      `round ${round.name} was drawn with the seed "${round.draw?.seed}", and is drawn only once`,
    );
  }

  const [standing] = (await standingsOf(store, campaign, [round, ...rounds.slice(round.number)])) as [Standing];
  await roundsIn(store).updateOne({ _id: round._id }, { $set: { "draw.replacements": standing.replacements } });
  const rows = [...standing.winners.map(detailsAs("winner")), ...standing.alternates.map(detailsAs("alternate"))];
  await publish(place, path, true, csvOf(["place", "prize", "ticket", "note", ...DETAILS, "id"], [rows]));
  return describe(campaign, round, standing, { seed: input.seed, path });
}

/** Gives the round as it is stored afterwards, since another job may have drawn it meanwhile. */
async function drawOnce(store: Store, campaign: Campaign, round: Round, seed: string): Promise<Round> {
  const draw = {
    seed,
    at: store.now(),
    by: actingUser(),
    places: await placesBy(store, campaign, round, seed),
    replacements: [],
  };
  await roundsIn(store).updateOne({ _id: round._id, draw: { $exists: false } }, { $set: { draw } });
  return (await roundsIn(store).findOne({ _id: round._id })) as Round;
}

async function placesBy(store: Store, campaign: Campaign, round: Round, seed: string): Promise<Place[]> {
  const ranking = new Ranking<Omit<Place, "ticket">>(seed, prizeCount(round.terms.prizes) + round.terms.alternates);
  const digest = createHash("sha256").update(LIST_HEADER);
  for await (const chunk of chunksOf(store, round)) {
    for (const text of linesOf(campaign, chunk)) digest.update(text);
    let ticket = chunk.first;
    for (const [at, entries] of chunk.entries.entries()) {
      const holder = { person: chunk.people[at] as string, id: chunk.ids[at] as ObjectId };
      for (let left = entries; left > 0; left--) ranking.add(ticket++, holder);
    }
  }
  if (digest.digest("hex") !== round.sha256) {
    throw new SetupError(
      `The stored tickets of round ${round.name} no longer have its hash. Restore fantail_tickets from a backup.`,
    );
  }
  return ranking.first().map(({ ticket, person, id }) => ({ ticket, person, id }));
}

function noteOn({ withdrawn, doubtful, replaced_by, replaces, record }: Placed): string {
  const notes = [
    withdrawn && "approval withdrawn",
    doubtful && "approval in doubt",
    record?.fantail?.erased && "details erased",
    replaced_by && `replaced by ticket ${replaced_by}`,
    replaces && `replaces ticket ${replaces}`,
  ];
  return notes.filter(Boolean).join("; ");
}

function detailsAs(role: string): (placed: Placed, at: number) => Value[] {
  return (placed, at) => {
    const details = DETAILS.map((field) => cellText(placed.record?.[field]));
    return [`${role} ${at + 1}`, placed.prize ?? "", placed.ticket, noteOn(placed), ...details, idText(placed.id)];
  };
}

function describe(
  campaign: Campaign,
  round: Round,
  standing: Standing,
  { seed, path }: Pick<Drawn, "seed" | "path">,
): Drawn & Report {
  const { winners, alternates } = standing;
  const masked = ({ id, record, ...placed }: Placed): Masked => ({
    ...placed,
    record: listedId(campaign, id),
    name: maskName(record?.name),
    phone: maskPhone(record?.phone),
  });
  const rowOf = (placed: Placed) => {
    const { prize, ticket, name, phone } = masked(placed);
    return { prize, ticket, name, phone, ...(noteOn(placed) && { note: noteOn(placed) }) };
  };
  const withdrawn = winners.filter((winner) => winner.withdrawn).length;
  const doubtful = [...winners, ...alternates].filter((placed) => placed.prize && placed.doubtful).length;
  const unwon = prizeCount(round.terms.prizes) - winners.length + withdrawn - standing.replacements.length;
  const sentences = [
    `Round ${round.name} of ${campaign.name}: ${counted(winners.length, "winner")} and ${counted(alternates.length, "alternate")}` +
      ` from ${counted(round.counts.tickets, "ticket")}, by the seed ${seed}.`,
    withdrawn > 0 &&
      `Approval withdrawn: ${counted(withdrawn, "winner")}; named instead: ${counted(standing.replacements.length, "alternate")}.`,
    doubtful > 0 && `Hold back ${counted(doubtful, "prize")} whose approval is in doubt.`,
    unwon > 0 && `Nobody is left for ${counted(unwon, "prize")}.`,
    `Contact details are in ${path}.`,
  ];
  const { sha256, terms, counts } = round;
  const data = {
    campaign: campaign.name,
    round: round.name,
    seed,
    seed_source: terms.seed_source,
    sha256,
    tickets: counts.tickets,
    path,
  };
  const table = (title: string, places: Placed[]) => ({
    title: places.length > ROWS_DRAWN ? `${title}: the first ${ROWS_DRAWN}` : title,
    rows: places.slice(0, ROWS_DRAWN).map(rowOf),
  });
  return report(
    sentences.filter(Boolean).join(" "),
    { ...data, winners: winners.map(masked), alternates: alternates.map(masked) },
    [table("Winners", winners), table("Alternates", alternates)],
  );
}
