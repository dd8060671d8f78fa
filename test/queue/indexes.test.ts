import { expect, test } from "vitest";
import { example } from "../support/manual.ts";
import { scene } from "../support/scene.ts";

test("the manual's indexes are those that a run creates", async () => {
  const { campaign, db, records, run } = await scene();
  campaign.submit("", campaign.issued());
  await run("verify_invoices");
  const byHand = db.collection("by_hand");
  const script = example("docs/performance.md", "createIndex").replaceAll("db.Data", "await byHand");
  await new Function("byHand", `return (async () => { ${script} })()`)(byHand);
  expect(await byHand.indexes()).toEqual(await records.indexes());
});
