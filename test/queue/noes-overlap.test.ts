// A row of noes is undone while other work on its invoices is under way. Each test holds a job at one point.
import { expect, onTestFinished, test } from "vitest";
import { loadCampaigns } from "../../scripts/lib/campaigns/entries.ts";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { PENDING_INVOICES } from "../../scripts/lib/records/context.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { checkInvoices } from "../../scripts/lib/verify/check.ts";
import { batchStep } from "../../scripts/lib/verify/steps.ts";
import { MINUTE, scene, times, until } from "../support/scene.ts";

/** A place where a job stops until it is let go. */
function gate() {
  const state = { isReached: false, isOpen: false };
  const open = () => {
    state.isOpen = true;
  };
  onTestFinished(open);
  const stop = () => {
    state.isReached = true;
    return until(() => state.isOpen);
  };
  return { stop, open, reached: () => until(() => state.isReached) };
}

/** The ministry says no to everything. One invoice has an owner and a later copy, and twenty others make a row. */
async function lyingMinistry() {
  const made = await scene();
  const { campaign, ministry, settings, account, save, run, passTime, expectVerdicts } = made;
  const batch = (records, changes = (_checker) => ({})) => {
    const input = {
      invoice_store: invoiceStore.parse(settings),
      tw_einvoice: twEinvoice.parse(account),
      ids: records.map(({ _id }) => String(_id)),
      ...{ dry_run: false, concurrency: 1, request_timeout: 20 },
    };
    return batchStep(PENDING_INVOICES, input, async (context, calls) => {
      const checker = await checkInvoices(loadCampaigns)(context, calls);
      return { ...checker, ...changes(checker) };
    });
  };
  const controls = times(3, () => campaign.submit("approved", campaign.issued()));
  await save();
  await batch(controls);
  const invoice = campaign.issued();
  const [owner, copy] = ["approved", "rejected duplicate"].map((verdict) => campaign.submit(verdict, invoice));
  const row = times(20, () => campaign.submit("approved", campaign.issued()));
  await save();
  ministry.calls.length = 0;
  ministry.misbehave = () => "no";
  const expectRecovery = async () => {
    ministry.misbehave = () => undefined;
    await passTime(2 * MINUTE);
    await run("verify_invoices");
    await expectVerdicts();
  };
  return { ...made, batch, owner, copy, row, expectRecovery };
}

const DISBELIEF = "known to be good";

test("another job's verdict from a no is not written after that no is undone", async () => {
  const { batch, owner, copy, row, expectRecovery } = await lyingMinistry();
  await batch([copy]);
  const beforeWrite = gate();
  const other = batch([owner], ({ write }) => ({ write: (all) => beforeWrite.stop().then(() => write(all)) }));
  await beforeWrite.reached();
  await expect(batch(row)).rejects.toThrow(DISBELIEF);
  beforeWrite.open();
  await other;
  await expectRecovery();
});

test("nor is that of the job which undoes it", async () => {
  const { ministry, batch, owner, copy, row, expectRecovery } = await lyingMinistry();
  await batch([...row.slice(1, -1), copy]);
  ministry.calls.length = 0;
  const lateForOwner = ({ plan }) => ({
    async plan(groups) {
      // By then the row's last no has been asked for, and a control.
      if (groups.flat().some(({ _id }) => _id.equals(owner._id))) await until(() => ministry.calls.length > 1);
      return plan(groups);
    },
  });
  await expect(batch([row[0], owner], lateForOwner)).rejects.toThrow(DISBELIEF);
  await expectRecovery();
});

test("a no that is stored after its row was undone, by a job that then dies, is no fact", async () => {
  const { batch, owner, row, expectRecovery } = await lyingMinistry();
  const [beforeWrite, death] = [gate(), gate()];
  const other = batch([owner], ({ write }) => ({
    async write(outcomes) {
      await beforeWrite.stop();
      const written = await write(outcomes);
      await death.stop();
      return written;
    },
  })).catch(() => {});
  await beforeWrite.reached();
  await expect(batch(row)).rejects.toThrow(DISBELIEF);
  beforeWrite.open();
  await death.reached();
  await expectRecovery();
  death.open();
  await other;
});

test("a job that began before the row was disbelieved rejects nobody, not even for a moment", async () => {
  const { batch, owner, row, read, expectRecovery } = await lyingMinistry();
  const beforeCall = gate();
  const other = batch([owner], ({ plan }) => ({ plan: (groups) => beforeCall.stop().then(() => plan(groups)) }));
  await beforeCall.reached();
  await expect(batch(row)).rejects.toThrow(DISBELIEF);
  beforeCall.open();
  await expect(other).rejects.toThrow(DISBELIEF);
  expect((await read(owner)).fantail.history).toBeUndefined();
  await expectRecovery();
});
