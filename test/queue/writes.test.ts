// What a verdict's write must get right, whatever a form has stored and a seller has written.
import { BSON, BSONRegExp, Decimal128, Double, Long } from "mongodb";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { termOf } from "../../scripts/lib/ministry/term.ts";
import { sentenceForShopper } from "../../scripts/lib/records/reasons.ts";
import { scene, times, until } from "../support/scene.ts";

const fields = (...pairs) => ({ $arrayToObject: [pairs] });

/** Expressions, since the driver would change or refuse these values on their way in too. */
const UNSPEAKABLE = [
  fields(["b", 1], ["1", 2]),
  fields(["_bsontype", "Long"]),
  fields(["toString", 1], ["valueOf", 1], ["toJSON", 1]),
  fields(["__proto__", fields(["_bsontype", "Long"], ["toString", 1])]),
  { $literal: new BSONRegExp("(?#a comment)x") },
  { $toDate: Long.MAX_VALUE },
];

test("a value that JavaScript cannot hand back as it is stored stops no run, and gets its verdict", async () => {
  const { campaign, ministry, records, save, run, expectVerdicts } = await scene();
  const odd = UNSPEAKABLE.flatMap((value) => {
    const listed = campaign.issued({ day: daysAgo(200) });
    const changes = [
      ...["invNum", "invDate", "random_number"].map((field) => [
        campaign.submit("rejected malformed", campaign.issued()),
        { [`data.${field}`]: value },
      ]),
      [campaign.submit("approved", listed), { "data.invNum": [listed.number, value] }],
      [campaign.carrier("failed malformed"), { "data.card_no": value }],
      [campaign.carrier("needs_review undecryptable"), { "data.card_encrypt": [value, value] }],
    ];
    campaign.submit("rejected duplicate", listed);
    return changes;
  });
  await save();
  for (const [{ _id }, $set] of odd) await records.updateOne({ _id }, [{ $set }]);
  await run("verify_invoices", { batch_size: 10, parallelism: 1 });
  await run("validate_carriers");
  await expectVerdicts();

  const term = termOf(daysAgo(200));
  ministry.api.addDraw({ term, special: "87654321", grand: "76543210", first: ["55551777", "44444010", "33333333"] });
  await run("check_prizes", { term });
  expect(await records.countDocuments({ "fantail.prize.term": term })).toBe(UNSPEAKABLE.length);
  expect((await run("list_for_review")).total).toBe(UNSPEAKABLE.length);
});

test("the other fields keep their bytes", async () => {
  const { campaign, records, run, verdict } = await scene();
  const others = { $ref: "$data", "a.b": new Double(1), n: Long.fromInt(1), d: new Decimal128("1.10"), nested: [[{}]] };
  const record = Object.assign(campaign.submit("", campaign.issued(), { others }), { $top: "$$ROOT", "x.y": others });
  await run("verify_invoices");
  expect(await verdict(record)).toBe("approved");
  const { fantail, ...stored } = await records.findOne({}, { promoteValues: false });
  const bytes = (whole) => BSON.serialize({ ...whole, updated_timestamp: 0, data: { ...whole.data, gov: 0 } });
  expect(bytes(stored)).toEqual(bytes(record));
});

test("each record of a group gets its own receipt, and a dollar sign stays text", async () => {
  const { campaign, run, read } = await scene();
  const item = (description) => ({ description, quantity: "1", unitPrice: "1", amount: "1" });
  const made = times(300, (n) => campaign.submit("", campaign.issued({ items: [item(`$data.n${n}`)] })));
  const odd = campaign.submit("", campaign.issued({ status: "$$ROOT" }));
  await run("verify_invoices");
  await run("review_records", { action: "reject", ids: [String(odd._id)], note: "$data.name" });
  const stored = await Promise.all(made.map(read));
  expect(stored.map(({ fantail }) => fantail.receipt.items[0].description)).toEqual(times(300, (n) => `$data.n${n}`));
  expect(await read(odd)).toMatchObject({
    data: { gov: { gov_status: "$$ROOT" } },
    fantail: { history: [{ reason: "other_status" }, { note: "$data.name", replaced: { gov_status: "$$ROOT" } }] },
  });
});

test("receipts that together pass MongoDB's 16 MB are all kept", async () => {
  const { campaign, run, expectVerdicts, ministry } = await scene();
  const items = times(4000, () => ({ description: "茶".repeat(250), quantity: "1", unitPrice: "1", amount: "1" }));
  times(20, () => campaign.submit("approved", campaign.issued({ items })));
  ministry.misbehave = () => ({ delayMs: 200 });
  await run("verify_invoices", { concurrency: 20 });
  await expectVerdicts();
});

test("a decision does not overwrite a gov that is no object", async () => {
  const { campaign, attempt, read, verdict } = await scene();
  const [odd, plain] = [
    campaign.submit("", campaign.issued(), { gov: "a note" }),
    campaign.submit("", campaign.issued()),
  ];
  const { error } = await attempt("review_records", { action: "reject", ids: [String(odd._id), String(plain._id)] });
  expect(error.message).toContain(String(odd._id));
  expect([await read(odd), await verdict(plain)]).toEqual([odd, "rejected rejected_by_hand"]);
});

test("a record that the collection's validator already refuses stops no other, in any flow, and is named", async () => {
  const { campaign, ministry, db, records, save, attempt } = await scene();
  const day = daysAgo(200);
  const term = termOf(day);
  ministry.api.addDraw({ term, special: "87654321", grand: "76543210", first: ["55551777", "44444010", "33333333"] });
  const pending = times(12, (n) => campaign.submit("", campaign.issued({ day }), n === 0 ? { email: null } : {}));
  const approved = campaign.submit("", campaign.issued({ day }), { email: null, gov: { status: "審核通過" } });
  await save();
  await db.command({ collMod: "Data", validator: { "data.email": { $type: "string" } } });
  const ids = pending.map(({ _id }) => String(_id));
  for (const [flow, args, refused, done] of [
    ["verify_invoices", {}, pending[0], { "fantail.receipt": { $exists: true } }],
    ["check_prizes", { term }, approved, { "fantail.prize.term": term }],
    ["review_records", { action: "reject", ids }, pending[0], { "data.gov.reason": "rejected_by_hand" }],
  ]) {
    expect((await attempt(flow, args)).error).toEqual({
      name: "SetupError",
      message: expect.stringContaining(`(${refused._id})`),
    });
    expect(await records.countDocuments(done)).toBe(11);
  }
});

test("a correction to a number's fraction during the call wins", async () => {
  const { campaign, ministry, start, records, verdict } = await scene({ store: { invoice_date_from: undefined } });
  const record = campaign.submit("", campaign.issued({ day: "2026-11-11" }), { invDate: 115.1112 });
  ministry.misbehave = () => ({ delayMs: 1500 });
  const { done } = await start("verify_invoices");
  await until(() => ministry.calls.length === 1);
  await records.updateOne({ _id: record._id }, { $set: { "data.invDate": 115.1111 } });
  await done;
  expect(await verdict(record)).toBe("pending");
});

test("a corrected record that is now too young no longer shows its old reason", async () => {
  const { campaign, run, read } = await scene();
  const gov = { status: "審查中", reason: "malformed", error_msg: "資料格式不正確" };
  const record = campaign.submit("", campaign.issued({ day: daysAgo(0) }), { gov });
  await run("verify_invoices");
  expect((await read(record)).data.gov).toMatchObject({
    reason: "too_young",
    error_msg: sentenceForShopper("too_young"),
  });
});
