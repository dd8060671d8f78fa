// Stores a version of a campaign's rules, or shows what it would change.

import { randomBytes } from "node:crypto";
import { folded } from "../ministry/typed_text.ts";
import { insertNew } from "../mongo/bulk.ts";
import { actingUser } from "../platform/acting_user.ts";
import { InputError } from "../platform/errors.ts";
import { counted, type Report, report } from "../platform/report.ts";
import { log } from "../platform/secrets.ts";
import { ensureIndexes } from "../records/indexes.ts";
import type { Store } from "../records/store.ts";
import type { Change } from "./changes.ts";
import { ENTRY_INDEXES } from "./holders.ts";
import { judgeCampaign } from "./judge_campaign.ts";
import { withLock } from "./lock.ts";
import { type Rules, refuseContradictions, ruleInputs } from "./rule_inputs.ts";
import { type Campaign, campaignId, campaignsIn, isCapped, type Version } from "./store.ts";

export interface Saved {
  name: string;
  version: number;
  dry_run: boolean;
  rules: Rules;
  /** Records whose status, reason or entries changed. */
  changed: number;
  changes: Change[];
  /** The latest first. */
  versions: (Omit<Version, "saved_at"> & { saved_at: string })[];
}

const VERSIONS_SHOWN = 10;

export async function saveCampaign(store: Store, name: string, given: Rules, dryRun: boolean): Promise<Saved & Report> {
  if (!folded(name)) throw new InputError("name", "is required");
  refuseContradictions(given);
  const rules: Rules = JSON.parse(JSON.stringify(given));
  const _id = campaignId(store, name);
  const saved = { rules, saved_at: store.now(), saved_by: actingUser() };
  const { collection } = store.settings;
  const first = {
    _id,
    collection,
    name,
    salt: randomBytes(16).toString("hex"),
    judged_version: 0,
    version: 1,
    ...saved,
  };

  let before = await campaignsIn(store).findOne({ _id });
  const next = (current: Campaign): Campaign => {
    if (current.purged_at)
      throw new InputError("name", `"${current.name}" was purged. A new campaign needs a new name`);
    const isSame = differences(current.rules, rules).length === 0;
    return isSame ? current : { ...current, ...saved, version: current.version + 1, was_capped: isCapped(current) };
  };
  let campaign: Campaign = before ? next(before) : first;
  if (!dryRun) {
    if (!(await ensureIndexes(store, ENTRY_INDEXES))) log("MongoDB has not created the index of entries yet.");
    if (before || (await insertNew(campaignsIn(store), [first])).length > 0) {
      await withLock(store, _id, async ({ campaign: current }) => {
        [before, campaign] = [current, next(current)];
        if (campaign === current) return {};
        await keepVersion(store, current);
        return { ...saved, version: campaign.version, was_capped: campaign.was_capped };
      });
    }
  }
  const changes = (await judgeCampaign(store, campaign, dryRun)).result;
  return saveReport(store, campaign, before, changes, dryRun);
}

type Kept = Version & { _id: string; campaign: string };

async function keepVersion(store: Store, { _id, version, rules, saved_at, saved_by }: Campaign): Promise<void> {
  const kept = { _id: `${_id}/${version}`, campaign: _id, version, rules, saved_at, saved_by };
  await insertNew(store.own<Kept>("campaign_versions"), [kept]);
}

function differences(before: Partial<Rules>, after: Rules): { rule: string; before: string; after: string }[] {
  const shown = (value: unknown): string => [value || []].flat().join(", ");
  return (Object.keys(ruleInputs) as (keyof Rules)[])
    .filter((rule) => JSON.stringify([before[rule] || []].flat()) !== JSON.stringify([after[rule] || []].flat()))
    .map((rule) => ({ rule, before: shown(before[rule]) || "no rule", after: shown(after[rule]) || "no rule" }));
}

async function saveReport(
  store: Store,
  campaign: Campaign,
  before: Campaign | null,
  changes: Change[],
  dry_run: boolean,
): Promise<Saved & Report> {
  const { _id, name, version, rules } = campaign;
  const latest = dry_run ? before : campaign;
  const earlier = await store
    .own<Kept>("campaign_versions")
    .find(
      { campaign: _id, version: { $lt: latest?.version ?? 0 } },
      { sort: { version: -1 }, limit: VERSIONS_SHOWN - 1 },
    )
    .toArray();
  const versions = [latest ?? [], earlier].flat().map(({ version, saved_at, saved_by, rules }) => ({
    version,
    saved_at: saved_at.toISOString(),
    saved_by,
    rules,
  }));
  const rows = differences(before?.rules ?? {}, rules);
  const changed = changes.reduce((sum, { records }) => sum + records, 0);
  const entries = changes.reduce((sum, change) => sum + change.entries, 0);
  const dropped = rows.filter(({ after }) => after === "no rule").map(({ rule }) => rule);
  const start = dry_run
    ? `Dry run, nothing changed. As version ${version} of "${name}",`
    : `${version === before?.version ? "These rules were already" : "Saved"} version ${version} of "${name}":`;
  const summary =
    `${start} ${counted(changed, "record")} ${dry_run ? "would change" : "changed"}` +
    (entries === 0
      ? "."
      : `, for ${counted(Math.abs(entries), "entry", "entries")} ${entries > 0 ? "more" : "fewer"}.`) +
    (dropped.length > 0 ? ` Left empty, and so no longer a rule: ${dropped.join(", ")}.` : "");
  return report(summary, { name, version, dry_run, rules, changed, changes, versions }, [
    { title: "Rules that differ", rows },
    {
      title: dry_run ? "Records that would change" : "Records that changed",
      rows: changes.map((row) => ({ ...row })),
      chart: "records",
    },
    { title: "Versions", rows: versions.map(({ rules: _, ...row }) => row) },
  ]);
}
