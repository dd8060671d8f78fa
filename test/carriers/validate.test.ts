import { randomBytes } from "node:crypto";
import { Binary } from "mongodb";
import { expect, test } from "vitest";
import { SECRET_KEY } from "../../cli/demo/campaign.ts";
import { codeCipher } from "../../scripts/lib/ministry/card_code.ts";
import { DAY, scene, times } from "../support/scene.ts";

test("carriers are read as their owners meant them, and codes exactly", async () => {
  const { campaign, ministry, run, expectVerdicts } = await scene();
  ministry.api.addCarrier({ barcode: "/ABC+123", code: " aB驗&=+%" });
  const sealed = await codeCipher(SECRET_KEY).encrypt(" aB驗&=+%");
  for (const card_no of ["abc+123", "／ＡＢＣ＋１２３", "/ABC 123"])
    campaign.carrier("bound", { card_no, card_encrypt: sealed });
  for (const card_encrypt of [new Binary(Buffer.from(sealed)), `${sealed.slice(0, 76)}\n${sealed.slice(76)}\n`]) {
    campaign.carrier("bound", { card_no: "/ABC+123", card_encrypt });
  }
  campaign.carrier("failed wrong_verification_code", { card_no: "/ABC+123", card_encrypt: campaign.seal(" ab驗&=+%") });
  campaign.carrier("failed malformed", { card_encrypt: "" });
  campaign.carrier("needs_review undecryptable", { card_encrypt: "1234" });
  campaign.carrier("needs_review ambiguous", { card_no: ["/ABC+123", "/ABC+124"] });
  await run("validate_carriers");
  await expectVerdicts();
  expect(ministry.calls).toHaveLength(2);
});

test("a wrong secret_key fails the run and touches nothing, even beside codes that fantail stored with it", async () => {
  const { campaign, ministry, attempt, post, records } = await scene({ store: { secret_key: "not the secret" } });
  times(30, () => campaign.carrier(""));
  await post("bind_carrier", { card_no: "/NEW0001", verification_code: "1234" });
  const { error } = await attempt("validate_carriers");
  expect([error.name, error.message]).toEqual(["SetupError", expect.stringContaining("secret_key opens none")]);
  expect(await records.find({ "data.card_no": { $ne: "/NEW0001" } }).toArray()).toEqual(campaign.records);
  expect(ministry.calls).toHaveLength(1);
});

test("a code that will not decrypt is the record's fault once a settled carrier's does", async () => {
  const { campaign, attempt, run } = await scene();
  const id = String(campaign.carrier("", { card_encrypt: campaign.seal("1234", randomBytes(32)) })._id);
  expect((await attempt("validate_carrier", { id })).error.name).toBe("SetupError");
  campaign.carrier("", { gov: { status: "綁定成功" } });
  expect(await run("validate_carrier", { id })).toMatchObject({ status: "needs_review", reason: "undecryptable" });
});

test("a wrong api_key fails the run and no carrier", async () => {
  const { campaign, attempt, run, account, ministry, records } = await scene({ account: { api_key: "not the key" } });
  times(30, () => campaign.carrier(""));
  const { error } = await attempt("validate_carriers");
  expect([error.name, error.message]).toEqual(["SetupError", expect.stringContaining("Check api_key")]);
  expect(await records.countDocuments({ "data.gov.status": "審查中" })).toBe(30);

  account.api_key = `${ministry.api.apiKey}\n`;
  const { batches } = await run("fetch_pending_carriers");
  expect((await run("validate_carrier_batch", { ids: batches[0] })).counts).toMatchObject([
    { status: "bound", count: 30 },
  ]);
});

test("a barcode gets ten wrong codes a day, and its other records wait for the next", async () => {
  const { campaign, run, db, passTime, verdict, callsAbout } = await scene();
  const { card_no, card_encrypt } = campaign.carrier("").data;
  const guess = (index) => campaign.carrier("", { card_no, card_encrypt: campaign.seal(`guess ${index}`) });
  const [first] = times(15, guess);
  const owner = campaign.carrier("", { card_no: card_no.toLowerCase(), card_encrypt });
  const { by_reason } = await run("validate_carriers", { batch_size: 6 });
  expect(by_reason.wrong_verification_code).toBe(10);
  const late = guess(15);
  expect(await run("validate_carrier", { id: String(late._id) })).toMatchObject({ reason: "too_many_wrong_codes" });
  expect(callsAbout(first).filter(({ form }) => form.cardEncrypt.startsWith("guess"))).toHaveLength(10);
  expect(JSON.stringify(await db.collection("fantail_wrong_codes").find().toArray())).not.toContain(card_no);

  await passTime(DAY);
  await db.collection("fantail_wrong_codes").updateMany({}, { $set: { "tries.$[].at": new Date(Date.now() - DAY) } });
  await run("validate_carriers");
  expect([await verdict(owner), await verdict(late)]).toEqual(["bound", "failed wrong_verification_code"]);
});

test("only a wrong code stays counted against its barcode", async () => {
  const { campaign, run, db, expectVerdicts } = await scene();
  times(30, () => campaign.carrier("bound"));
  const wrong = campaign.carrier("failed wrong_verification_code", { card_encrypt: campaign.seal("guess") });
  await run("validate_carriers");
  await expectVerdicts();
  const counted = await db.collection("fantail_wrong_codes").distinct("tries.record");
  expect(counted).toEqual([expect.stringContaining(String(wrong._id))]);
});

test("noes that could not be believed are not counted against their barcodes", async () => {
  const { campaign, ministry, attempt, db } = await scene();
  campaign.carrier("", { gov: { status: "綁定成功" } });
  times(30, () => campaign.carrier(""));
  ministry.misbehave = () => "no";
  expect((await attempt("validate_carriers")).ok).toBe(false);
  expect(await db.collection("fantail_wrong_codes").distinct("tries")).toEqual([]);
});
