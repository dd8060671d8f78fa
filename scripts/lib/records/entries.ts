// The entries that a record shows, in answers, lookups, events and exports alike.
import type { StoredRecord } from "./record.ts";
import type { Store } from "./store.ts";
import type { Status } from "./verdict.ts";

/** Only an approval has any. Staff may have rejected a record in the collection itself, which leaves its figure. */
export function visibleEntries(status: Status | undefined, entries: number | undefined): number {
  return status === "approved" ? (entries ?? 0) : 0;
}

export function namesCampaign({ campaign }: StoredRecord): boolean {
  return campaign !== undefined && campaign !== null && campaign !== "";
}

const anySaved = new WeakMap<Store, Promise<unknown>>();

export async function usesCampaigns(store: Store): Promise<boolean> {
  if (!anySaved.has(store))
    anySaved.set(store, store.own("campaigns").findOne({ collection: store.settings.collection }));
  return Boolean(await anySaved.get(store));
}

/** Until a team saves a campaign, a record's campaign field is the team's own business. */
export function isInCampaign(store: Store, record: StoredRecord, teamUsesCampaigns: boolean): boolean {
  return (
    record.fantail?.entries !== undefined ||
    (teamUsesCampaigns && namesCampaign(record) && store.kindOf(record) === "invoice")
  );
}
