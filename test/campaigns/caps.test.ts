// The scripts' own code on a real MongoDB, in this process, so that the caps can be looked at after every write.
import fc from "fast-check";
import { Collection } from "mongodb";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { form as saveForm, main as storeCampaign } from "../../scripts/campaigns/store_campaign.ts";
import { main as checkBatch } from "../../scripts/invoices/check_invoice_batch.ts";
import { main as fetchPending } from "../../scripts/invoices/fetch_pending_invoices.ts";
import { main as decide } from "../../scripts/review/decide_by_hand.ts";
import { DAY, scene, times, until } from "../support/scene.ts";
import { enter, standings } from "./support.ts";

beforeEach(() => {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  return () => log.mockRestore();
});

async function capsScene() {
  const stage = await scene();
  const { settings, account, records } = stage;
  const watch = { caps: undefined, exceeded: [], writes: 0, before: async () => {} };
  const { bulkWrite } = Collection.prototype;
  const spy = vi.spyOn(Collection.prototype, "bulkWrite").mockImplementation(async function (updates, options) {
    if (!JSON.stringify(updates[0]).includes("$$NOW")) return bulkWrite.call(this, updates, options);
    watch.writes += 1;
    // One update at a time, since a job may die between any two.
    let matchedCount = 0;
    for (const update of updates) {
      await watch.before();
      matchedCount += (await bulkWrite.call(this, [update], options)).matchedCount;
      watch.exceeded.push(...exceeded(await records.find({ "data.gov.status": "審核通過" }).toArray(), watch.caps));
    }
    return { matchedCount } as never;
  });
  onTestFinished(() => spy.mockRestore());
  const idsOf = (made) => made.map(({ _id }) => String(_id));
  return {
    ...stage,
    watch,
    saveRules(rules) {
      const args = { invoice_store: settings, name: "tea", amount_per_entry: 100, ...rules };
      return storeCampaign(...(Object.keys(saveForm.input.shape).map((name) => args[name]) as [never, string]));
    },
    check: (made) => checkBatch(settings as never, account as never, idsOf(made)),
    reject: (made) => decide(settings as never, "reject", idsOf(made)),
  };
}

function exceeded(approved, caps): string[] {
  const sums = new Map();
  const add = (key, count, most) => {
    sums.set(key, (sums.get(key) ?? 0) + count);
    return sums.get(key) > most ? [key] : [];
  };
  return approved.flatMap(({ data, fantail }) => [
    ...add(data.userId, fantail.entries, caps?.max_entries_per_person),
    ...add(`${data.userId} ${data.invDate}`, 1, caps?.max_invoices_per_person_per_day),
  ]);
}

/** Hands out entries one at a time, which is not how fantail does it. */
function oneByOne(receipts, caps): string[] {
  const tickets = [];
  return receipts.map((receipt) => {
    const { person, day, amount, isRejected } = receipt;
    if (isRejected) return "rejected rejected_by_hand";
    if (amount < 100) return "rejected below_minimum";
    const own = () => tickets.filter((ticket) => ticket.person === person);
    const thatDay = new Set(own().filter((ticket) => ticket.day === day)).size;
    for (let left = amount; left >= 100 && thatDay < (caps.max_invoices_per_person_per_day ?? 99); left -= 100) {
      if (own().length < (caps.max_entries_per_person ?? 999)) tickets.push(receipt);
    }
    const count = tickets.filter((ticket) => ticket === receipt).length;
    return count > 0 ? `approved ${count}` : "rejected over_limit";
  });
}

const anyCaps = fc.record({
  max_entries_per_person: fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined }),
  max_invoices_per_person_per_day: fc.option(fc.integer({ min: 1, max: 2 }), { nil: undefined, freq: 3 }),
});

const anyReceipt = fc.record({
  person: fc.constantFrom("ann", "bo"),
  day: fc.constantFrom(10, 11, 12),
  amount: fc.integer({ min: 60, max: 450 }),
  turn: fc.nat(5),
  isRejected: fc.constantFrom(false, false, false, false, true),
});

test("entries do not depend on the order of checking, and no cap is exceeded at any moment", async () => {
  const stage = await capsScene();
  const { campaign, db, watch } = stage;
  const receipts = fc.array(anyReceipt, { minLength: 8, maxLength: 14 });
  const property = fc.asyncProperty(anyCaps, anyCaps, receipts, async (caps, laterCaps, receipts) => {
    await Promise.all(["Data", "fantail_campaigns"].map((name) => db.collection(name).deleteMany({})));
    watch.caps = caps;
    await stage.saveRules(caps);
    const made = receipts.map(({ person, day, amount }) => enter(campaign, person, amount, { day: daysAgo(day) }));
    await stage.save();
    const inTurn = (turn) => made.filter((_, at) => receipts[at].turn === turn).reverse();
    await Promise.all([0, 1, 2].map((turn) => stage.check(inTurn(turn))));
    const rejected = made.filter((_, at) => receipts[at].isRejected);
    await Promise.all([...[3, 4, 5].map((turn) => stage.check(inTurn(turn))), rejected[0] && stage.reject(rejected)]);
    expect(await standings(stage, made)).toEqual(oneByOne(receipts, caps));
    expect(watch.exceeded).toEqual([]);

    watch.caps = undefined;
    const preview = await stage.saveRules({ ...laterCaps, dry_run: true });
    expect((await stage.saveRules(laterCaps)).changed).toBe(preview.changed);
    expect(await standings(stage, made)).toEqual(oneByOne(receipts, laterCaps));
  });
  await fc.assert(property, { seed: 13, numRuns: 12, endOnFailure: true });
  expect(watch.writes).toBeGreaterThan(50);
});

test("a run checks each person's invoices oldest first, so that nobody is told of entries that they then lose", async () => {
  const stage = await capsScene();
  await stage.saveRules({ max_entries_per_person: 2 });
  const made = times(24, (at) => enter(stage.campaign, `user-${at % 3}`, 100));
  await stage.records.insertMany(made.toReversed());
  const { batches } = await fetchPending(stage.settings as never, false, 100, 8);
  await Promise.all(batches.map((ids) => checkBatch(stage.settings as never, stage.account as never, ids, false, 1)));
  expect(await standings(stage, made)).toEqual(times(24, (at) => (at < 6 ? "approved 1" : "rejected over_limit")));
  expect(await stage.records.countDocuments({ "fantail.history.1": { $exists: true } })).toBe(0);
});

test("a job that stops between taking entries and giving them exceeds no cap, and writes nothing when it wakes", async () => {
  const stage = await capsScene();
  const { campaign, db, watch, settings } = stage;
  watch.caps = { max_entries_per_person: 3 };
  await stage.saveRules(watch.caps);
  const made = [enter(campaign, "ann", 300), enter(campaign, "ann", 300)];
  await stage.save();
  await stage.check([made[1]]);

  let [steps, wake] = [0, undefined];
  watch.before = () => (++steps === 2 ? new Promise((resolve) => (wake = resolve)) : undefined);
  const frozen = stage.check([made[0]]).catch((error) => error);
  await until(() => wake);
  expect(await standings(stage, made)).toEqual(["pending", "rejected over_limit"]);
  // The next run waits for the lock to run out, and gives the room back.
  await fetchPending(settings as never);
  expect(await standings(stage, made)).toEqual(["pending", "approved 3"]);
  wake();
  expect((await frozen).message).toMatch(/lost the campaign's lock/);
  expect(await standings(stage, made)).toEqual(["pending", "approved 3"]);

  await stage.passTime(DAY);
  await stage.check([made[0]]);
  expect(await standings(stage, made)).toEqual(["approved 3", "rejected over_limit"]);
  expect(watch.exceeded).toEqual([]);
  expect(await db.collection("fantail_campaigns").findOne()).toMatchObject({ unsettled: [] });
});

test("a check under way writes no verdict by rules that have changed, and a save that died is finished", async () => {
  const stage = await capsScene();
  const { campaign, ministry, watch, settings } = stage;
  const made = [enter(campaign, "ann", 300), enter(campaign, "bo", 300)];
  await stage.save();
  // The first save, and then a change.
  for (const [at, rules] of [{ amount_per_entry: 300 }, {}].entries()) {
    ministry.misbehave = () => ({ delayMs: 700 });
    const checking = stage.check([made[at]]);
    await until(() => ministry.calls.length > at);
    await stage.saveRules(rules);
    await checking;
    expect((await standings(stage, made))[at]).toMatch(/^pending|^approved [13]$/);
    await stage.check([made[at]]);
  }
  expect(await standings(stage, made)).toEqual(["approved 3", "approved 3"]);
  expect(ministry.calls).toHaveLength(2);

  watch.before = () => Promise.reject(new Error("The connection is gone."));
  await expect(stage.saveRules({ min_amount: 500 })).rejects.toThrow("gone");
  watch.before = async () => {};
  await fetchPending(settings as never);
  expect(await standings(stage, made)).toEqual(["rejected below_minimum", "rejected below_minimum"]);
});

test("a record that MongoDB refuses to change fails the save by its id, and stops no later run", async () => {
  const stage = await capsScene();
  const made = [enter(stage.campaign, "ann", 300), enter(stage.campaign, "bo", 300)];
  await stage.save();
  await stage.saveRules({});
  await stage.check(made);
  const validator = { $or: [{ "data.userId": "bo" }, { "fantail.lease": { $exists: false } }] };
  await stage.db.command({ collMod: "Data", validator });
  await expect(stage.saveRules({ min_amount: 500 })).rejects.toThrow(`refused to change some records (${made[0]._id})`);
  expect(await standings(stage, made)).toEqual(["approved 3", "rejected below_minimum"]);
  expect(await fetchPending(stage.settings as never)).toMatchObject({ due: 0 });
});
