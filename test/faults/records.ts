import { ObjectId } from "mongodb";
import { addEveryKind, type Campaign, type MadeUp } from "../../cli/demo/campaign.ts";
import type { Dice } from "./seed.ts";

/** Makes at least `count` records, oldest first. Gives back those that are not fantail's to change. */
export function addRecords(campaign: Campaign, count: number, dice: Dice): MadeUp[] {
  const foreign: MadeUp[] = [];
  const contested = [];
  while (campaign.records.length < count) {
    addEveryKind(campaign);
    // Copies close together meet in overlapping runs; those far apart meet an approval that is already there.
    for (let invoices = 0; invoices < 4; invoices++) {
      const invoice = campaign.issued();
      contested.push(invoice);
      campaign.submit("approved", invoice);
      for (let copies = dice.between(1, 3); copies > 0; copies--) campaign.submit("rejected duplicate", invoice);
    }
    const earlier = dice.pick(contested);
    campaign.submit("rejected duplicate", earlier, { invNum: earlier.number.toLowerCase().replace("b", "b-") });

    const taken = campaign.issued();
    foreign.push(
      campaign.submit("approved", taken, { invNum: `AB ${taken.number.slice(2)}`, gov: { status: "審核通過" } }),
    );
    campaign.submit("rejected duplicate", taken);
    const other = campaign.submit("pending", campaign.issued());
    foreign.push(Object.assign(other, { tag: "lottery_entry" }));
  }
  for (const record of campaign.records) {
    Object.assign(record, { owner: new ObjectId(), labels: ["spring", { seen: new Date(0) }] });
    Object.assign(record.data.gov, { team_note: "keep" });
  }
  return foreign;
}
