// Writes verdicts on the records of campaigns. No cap is exceeded at any moment, even if the job is killed half-way:
// writes are made under the campaign's lock, and entries are taken away before any are given.

import type { Document } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { leasedTo, release } from "../queue/leases.ts";
import { PENDING_INVOICES, type RecordContext } from "../records/context.ts";
import { namesCampaign } from "../records/entries.ts";
import type { StoredRecord } from "../records/record.ts";
import type { Store } from "../records/store.ts";
import { type Outcome, type Written, writeVerdicts } from "../records/write_verdicts.ts";
import type { Campaigns, LoadCampaigns, Rules } from "../verify/rules.ts";
import { entriesOf, holderFields, recordsOf, underCaps } from "./holders.ts";
import { type Lock, withLock } from "./lock.ts";
import { type Campaign, campaignsIn, ENTRY_PERSON, isCapped, nameKey, savedCampaigns } from "./store.ts";
import { recordRulesOf, unknownCampaign, type Versioned } from "./verdicts.ts";

/** Few enough to be written well within the lock's time. */
const WRITTEN_AT_ONCE = 1000;
/** A round is repeated only if a person changes one of its records at that very moment. */
const MOST_ROUNDS = 5;

export const loadCampaigns: LoadCampaigns = async (store) => new SavedCampaigns(store, await savedCampaigns(store));

export class SavedCampaigns implements Campaigns {
  /** Hears of every change, also of those that a cap brings to a person's other records. */
  onChange: (outcome: Outcome) => void = () => {};
  private readonly byName = new Map<string, { campaign: Campaign; rules: Rules }>();
  /** What a dry run would have written, for each person by record. */
  private readonly imagined = new Map<string, Map<string, StoredRecord>>();

  constructor(
    private readonly store: Store,
    campaigns: Campaign[],
  ) {
    for (const campaign of campaigns) this.learn(campaign);
  }

  get capsPeople(): boolean {
    return [...this.byName.values()].some(({ campaign }) => isCapped(campaign) && !campaign.purged_at);
  }

  rulesOf(record: StoredRecord): Rules | undefined {
    if (this.byName.size === 0 || !namesCampaign(record)) return undefined;
    return this.saved(record.campaign)?.rules ?? unknownCampaign(String(record.campaign));
  }

  async write(context: RecordContext, outcomes: Outcome[]): Promise<Written[]> {
    const isNew = ({ record }: Outcome): boolean => namesCampaign(record) && !this.saved(record.campaign);
    if (!context.dryRun && outcomes.some(isNew)) {
      for (const saved of await savedCampaigns(this.store)) if (!this.saved(saved.name)) this.learn(saved);
    }
    const groups = new Map<Campaign | undefined, Outcome[]>();
    for (const outcome of outcomes) {
      const campaign = bearsOnEntries(outcome) ? this.saved(outcome.record.campaign)?.campaign : undefined;
      if (!groups.has(campaign)) groups.set(campaign, []);
      groups.get(campaign)?.push(outcome);
    }
    const results = new Map<Outcome, Written>();
    for (const [campaign, group] of groups) {
      while (group.length > 0) {
        const some = group.splice(0, WRITTEN_AT_ONCE);
        const written = await (campaign ? this.enter(context, campaign, some) : this.put(context, some));
        for (const [at, outcome] of some.entries()) results.set(outcome, written[at] as Written);
      }
    }
    return outcomes.map((outcome) => results.get(outcome) as Written);
  }

  /** Writes verdicts of one campaign, and brings the entries of their people, and of `people`, in line with its caps. */
  async enter(context: RecordContext, known: Campaign, outcomes: Outcome[], people: string[] = []): Promise<Written[]> {
    if (context.dryRun) return this.imagine(context, known, outcomes, people);
    // Stored first, so that whoever holds the lock next finds these records among their people's.
    const spellings = outcomes.flatMap(({ record }) => record.campaign ?? []).filter((each) => each !== known.name);
    if (spellings.length > 0) {
      await campaignsIn(this.store).updateOne({ _id: known._id }, { $addToSet: { spellings: { $each: spellings } } });
    }
    const results = new Map<StoredRecord, Written>();
    await withLock(this.store, known._id, async (lock) => {
      const { campaign } = lock;
      if (campaign.version !== this.saved(campaign.name)?.campaign.version) this.learn(campaign);
      // The rules have changed under these. A pending one stays due, and the next run needs no call for it.
      const outdated = new Set(outcomes.filter((outcome) => isOutdated(outcome, campaign)));
      await release(
        context,
        [...outdated].map(({ record }) => record._id),
      );
      const current = outcomes.filter((outcome) => !outdated.has(outcome));
      const everyone = [...new Set([...people, ...(campaign.unsettled ?? []), ...peopleOf(campaign, current)])];
      return { unsettled: (await this.writeInOrder(context, lock, current, everyone, results)) ? [] : everyone };
    });
    return outcomes.map(({ record }) => results.get(record) ?? { record, status: "skipped" });
  }

  /** Gives whether everyone's entries are now right. */
  private async writeInOrder(
    context: RecordContext,
    lock: Lock,
    outcomes: Outcome[],
    people: string[],
    results: Map<StoredRecord, Written>,
  ): Promise<boolean> {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const stored = await this.holders(lock.campaign, people);
      const unwritten = outcomes.filter(({ record }) => !results.has(record));
      const { capped, knockOn } = underCaps(context, lock.campaign, stored, unwritten);
      const now = new Map(stored.map((record) => [idText(record._id), record]));
      const writeThose = async (which: (outcome: Outcome) => boolean): Promise<boolean> => {
        const [ours, others] = [capped.filter(which), knockOn.filter(which)];
        if (ours.length + others.length === 0) return true;
        const whileLocked = await lock.prepareWrite(people);
        const written = await this.put(context, ours, { ...leasedTo(context, context.owner), ...whileLocked });
        for (const [at, { record }] of ours.entries()) results.set(record, written[at] as Written);
        // Erasing replaces a record's person key, which must not be written back.
        const stillTheirs = { [ENTRY_PERSON]: { $in: people } };
        // In the queue of rechecks, an approval would count as rechecked.
        const followed = await this.put({ ...context, queue: PENDING_INVOICES }, others, {
          ...stillTheirs,
          ...whileLocked,
        });
        return written.every((each, at) => each === ours[at]) && followed.every((each, at) => each === others[at]);
      };
      const takesRoom = ({ record, entry, entries = 0 }: Outcome): boolean => {
        const before = now.get(idText(record._id));
        const held = before?.fantail?.entry;
        const isSameClaim = before && held?.person === entry?.person && held?.day === entry?.day;
        return people.length > 0 && entries > (isSameClaim ? entriesOf(context, before) : 0);
      };
      // A record that moves to another person or day frees room as it takes some, so it goes between the two.
      const moves = (outcome: Outcome): boolean => {
        const held = now.get(idText(outcome.record._id))?.fantail?.entry;
        return !!held && (held.person !== outcome.entry?.person || held.day !== outcome.entry?.day);
      };
      const isDone =
        (await writeThose((outcome) => !takesRoom(outcome))) &&
        (await writeThose((outcome) => takesRoom(outcome) && moves(outcome))) &&
        (await writeThose((outcome) => takesRoom(outcome) && !moves(outcome)));
      if (isDone) return true;
    }
    await release(
      context,
      outcomes.map(({ record }) => record._id),
    );
    return false;
  }

  private async imagine(
    context: RecordContext,
    campaign: Campaign,
    outcomes: Outcome[],
    people: string[],
  ): Promise<Written[]> {
    const everyone = [...new Set([...people, ...peopleOf(campaign, outcomes)])];
    const changed = new Map(everyone.flatMap((person) => [...(this.imagined.get(person) ?? [])]));
    const stored = (await this.holders(campaign, everyone)).filter(({ _id }) => !changed.has(idText(_id)));
    const { capped, knockOn } = underCaps(context, campaign, [...stored, ...changed.values()], outcomes);
    for (const outcome of isCapped(campaign) ? [...capped, ...knockOn] : []) {
      const { record, status, reason, message, entry, entries } = outcome;
      const { _id, created } = record;
      const would = {
        _id,
        created,
        status: context.words.wordFor(status),
        reason,
        message,
        fantail: { entry, entries },
      };
      for (const person of peopleOf(campaign, [outcome])) {
        this.imagined.set(person, (this.imagined.get(person) ?? new Map()).set(idText(_id), would));
      }
    }
    await this.put(context, knockOn);
    return this.put(context, capped);
  }

  private async put(context: RecordContext, outcomes: Outcome[], guard?: Document): Promise<Written[]> {
    const written = await writeVerdicts(context, outcomes, guard);
    for (const [at, outcome] of outcomes.entries()) {
      if (!outcome.bookkeepingOnly && written[at]?.status === outcome.status) this.onChange(outcome);
    }
    return written;
  }

  private async holders(campaign: Campaign, people: string[]): Promise<StoredRecord[]> {
    if (people.length === 0) return [];
    const filter = recordsOf(this.store, campaign, { [ENTRY_PERSON]: { $exists: true, $in: people } });
    return this.store.records.find(filter, { projection: holderFields(this.store), batchSize: 5000 }).toArray();
  }

  private saved(name: unknown): { campaign: Campaign; rules: Rules } | undefined {
    return this.byName.get(nameKey(name));
  }

  private learn(campaign: Campaign): void {
    this.byName.set(nameKey(campaign.name), { campaign, rules: recordRulesOf(campaign) });
  }
}

/** Waits, and the ministry's noes to records that had no entry, need no lock. */
function bearsOnEntries(outcome: Outcome & Versioned): boolean {
  const { record, status, reason, version, bookkeepingOnly } = outcome;
  const isByRules = version !== undefined || status === "approved" || reason === "out_of_period";
  return !bookkeepingOnly && (isByRules || !!record.fantail?.entry);
}

/** A verdict with no version was reached before the campaign was first saved, unless it is the ministry's or a person's no. */
function isOutdated({ status, reason, version }: Outcome & Versioned, campaign: Campaign): boolean {
  return version === undefined ? status === "approved" || reason === "out_of_period" : version !== campaign.version;
}

function peopleOf(campaign: Campaign, outcomes: Outcome[]): string[] {
  if (!isCapped(campaign)) return [];
  return outcomes.flatMap(({ record, entry }) => [record.fantail?.entry?.person ?? [], entry?.person ?? []].flat());
}
