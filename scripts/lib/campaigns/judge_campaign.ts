// Judges a campaign's records by its current rules, from stored facts, and finishes what a killed job left.
import type { Document } from "mongodb";
import { inChunks } from "../mongo/bulk.ts";
import { idText } from "../mongo/ids.ts";
import { progress } from "../platform/progress.ts";
import { refusedRecords } from "../queue/tally.ts";
import { openQueue, PENDING_INVOICES } from "../records/context.ts";
import type { StoredRecord } from "../records/record.ts";
import { type Store, workingFields } from "../records/store.ts";
import { judgeInChunks } from "../verify/judge_again.ts";
import { type InvoiceContext, type LoadCampaigns, withRules } from "../verify/rules.ts";
import { enterCarrierInvoices } from "./carriers.ts";
import { Changes } from "./changes.ts";
import { loadCampaigns, SavedCampaigns } from "./entries.ts";
import { holderFields, recordsOf, underCaps } from "./holders.ts";
import { type Campaign, campaignsIn, ENTRY_PERSON, isCapped, savedCampaigns, withSpellings } from "./store.ts";

const READ_AT_ONCE = 1000;
/** A record is tried again if another job or a person changed it between the read and the write. */
const MOST_TRIES = 4;

class CampaignJudge {
  readonly changes: Changes;
  read = 0;
  /** Records whose verdict could not be written. */
  readonly left: string[] = [];
  private readonly refused: string[] = [];
  private readonly judgeRecords: ReturnType<typeof judgeInChunks>;

  private constructor(
    private readonly context: InvoiceContext,
    private readonly campaigns: SavedCampaigns,
    private readonly campaign: Campaign,
  ) {
    this.judgeRecords = judgeInChunks(context);
    this.changes = new Changes(context);
    campaigns.onChange = (outcome) => this.changes.add(outcome);
  }

  /** `campaign` need not be the saved one, in a dry run. */
  static async open(store: Store, campaign: Campaign, dryRun: boolean): Promise<CampaignJudge> {
    const campaigns = new SavedCampaigns(store, [...(await savedCampaigns(store)), campaign]);
    const context = await withRules(await openQueue(store, PENDING_INVOICES, { dryRun }), async () => campaigns);
    return new CampaignJudge(context, campaigns, campaign);
  }

  async judgeAll(): Promise<void> {
    const { context } = this;
    const { store } = context;
    const campaign = await withSpellings(store, this.campaign);
    const [show, total] = [progress("records judged again"), await store.records.estimatedDocumentCount()];
    const projection = workingFields(store, "receipt");
    const scan = (more?: Document): AsyncIterable<StoredRecord[]> =>
      inChunks(
        store.records.find(recordsOf(store, campaign, more), { projection, batchSize: READ_AT_ONCE }),
        READ_AT_ONCE,
      );
    // A person's invoices are judged together, or a cap would pass room to and fro, and tell the shopper each time.
    const others = { [ENTRY_PERSON]: { $exists: false }, "fantail.run_id": { $ne: context.run.id } };
    const passes = isCapped(campaign) ? [() => this.byPerson(projection), () => scan(others)] : [scan];
    for (const pass of passes) {
      for await (const records of pass()) {
        await this.judge(records);
        if (isCapped(campaign)) await this.applyCaps(records);
        else this.changes.close();
        this.read += records.length;
        show(this.read, total);
      }
    }
    if (campaign.rules.carriers) await enterCarrierInvoices(context, [campaign]);
    await this.finishCaps();
    if (!context.dryRun && this.left.length === 0) {
      await campaignsIn(store).updateOne({ _id: campaign._id }, { $max: { judged_version: campaign.version } });
    }
    // Last, or one record that MongoDB will never change would stop every later run of checks.
    if (this.refused.length > 0) throw refusedRecords(this.refused);
  }

  /** Also hands on the room of records that staff have rejected or deleted in the collection itself. */
  async applyCapsToAll(): Promise<void> {
    for await (const records of this.byPerson(holderFields(this.context.store))) await this.applyCaps(records);
  }

  finishCaps(): Promise<unknown> {
    return this.campaigns.enter(this.context, this.campaign, []);
  }

  private async judge(first: StoredRecord[]): Promise<void> {
    const { store } = this.context;
    let records = first;
    for (let tries = 1; records.length > 0; tries++) {
      const written = await this.judgeRecords(records);
      const idsOf = (status: string): StoredRecord["_id"][] =>
        written.filter((each) => each.status === status).map(({ record }) => record._id);
      this.refused.push(...idsOf("refused").slice(0, 5).map(idText));
      const skipped = idsOf("skipped");
      if (skipped.length === 0) return;
      if (tries === MOST_TRIES) return void this.left.push(...skipped.map(idText));
      const projection = workingFields(store, "receipt");
      records = await store.records.find({ _id: { $in: skipped } }, { projection }).toArray();
    }
  }

  /** The records as they were read only tell whom to look at. Those people are read afresh under the lock. */
  private async applyCaps(records: StoredRecord[]): Promise<void> {
    const { knockOn } = underCaps(this.context, this.campaign, records, []);
    const people = new Set(knockOn.flatMap(({ entry }) => entry?.person ?? []));
    if (people.size > 0) await this.campaigns.enter(this.context, this.campaign, [], [...people]);
  }

  /** The records that have an entry, in chunks that end with a person's last. */
  private async *byPerson(projection: Document): AsyncGenerator<StoredRecord[]> {
    const { store } = this.context;
    const filter = recordsOf(store, this.campaign, { [ENTRY_PERSON]: { $exists: true } });
    const options = { projection, sort: { [ENTRY_PERSON]: 1 }, allowDiskUse: true, batchSize: READ_AT_ONCE } as const;
    const personOf = (record?: StoredRecord): unknown => record?.fantail?.entry?.person;
    let held: StoredRecord[] = [];
    for await (const chunk of inChunks(store.records.find(filter, options), READ_AT_ONCE)) {
      const records = held.concat(chunk);
      held = records.splice(records.findLastIndex((record) => personOf(record) !== personOf(chunk.at(-1))) + 1);
      if (records.length > 0) yield records;
    }
    if (held.length > 0) yield held;
  }
}

export async function judgeCampaign(store: Store, campaign: Campaign, dryRun: boolean): Promise<Changes> {
  const judge = await CampaignJudge.open(store, campaign, dryRun);
  await judge.judgeAll();
  if (judge.left.length > 0) {
    throw new Error(
      `The rules of "${campaign.name}" are saved, but they or some records changed again while being judged ` +
        `(${judge.left.slice(0, 5).join(", ")}). The next run of verify_invoices finishes the work.`,
    );
  }
  return judge.changes;
}

/** Makes every record's entries right by the current rules, as they must be before tickets are frozen. */
export async function settleCampaign(store: Store, campaign: Campaign): Promise<void> {
  if (campaign.judged_version < campaign.version) await judgeCampaign(store, campaign, false);
  if (!isCapped(campaign)) return;
  const judge = await CampaignJudge.open(store, campaign, false);
  await judge.finishCaps();
  await judge.applyCapsToAll();
}

/** For the start of a run of checks. It costs nothing unless a job was killed. */
export const finishAndLoadCampaigns: LoadCampaigns = async (store) => {
  for (const campaign of await savedCampaigns(store)) {
    if (campaign.purged_at) continue;
    if (campaign.judged_version < campaign.version) await (await CampaignJudge.open(store, campaign, false)).judgeAll();
    else if (campaign.unsettled?.length) await (await CampaignJudge.open(store, campaign, false)).finishCaps();
  }
  return loadCampaigns(store);
};
