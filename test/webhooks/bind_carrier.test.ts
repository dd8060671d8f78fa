import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { SECRET_KEY } from "../../cli/demo/campaign.ts";
import { codeCipher, readSealed } from "../../scripts/lib/ministry/card_code.ts";
import { MINUTE, scene, times } from "../support/scene.ts";

const CARRIER = { barcode: "/ABC+123", code: "Code&1 +x" };
const FIELDS = {
  card_no: "/abc+123",
  verification_code: CARRIER.code,
  user_id: "7",
  name: "Shopper 1",
  email: "shopper1@example.com",
};

test.each([{ as: "json" }, { as: "form", route: "fantail/bind_carrier" }])(
  "the code is stored encrypted, with a salt of its own: %o",
  async (options) => {
    const { ministry, post, records, db } = await scene();
    ministry.api.addCarrier(CARRIER);
    expect(await post("bind_carrier", FIELDS, options)).toMatchObject({
      status: 200,
      body: { status: "bound", status_word: "綁定成功" },
    });
    const record = await records.findOne();
    expect(record).toMatchObject({ tag: "carrier", data: { card_no: "/ABC+123", userId: "7", name: "Shopper 1" } });
    const sealed = readSealed(record.data.card_encrypt);
    expect(await codeCipher(SECRET_KEY).decrypt(sealed)).toBe(CARRIER.code);
    expect(sealed.subarray(0, 32)).not.toEqual(createHash("sha256").update(SECRET_KEY).digest());
    for (const collection of await db.collections())
      expect(JSON.stringify(await collection.find().toArray())).not.toContain("Code&");
  },
);

test("it runs from the form too", async () => {
  const { ministry, run } = await scene();
  ministry.api.addCarrier(CARRIER);
  expect((await run("bind_carrier", FIELDS)).status).toBe("bound");
});

test("a repeat makes one record, a wrong code blocks nobody, and a code that is changed back binds again", async () => {
  const { ministry, post, run, records, passTime } = await scene();
  const carrier = ministry.api.addCarrier({ ...CARRIER });
  const bind = async (fields = {}) => (await post("bind_carrier", { ...FIELDS, ...fields })).body;
  expect(await bind({ verification_code: "code&1 +X" })).toMatchObject({
    status: "failed",
    reason: "wrong_verification_code",
  });
  const ids = new Set((await Promise.all(times(3, () => bind()))).map(({ id }) => id));
  expect([
    ids.size,
    await records.countDocuments(),
    await records.countDocuments({ "data.gov.status": "綁定成功" }),
  ]).toEqual([1, 2, 1]);

  carrier.code = "changed";
  await run("sync_carrier_invoices");
  carrier.code = CARRIER.code;
  const calls = ministry.calls.length;
  expect([(await bind()).status, ministry.calls.length]).toEqual(["failed", calls]);
  await passTime(MINUTE, ["updated_timestamp"]);
  const again = await bind();
  expect([again.status, ids.has(again.id)]).toEqual(["bound", true]);

  await run("review_records", { action: "reject", ids: [again.id] });
  await passTime(MINUTE, ["updated_timestamp"]);
  expect(await bind()).toMatchObject({ id: again.id, reason: "rejected_by_hand" });
});

test("bad input stores nothing, and a reference stays the text that it is", async () => {
  const { post, records, ministry, settings } = await scene();
  for (const [field, value] of [
    ["card_no", "/ABC"],
    ["verification_code", " "],
    ["user_id", { $gt: "" }],
  ]) {
    expect(await post("bind_carrier", { ...FIELDS, [field]: value })).toMatchObject({ status: 400, body: { field } });
  }
  expect((await post("bind_carrier", { ...FIELDS, name: "x".repeat(50_000) })).status).toBe(413);
  expect(await records.countDocuments()).toBe(0);

  const reference = "$res:f/fantail/tw_einvoice";
  await post("bind_carrier", { ...FIELDS, name: reference, verification_code: "$WM_TOKEN" });
  expect([(await records.findOne()).data.name, ministry.calls[0].form.cardEncrypt]).toEqual([reference, "$WM_TOKEN"]);

  settings.secret_key = undefined;
  expect((await post("bind_carrier", FIELDS)).status).toBe(503);
});

test("a request that Windmill cannot hand to the preprocessor is stored by the error handler", async () => {
  const { post, records, ministry } = await scene();
  ministry.api.addCarrier(CARRIER);
  const { status, body } = await post("bind_carrier", { ...FIELDS, name: "$var:f/nothing/here" });
  expect([status, body.status, (await records.findOne()).data.name]).toEqual([200, "bound", "$var:f/nothing/here"]);
});
