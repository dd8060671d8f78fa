// A campaign's rounds: what was promised when each was closed, and who was drawn. They hold no personal data.

import type { Collection, ObjectId } from "mongodb";
import * as z from "zod";
import { folded } from "../ministry/typed_text.ts";
import { count, flag } from "../platform/fields.ts";
import type { Store } from "../records/store.ts";
import type { Replacement } from "./draw_order.ts";
import { moment } from "./moments.ts";

import type { Campaign } from "./store.ts";

const MOST_PLACES = 10_000;

export const roundName = z.string().trim().max(40).describe("The round's name, such as 1 or March.");

/** What the organiser publishes with the list, and can never change afterwards. */
export const termInputs = {
  prizes: z
    .array(
      z.object({
        name: z.string().trim().min(1, "is required").max(100).describe("What is won."),
        count: count("How many people win it.", MOST_PLACES),
      }),
    )
    .min(1, "needs at least one prize")
    .refine((prizes) => prizeCount(prizes) <= MOST_PLACES, `must be at most ${MOST_PLACES} in all`)
    .describe("The prizes in the order of drawing, so the best first."),
  seed_source: z
    .string()
    .trim()
    .max(1000)
    .describe(
      "The future public event that gives the seed, and exactly how it is written. For example: the eight digits of " +
        "the special prize in the invoice lottery of 25 May 2027.",
    ),
  alternates: z
    .number()
    .int()
    .min(0)
    .max(MOST_PLACES)
    .default(0)
    .describe("How many people are drawn to stand in for winners."),
  registered_from: moment("Take only invoices registered from this day or time in Taipei.").optional(),
  registered_to: moment("Take only invoices registered up to this time, or this day's end.").optional(),
  repeat_winners: flag("Give tickets to the winners of earlier rounds too."),
};

export type Terms = z.output<z.ZodObject<typeof termInputs>>;

/** A person's first ticket in the seed's order. */
export interface Place {
  ticket: number;
  /** As the list has it. */
  person: string;
  id: ObjectId;
}

export interface Round {
  /** The campaign and the round's number, so that two rounds cannot be closed side by side. */
  _id: string;
  campaign: string;
  number: number;
  name: string;
  terms: Terms;
  closed_at: Date;
  closed_by: string;
  /** Where its tickets are in `fantail_tickets`. */
  list: string;
  sha256: string;
  counts: Record<"tickets" | "people" | "undecided" | "not_rechecked", number>;
  /** The winners come first in `places`, and then the alternates. */
  draw?: { seed: string; at: Date; by: string; places: Place[]; replacements: Replacement[] };
}

export type RoundSummary = Terms &
  Round["counts"] &
  Record<"round" | "closed_at" | "path" | "sha256", string> &
  Partial<Record<"seed" | "drawn_at", string>>;

export function summaryOf(campaign: Campaign, { name, closed_at, sha256, counts, terms, draw }: Round): RoundSummary {
  const drawn = draw && { seed: draw.seed, drawn_at: draw.at.toISOString() };
  return {
    round: name,
    closed_at: closed_at.toISOString(),
    path: listPath(campaign, name),
    sha256,
    ...counts,
    ...terms,
    ...drawn,
  };
}

export function roundsIn(store: Store): Collection<Round> {
  return store.own("rounds");
}

export function roundsOf(store: Store, campaign: Campaign): Promise<Round[]> {
  return roundsIn(store).find({ campaign: campaign._id }).sort({ number: 1 }).toArray();
}

export function roundNamed(rounds: Round[], name: string): Round | undefined {
  return rounds.find((round) => folded(round.name) === folded(name));
}

export function prizeCount(prizes: { count: number }[]): number {
  return prizes.reduce((sum, prize) => sum + prize.count, 0);
}

export function listPath(campaign: Campaign, round: string): string {
  return `${roundFolder(campaign, round)}/tickets.csv`;
}

/** Under `file_root`. Percent signs stand for what a file's name cannot hold, so two names never share a folder. */
export function roundFolder(campaign: Campaign, round: string): string {
  const safe = (name: string): string =>
    name.replace(/^\.|[%/\\:*?"<>|\p{Cc}]|\.$/gu, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `campaigns/${safe(campaign.name)}/${safe(round)}`;
}
