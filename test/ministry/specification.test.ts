import { expect, test } from "vitest";
import { readLeftQr } from "../../scripts/lib/ministry/qr.ts";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { scene, times } from "../support/scene.ts";

test.each([
  ["https://wwwtest-api.einvoice.nat.gov.tw", "https://wwwtest-api.einvoice.nat.gov.tw/PB2CAPIVAN"],
  ["https://api.einvoice.nat.gov.tw/ ", "https://api.einvoice.nat.gov.tw/PB2CAPIVAN"],
  ["https://api.einvoice.nat.gov.tw/pb2capivan/invapp/InvApp", "https://api.einvoice.nat.gov.tw/PB2CAPIVAN"],
  ["https://proxy.example/mof", "https://proxy.example/mof"],
])("base_url %s is %s", (base_url, meant) => {
  expect(twEinvoice.parse({ app_id: "an app id", base_url }).base_url).toBe(meant);
});

test("a retired carrier version is named; the current one binds, at a bare host, and fails an unknown barcode", async () => {
  const { campaign, attempt, run, account, expectVerdicts } = await scene({ account: { carrier_api_version: 1 } });
  account.base_url = new URL(account.base_url).origin;
  times(2, () => campaign.carrier("bound"));
  campaign.carrier("failed wrong_verification_code", { card_no: "/NOBODY1" });
  const { error } = await attempt("validate_carriers", { dry_run: true });
  expect(error.message).toContain("version 1.0 of qryCarrierAgg, set carrier_api_version");
  account.carrier_api_version = undefined;
  await run("validate_carriers");
  await expectVerdicts();
});

test("QR codes that stray from the standard give their values, and a proof only if it has the standard's length", () => {
  const qr = (date, checkField) => `XY00112233${date}09870000005a0000005f0000000012345675${checkField}`;
  const invoice = { number: "XY00112233", day: "2025-12-31", random: "0987" };
  const encrypt = "abcdefghijklmnopqrstuv==";
  for (const date of ["20251231", "1141231"]) {
    for (const end of ["", " \n", ":**********:1:1:1:"]) {
      expect(readLeftQr(qr(date, encrypt + end))).toEqual({ invoice, proof: { encrypt, seller_id: "12345675" } });
    }
    expect(readLeftQr(qr(date, `${btoa(encrypt)}**********:0:1:1`))).toEqual({ invoice });
  }
});
