// Run on Bun: many connections to the store, each of which writes until it is cut off.
import { setTimeout } from "node:timers/promises";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../../scripts/lib/records/store.ts";

const settings = invoiceStore.parse({ uri: process.argv[2], database: "faults_connections" });
let [writes, cutOff] = [0, 0];

async function writeOn(store) {
  for (;;) {
    await store.records.insertOne({});
    writes += 1;
    await setTimeout(writes % 3);
  }
}

await Promise.all(
  Array.from({ length: 10 }, async () => {
    while (cutOff < 60) await withStore(settings, writeOn).catch(() => cutOff++);
  }),
);
console.log(JSON.stringify({ writes, cutOff }));
process.exit();
