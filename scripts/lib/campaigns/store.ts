// Saved campaigns, and how their records are found. Records stay in the team's collection, one for each campaign entered.

import { hash } from "node:crypto";
import type { Collection } from "mongodb";
import * as z from "zod";
import { folded, storedText } from "../ministry/typed_text.ts";
import { InputError } from "../platform/errors.ts";
import { NoSuchCampaign, type Store } from "../records/store.ts";
import { capsPeople, type Rules } from "./rule_inputs.ts";

export interface Version {
  version: number;
  rules: Rules;
  saved_at: Date;
  saved_by: string;
}

export interface Campaign extends Version {
  _id: string;
  /** The team's collection that its records are in. */
  collection: string;
  name: string;
  /** Other ways in which the team's own form has written its name. Those of all records with entries are stored. */
  spellings?: unknown[];
  /** Makes its person keys its own. */
  salt: string;
  /** The version that all its records have been judged by. It lags while a save is at work, or after one was killed. */
  judged_version: number;
  /** An earlier version had a cap for each person, which records may still show. */
  was_capped?: boolean;
  purged_at?: Date;
  lock?: { owner: string; until: Date };
  /** The person keys whose entries are being written, or were when a job was killed. */
  unsettled?: string[];
}

/** On a campaign's records that are approved or `over_limit`. */
export const ENTRY_PERSON = "fantail.entry.person";

export const campaignName = z.string().trim().max(100).describe("The campaign's name, as save_campaign stored it.");

export function campaignsIn(store: Store): Collection<Campaign> {
  return store.own("campaigns");
}

/** Names that differ only in case, width or spaces are one campaign. */
export function campaignId(store: Store, name: string): string {
  return `${store.settings.collection}/${folded(name)}`;
}

export function savedCampaigns(store: Store): Promise<Campaign[]> {
  return campaignsIn(store).find({ collection: store.settings.collection }).toArray();
}

/** Refuses an unknown name. The refusal lists no others, since a webhook hands it to whoever called. */
export async function campaignNamed(store: Store, name: string): Promise<Campaign> {
  if (!folded(name)) throw new InputError("campaign", "is required");
  const campaign = await campaignsIn(store).findOne({ _id: campaignId(store, name) });
  if (!campaign) throw new NoSuchCampaign(name);
  return campaign;
}

export function spellingsOf({ name, spellings = [] }: Campaign): unknown[] {
  return [...new Set([name, ...spellings])];
}

/** What a record's campaign field has in common with the name of the campaign that it means. */
export function nameKey(stored: unknown): string {
  return folded(storedText(stored));
}

/** For work on all of a campaign's records, which may spell it in ways that no check has met yet. */
export async function withSpellings(store: Store, campaign: Campaign): Promise<Campaign> {
  const stored: unknown[] = await store.records.distinct(store.path.campaign);
  return { ...campaign, spellings: stored.filter((each) => nameKey(each) === nameKey(campaign.name)) };
}

export async function campaignWithRecords(store: Store, name: string): Promise<Campaign> {
  return withSpellings(store, await campaignNamed(store, name));
}

/** A campaign that may take new records. */
export async function openCampaignNamed(store: Store, name: string): Promise<Campaign> {
  const campaign = await campaignNamed(store, name);
  if (campaign.purged_at) throw new InputError("campaign", `"${campaign.name}" has ended, and was purged`);
  return campaign;
}

/** Whether one record's entries can depend on another's. */
export function isCapped({ rules, was_capped }: Campaign): boolean {
  return capsPeople(rules) || !!was_capped;
}

/** Short and of one length, whatever identifies the person. */
export function personKey({ salt }: Campaign, person: string): string {
  return hash("sha256", salt + person, "base64url").slice(0, 22);
}
