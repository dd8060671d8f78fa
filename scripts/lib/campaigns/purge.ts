// Ends a campaign: its people are erased, and its counts and draws stay.

import type { ObjectId } from "mongodb";
import { inChunks } from "../mongo/bulk.ts";
import { InputError } from "../platform/errors.ts";
import { counted, type Report, report } from "../platform/report.ts";
import { openQueue, PENDING_INVOICES } from "../records/context.ts";
import { type Store, workingFields } from "../records/store.ts";
import { writeVerdicts } from "../records/write_verdicts.ts";
import { type Erased, eraseRecords } from "../verify/people/erase.ts";
import { roundsOf } from "./draw_rounds.ts";
import { winnerRecordIds } from "./draw_standing.ts";
import { recordsOf } from "./holders.ts";
import { settleCampaign } from "./judge_campaign.ts";
import { type Campaign, campaignsIn, campaignWithRecords, ENTRY_PERSON, spellingsOf } from "./store.ts";

export interface Purged extends Erased {
  campaign: string;
  dry_run: boolean;
  /** The winners whose details are still stored. */
  winners_kept: number;
}

export async function purgeCampaign(
  store: Store,
  input: { campaign: string; winners: boolean; dry_run: boolean },
): Promise<Purged & Report> {
  const { dry_run } = input;
  const campaign = await campaignWithRecords(store, input.campaign);
  const undrawn = (await roundsOf(store, campaign)).find(({ draw }) => !draw);
  if (undrawn) {
    throw new InputError(
      "campaign",
      `round "${undrawn.name}" is closed but not drawn, and nobody could reach its winners`,
    );
  }
  if (!dry_run && !campaign.purged_at) {
    // An erased record is never judged again, so its counts must be final.
    await settleCampaign(store, campaign);
    await campaignsIn(store).updateOne({ _id: campaign._id }, { $set: { purged_at: store.now() } });
  }
  const kept = input.winners ? { people: 0, ids: [] } : await winnersRecords(store, campaign);
  const filter = { [store.path.campaign]: { $in: spellingsOf(campaign) }, _id: { $nin: kept.ids } };
  if (!dry_run) await rejectUndecided(store, campaign, kept.ids);
  const erased = await eraseRecords(store, filter, { dryRun: dry_run, job: campaign._id });
  const carriers = erased.carriers > 0 ? ` and ${counted(erased.carriers, "carrier")}` : "";
  const summary =
    `${dry_run ? "Dry run, nothing changed. A purge would erase" : "Erased"} the people of ` +
    `${counted(erased.invoices, "invoice")}${carriers} in "${campaign.name}"` +
    (kept.people > 0 ? `, but not its ${counted(kept.people, "winner")}.` : ".") +
    " Files under file_root are not touched: delete unmasked exports and winners-private.csv yourself.";
  return report(summary, { campaign: campaign.name, dry_run, ...erased, winners_kept: kept.people });
}

/** Or they would go on to spend calls and reviewers' time, and gain entries that no draw can use. */
async function rejectUndecided(store: Store, campaign: Campaign, kept: ObjectId[]): Promise<void> {
  const context = await openQueue(store, PENDING_INVOICES, { dryRun: false });
  const undecided = { [store.path.status]: context.words.anyOf("pending", "needs_review"), _id: { $nin: kept } };
  const found = store.records.find(recordsOf(store, campaign, undecided), { projection: workingFields(store) });
  const verdict = { status: "rejected", reason: "campaign_ended", entries: 0 } as const;
  for await (const records of inChunks(found, 1000)) {
    const outcomes = records.map((record) => ({ record, ...verdict }));
    await writeVerdicts(context, outcomes, {});
  }
}

/** All of a winner's records that have an entry, so that the winner still counts as one person. */
async function winnersRecords(store: Store, campaign: Campaign): Promise<{ people: number; ids: ObjectId[] }> {
  const won = await winnerRecordIds(store, campaign);
  const people = await store.records.distinct(ENTRY_PERSON, {
    _id: { $in: won },
    "fantail.erased": { $exists: false },
  });
  const theirs = recordsOf(store, campaign, { [ENTRY_PERSON]: { $exists: true, $in: people } });
  return { people: people.length, ids: [...won, ...(await store.records.distinct("_id", theirs))] };
}
