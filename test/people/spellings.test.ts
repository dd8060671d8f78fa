import { Long, ObjectId, UUID } from "mongodb";
import { expect, test } from "vitest";
import { inChunks } from "../../scripts/lib/mongo/bulk.ts";
import { erasePerson, eraseRecords } from "../../scripts/lib/verify/people/erase.ts";
import { findRecords } from "../../scripts/lib/verify/people/find.ts";
import { inProcess } from "../intake/support.ts";
import { scene, times } from "../support/scene.ts";

async function stored(...people) {
  const stage = await scene();
  const made = people.map((details) => stage.campaign.submit("", stage.campaign.unissued(), details));
  await stage.save();
  const { open } = await inProcess(stage);
  return { ...stage, made, open, find: (criteria) => open((store) => findRecords(store, { limit: 9, ...criteria })) };
}

test("lookups and erasures find a member id of any type, and a phone with a note", async () => {
  const ids = [new ObjectId(), new UUID(), Long.fromString("9007199254740993"), 77];
  const phones = ["0912345002 (公司)", "手機 +886 912345002", "0912345002", "0912+345+002", "0912345002 #12"];
  const { open, find } = await stored(...ids.map((userId) => ({ userId })), ...phones.map((phone) => ({ phone })));
  const erase = async (field, typed) =>
    (await open((store) => erasePerson(store, field, typed, { dryRun: false }))).invoices;
  for (const user_id of ids.map(String)) {
    expect([user_id, (await find({ user_id })).total, await erase("user_id", user_id)]).toEqual([user_id, 1, 1]);
  }
  expect([(await find({ phone: "0912345002" })).total, await erase("phone", "0912345002")]).toEqual([3, 4]);
});

test("an erasure that is cut short gives the rest the same pseudonym, and then forgets how", async () => {
  const { open, made, db, records } = await stored({ userId: "U1" }, { userId: "U1" });
  const erase = () => open((store) => eraseRecords(store, {}, { dryRun: false, job: "tea" }));
  const validator = { $or: [{ _id: made[0]._id }, { "fantail.erased": { $exists: false } }] };
  await db.command({ collMod: "Data", validator });
  await expect(erase()).rejects.toThrow(/validation/);
  await db.command({ collMod: "Data", validator: {} });
  expect((await erase()).invoices).toBe(1);
  expect(await records.distinct("fantail.erased.person")).toHaveLength(1);
  expect(await db.collection("fantail_chores").distinct("secret")).toEqual([]);
});

test("a lookup by campaign, status or reason gives the last registered, in an index's order", async () => {
  const { find, made, records, db } = await stored(...times(30, () => ({ campaign: "tea" })));
  for (const [at, { _id }] of made.entries()) {
    const verdict = at % 2 ? { "fantail.check.reason": "timeout" } : {};
    await records.updateOne({ _id }, { $set: { created_timestamp: new Date(1.7e12 - at * 1000), ...verdict } });
  }
  await db.command({ profile: 2 });
  const newest = async (criteria) => (await find({ ...criteria, limit: 1 })).records.map(({ id }) => id);
  expect([
    await newest({ campaign: ["tea"] }),
    await newest({ status: "pending" }),
    await newest({ reason: "timeout" }),
  ]).toEqual([0, 0, 1].map((at) => [String(made[at]._id)]));
  await db.command({ profile: 0 });
  const reads = await db.collection("system.profile").find({ "command.find": "Data", nreturned: 1 }).toArray();
  expect(reads.map(({ hasSortStage, docsExamined }) => [!!hasSortStage, docsExamined])).toEqual(
    times(3, () => [false, 1]),
  );
  // No campaign is saved, so the field is the team's own.
  expect((await find({ status: "pending" })).records[0]).not.toHaveProperty("entries");
  await expect(inChunks(records.find().map(String), 5).next()).rejects.toThrow(/cursor's map/);
});
