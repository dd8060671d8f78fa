// Runs intake's and erasure's own code in the test's process, on a scene's database.
import { openCampaignNamed } from "../../scripts/lib/campaigns/store.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../../scripts/lib/records/store.ts";
import { carrierIntake, invoiceIntake, invoicesIntake } from "../../scripts/lib/verify/intake/intakes.ts";

export const typed = ({ number, day, random }, more = {}) => ({
  inv_num: number,
  inv_date: day,
  random_number: random,
  ...more,
});

export async function inProcess({ settings, db }) {
  // So that no submission asks Windmill for a wipe.
  await db.collection("fantail_chores").insertOne({ _id: "wipe", next: new Date("2100-01-01") });
  const resources = () => ({ invoice_store: invoiceStore.parse(settings) });
  const taker =
    (intake) =>
    (fields, request = {}) =>
      intake.take({ fields, isAcknowledged: false, ...request }, resources());
  return {
    open: (work) => withStore(resources().invoice_store, work),
    submit: taker(invoiceIntake(openCampaignNamed)),
    submitAll: taker(invoicesIntake(openCampaignNamed)),
    bind: taker(carrierIntake),
  };
}
