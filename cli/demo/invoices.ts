import { type Collection, MongoClient } from "mongodb";
import { termOf } from "../../scripts/lib/ministry/term.ts";

import { startMongod } from "../mongod.ts";

import { type StandInMinistry, startMinistry } from "../stand-ins/ministry/server.ts";
import { daysAgo, demoCampaign, type MadeUp, storeResource } from "./campaign.ts";

import { demoDraw } from "./draw.ts";
import { printVerdicts, type Show, shower } from "./show.ts";

/** Gives the lines that say where the campaign's files are. */
export async function demoInvoices(): Promise<string> {
  console.log("Starting MongoDB and a stand-in ministry on loopback. No real service is called.");
  const mongod = await startMongod();
  const ministry = await startMinistry();
  const client = new MongoClient(mongod.uri);
  try {
    const campaign = demoCampaign(ministry);
    const records = client.db("invoice").collection<MadeUp>("Data");
    await records.insertMany(campaign.records);
    console.log(`Stored ${campaign.records.length} made-up invoices and carriers, all marked 審查中.`);
    const resourcesOf = (database: string): Record<string, unknown> => ({
      "f/fantail/invoice_store": storeResource(mongod.uri, database),
      "f/fantail/tw_einvoice": { ...ministry.resource, requests_per_second: 80 },
    });
    const show = shower(resourcesOf("invoice"));
    printVerdicts(await show("verify_invoices", { request_timeout: 1, batch_size: 120 }));
    printVerdicts(await show("validate_carriers", { request_timeout: 1 }));
    await followThrough(show, ministry, records);
    return await demoDraw(ministry, client.db("tea").collection("Data"), resourcesOf("tea"));
  } finally {
    await client.close();
    await ministry.stop();
    await mongod.stop();
  }
}

async function followThrough(show: Show, ministry: StandInMinistry, records: Collection<MadeUp>): Promise<void> {
  const [refunded, lucky] = [daysAgo(12), daysAgo(12)].map((day, index) =>
    ministry.api.addInvoice({ number: `CD8000${index}777`, day, random: "1357" }),
  );
  if (!refunded || !lucky) return;
  for (const { number, day, random } of [refunded, lucky]) {
    await show("submit_invoice", { inv_num: number, inv_date: day, random_number: random });
  }
  console.log(`\nThe shopper returns the goods, and the seller voids ${refunded.number}.`);
  refunded.status = "作廢";
  await show("recheck_approved", { date_from: refunded.day, date_to: refunded.day });

  const term = termOf(lucky.day);
  const draw = { term, special: "87654321", grand: "76543210", first: ["55551777", "44444010", "33333333"] };
  setTimeout(() => ministry.api.addDraw(draw), 700);
  await show("check_prizes", { term, poke_interval: 1 });

  const { records: waiting } = await show<{ records: { id: string }[] }>("list_for_review", { reason: "other_status" });
  await show("review_records", { action: "reject", ids: waiting.map(({ id }) => id), note: "Returned goods" });
  await show("sync_carrier_invoices", { limit: 10 });
  console.log(
    `  MongoDB now holds ${await records.countDocuments({ tag: "invoice_carrier" })} invoices from carriers.`,
  );
}
