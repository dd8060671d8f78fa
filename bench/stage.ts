// What both sides of a row work on: one MongoDB server, one stand-in ministry and one set of records.
import { type Collection, MongoClient } from "mongodb";
import { Campaign, type MadeUp, storeResource } from "../cli/demo/campaign.ts";
import { startMongod } from "../cli/mongod.ts";
import { type StandInMinistry, startMinistry } from "../cli/stand-ins/ministry/server.ts";
import { compactDay } from "../scripts/lib/platform/calendar.ts";
import { ensureIndexes } from "../scripts/lib/records/indexes.ts";
import { DEFAULT_STATUS_WORDS, invoiceStore } from "../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../scripts/lib/records/store.ts";

export interface Database {
  name: string;
  records: Collection<MadeUp>;
  resources: {
    "f/fantail/invoice_store": ReturnType<typeof storeResource>;
    "f/fantail/tw_einvoice": StandInMinistry["resource"];
  };
}

export class Stage {
  readonly campaign: Campaign;
  private databases = 0;

  constructor(
    readonly uri: string,
    private readonly client: MongoClient,
    readonly ministry: StandInMinistry,
  ) {
    this.campaign = new Campaign(ministry);
  }

  /** Nine in ten are valid, and the tenth has a wrong random number: the two verdicts that the peer knows too. */
  invoices(count: number): MadeUp[] {
    const { campaign } = this;
    return Array.from({ length: count }, (_, index) =>
      index % 10 === 9
        ? campaign.submit("rejected", campaign.issued({ random: "4821" }), { random_number: "0000" })
        : campaign.submit("approved", campaign.issued()),
    );
  }

  carriers(count: number): MadeUp[] {
    const { campaign } = this;
    return Array.from({ length: count }, (_, index) =>
      index % 10 === 9
        ? campaign.carrier("failed", { card_encrypt: campaign.seal("guess") })
        : campaign.carrier("bound"),
    );
  }

  /** A new database with these records. fantail's has its indexes, as after any earlier run; the peer needs none. */
  async load(records: MadeUp[], side: "fantail" | "peer" = "fantail"): Promise<Database> {
    const name = `bench${++this.databases}`;
    const store = storeResource(this.uri, name);
    const collection = this.client.db(name).collection<MadeUp>("Data");
    if (records.length > 0) await collection.insertMany(records);
    if (side === "fantail") await withStore(invoiceStore.parse(store), ensureIndexes);
    this.ministry.calls.length = 0;
    const resources = { "f/fantail/invoice_store": store, "f/fantail/tw_einvoice": { ...this.ministry.resource } };
    return { name, records: collection, resources };
  }

  /** Adds invoices that the ministry is never asked about. MongoDB makes them itself, which is quicker for a million. */
  async fill(
    { name }: Database,
    count: number,
    { letters, day, status }: { letters: string; day: string; status: "approved" | "pending" },
  ): Promise<void> {
    const serial = { $toString: { $add: [10_000_000, "$serial"] } };
    const data = {
      name: { $concat: ["Shopper ", serial] },
      email: { $concat: ["shopper", serial, "@example.com"] },
      phone: "0900000000",
      invNum: { $concat: [letters, serial] },
      invDate: compactDay(day),
      random_number: "0123",
      gov: { status: DEFAULT_STATUS_WORDS[status], gov_status: "", error_msg: "" },
    };
    const records = [
      { $documents: [{ serial: { $range: [0, count] } }] },
      { $unwind: "$serial" },
      { $project: { tag: "invoice_paper", created_timestamp: "$$NOW", updated_timestamp: "$$NOW", data } },
      { $merge: { into: "Data", whenMatched: "fail" } },
    ];
    await this.client.db(name).aggregate(records).toArray();
  }

  /** A time counts only if the work was done: throws unless each record has its right status. */
  async verify(database: Database, records: MadeUp[]): Promise<void> {
    const stored = await database.records
      .find({ _id: { $in: records.map(({ _id }) => _id) } })
      .project<{ _id: unknown; status: string }>({ status: "$data.gov.status" })
      .toArray();
    const words: Record<string, string> = DEFAULT_STATUS_WORDS;
    const right = stored.filter(({ _id, status }) => status === words[this.campaign.expected.get(String(_id)) ?? ""]);
    if (right.length < records.length) throw new Error(`Only ${right.length} of ${records.length} verdicts are right.`);
  }
}

/** The stand-in answers from this process, and what is measured runs in others. */
export async function onStage<Result>(work: (stage: Stage) => Promise<Result>): Promise<Result> {
  const mongod = await startMongod();
  const ministry = await startMinistry();
  const client = new MongoClient(mongod.uri);
  try {
    return await work(new Stage(mongod.uri, client, ministry));
  } finally {
    await client.close();
    await ministry.stop();
    await mongod.stop();
  }
}
