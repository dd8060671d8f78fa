import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { filesUnder } from "../../cli/sources.ts";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { DEFAULT_PATHS } from "../../scripts/lib/records/fields.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { REASONS } from "../../scripts/lib/records/reasons.ts";
import { example, examples } from "../support/manual.ts";
import { scene } from "../support/scene.ts";

const PAGE = "docs/invoices.md";

test("the commands of the pages on invoices and review work, in their order", async () => {
  const { campaign, run, records, expectVerdicts } = await scene();
  const requeued = campaign.submit("pending", campaign.issued());
  const doubtful = campaign.submit("approved", campaign.issued({ businessBuyer: true }));
  const commands = [PAGE, "docs/review.md"]
    .flatMap(examples)
    .flatMap(({ code }) => [...code.matchAll(/^npx fantail run (\w+)(?: --args '(.*)')?/gm)]);
  expect(commands).toHaveLength(7);
  for (const [, name, args = "{}"] of commands) {
    const runId = (await records.findOne({ _id: requeued._id }))?.fantail?.run_id;
    const given = args.replace("RECORD_ID", String(doubtful._id)).replace("RUN_ID", runId);
    expect((await run(name, JSON.parse(given))).summary, name).toEqual(expect.any(String));
  }
  await expectVerdicts();
});

test("its resources are valid, and the manual names every path and every reason", () => {
  const resources = JSON.parse(example(PAGE, '"f/fantail/invoice_store"'));
  expect(invoiceStore.parse(resources["f/fantail/invoice_store"]).collection).toBe("Data");
  expect(twEinvoice.parse(resources["f/fantail/tw_einvoice"]).requests_per_second).toBe(2);
  const manual = filesUnder("docs", ".md")
    .map((page) => readFileSync(`docs/${page}`, "utf8"))
    .join();
  expect(Object.keys(REASONS).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  const page = readFileSync(PAGE, "utf8");
  expect(
    Object.entries(DEFAULT_PATHS)
      .flat()
      .filter((name) => !page.includes(`\`${name}\``)),
  ).toEqual([]);
});
