// A verification code may be short, so a cheat who knows a barcode could try them all. Each barcode gets few a day.
import { createHmac } from "node:crypto";
import type { Collection } from "mongodb";
import { insertNew } from "../../mongo/bulk.ts";
import { idText } from "../../mongo/ids.ts";
import { DAY_MS } from "../../platform/calendar.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Store } from "../../records/store.ts";
import { secretKeyOf } from "./codes.ts";

const MOST_A_DAY = 10;

interface Tries {
  /** A keyed hash, so that no barcode is stored off its record. */
  _id: string;
  /** Calls that are under way, or found the code wrong. Asking again about one record's code is no new try. */
  tries: { record: string; at: Date }[];
  expires_at: Date;
}

interface Try {
  barcode: string;
  record: StoredRecord;
}

export class WrongCodes {
  private readonly barcodes: Collection<Tries>;
  private readonly prepaid = new Map<StoredRecord, Try>();
  private indexed: Promise<unknown> | undefined;

  constructor(private readonly store: Store) {
    this.barcodes = store.own("wrong_codes");
  }

  /** Counts the first try of each barcode that has had none for a day, in one write. */
  async prepay(tries: Try[]): Promise<void> {
    if (tries.length === 0) return;
    this.indexed ??= this.barcodes.createIndex({ expires_at: 1 }, { expireAfterSeconds: 0 }).catch(() => {});
    await this.indexed;
    const at = this.store.now();
    const firsts = tries.map(({ barcode, record }) => ({
      _id: this.idOf(barcode),
      tries: [{ record: nameOf(record), at }],
      expires_at: new Date(+at + DAY_MS),
    }));
    const triedBefore = new Set<unknown>(await insertNew(this.barcodes, firsts));
    for (const [index, each] of tries.entries())
      if (!triedBefore.has(firsts[index])) this.prepaid.set(each.record, each);
  }

  /** Counts a try before it is made. If none is left, gives the time when one is. */
  async reserve({ barcode, record }: Try): Promise<Date | undefined> {
    if (this.prepaid.delete(record)) return undefined;
    const [at, name] = [this.store.now(), nameOf(record)];
    const counts = {
      $and: [{ $gt: ["$$this.at", new Date(+at - DAY_MS)] }, { $ne: ["$$this.record", { $literal: name }] }],
    };
    const added = { $cond: [{ $lt: [{ $size: "$tries" }, MOST_A_DAY] }, { $literal: [{ record: name, at }] }, []] };
    const stored = await this.barcodes.findOneAndUpdate(
      { _id: this.idOf(barcode) },
      [
        { $set: { tries: { $filter: { input: { $ifNull: ["$tries", []] }, cond: counts } } } },
        { $set: { tries: { $concatArrays: ["$tries", added] }, expires_at: new Date(+at + DAY_MS) } },
      ],
      { upsert: true, returnDocument: "after" },
    );
    const tries = stored?.tries ?? [];
    return tries.some((each) => each.record === name) ? undefined : new Date(+(tries[0]?.at ?? at) + DAY_MS);
  }

  /** For tries that found no wrong code, or whose no could not be believed. */
  async giveBack(tries: Try[]): Promise<void> {
    if (tries.length === 0) return;
    await this.barcodes.bulkWrite(
      tries.map(({ barcode, record }) => ({
        updateOne: { filter: { _id: this.idOf(barcode) }, update: { $pull: { tries: { record: nameOf(record) } } } },
      })),
    );
  }

  giveBackUnused(): Promise<void> {
    return this.giveBack([...this.prepaid.values()]);
  }

  private idOf(barcode: string): string {
    return createHmac("sha256", secretKeyOf(this.store.settings)).update(barcode).digest("hex").slice(0, 32);
  }
}

function nameOf(record: StoredRecord): string {
  return `${idText(record._id)} ${record.digest}`;
}
