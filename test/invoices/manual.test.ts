import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { REASONS } from "../../scripts/lib/records/reasons.ts";
import { example, examples } from "../support/manual.ts";
import { scene } from "../support/scene.ts";

const PAGE = "docs/invoices.md";

test("the page's commands work, in its order", async () => {
  const { campaign, ministry, run, records, expectVerdicts } = await scene();
  ministry.api.addDraw({ term: "11204", special: "87654321", grand: "76543210", first: ["55551777"] });
  const requeued = campaign.submit("pending", campaign.issued());
  const doubtful = campaign.submit("approved", campaign.issued({ businessBuyer: true }));
  campaign.carrier("bound", {}, [campaign.unissued()]);
  const commands = examples(PAGE).flatMap(({ code }) => [
    ...code.matchAll(/^npx fantail run (\w+)(?: --args '(.*)')?/gm),
  ]);
  expect(commands).toHaveLength(10);
  for (const [, name, args = "{}"] of commands) {
    const runId = (await records.findOne({ _id: requeued._id }))?.fantail?.run_id;
    const { summary } = await run(
      name,
      JSON.parse(args.replace("RECORD_ID", String(doubtful._id)).replace("RUN_ID", runId)),
    );
    expect(summary, name).toEqual(expect.any(String));
  }
  await expectVerdicts();
  expect(await records.countDocuments({ tag: "invoice_carrier" })).toBe(1);
});

test("its resources are valid, and it names every field and every reason", () => {
  const resources = JSON.parse(example(PAGE, '"f/fantail/invoice_store"'));
  expect(invoiceStore.parse(resources["f/fantail/invoice_store"]).collection).toBe("Data");
  expect(twEinvoice.parse(resources["f/fantail/tw_einvoice"]).requests_per_second).toBe(2);
  const names = [REASONS, invoiceStore.shape, twEinvoice.shape].flatMap(Object.keys);
  expect(names.filter((name) => !readFileSync(PAGE, "utf8").includes(`\`${name}\``))).toEqual([]);
});
