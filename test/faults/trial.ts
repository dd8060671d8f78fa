// One campaign under faults: its records, the outputs of all its jobs, and what must hold in the end.
import { isDeepStrictEqual } from "node:util";
import { MongoClient } from "mongodb";
import { expect, onTestFinished } from "vitest";
import { Campaign, type MadeUp, SECRET_KEY, storeResource } from "../../cli/demo/campaign.ts";
import { type StandInMinistry, startMinistry } from "../../cli/stand-ins/ministry/server.ts";
import { DEFAULT_STATUS_WORDS } from "../../scripts/lib/records/invoice_store.resource.ts";
import { mongoUri } from "../support/mongo.ts";
import { type Clock, startJob } from "./jobs.ts";
import { addRecords } from "./records.ts";
import { Dice } from "./seed.ts";
import { passTime } from "./time.ts";

export const FLOWS = ["verify_invoices", "validate_carriers"];
export const ALL = { limit: 100_000 };
const CALL_BUDGET = 90;
const SHOPPERS_DATA = [/Shopper(\s|\+|%20)\d/, /@example\.com/, /\b0900000000\b/, /Code(&|%26)\d/];

/** `uri` is for the jobs, and `ownUri` for the test, where the jobs' user may do less. */
export async function startTrial(name: string, count: number, uri = mongoUri, ownUri = uri) {
  const ministry = await startMinistry();
  const [client, calmClient] = [new MongoClient(ownUri), new MongoClient(mongoUri)];
  onTestFinished(async () => {
    await Promise.all([client.close(), calmClient.close(), ministry.stop()]);
  });
  const trial = new Trial(name, count, ministry, client, uri);
  await trial.learnCalmVerdicts(calmClient);
  return trial;
}

export class Trial {
  readonly dice: Dice;
  readonly campaign: Campaign;
  readonly db;
  readonly records;
  readonly outputs: string[] = [];
  private readonly foreign: MadeUp[];
  private calm = new Map<string, unknown>();

  constructor(
    name: string,
    count: number,
    readonly ministry: StandInMinistry,
    client: MongoClient,
    private readonly uri: string,
  ) {
    this.dice = new Dice(name);
    this.campaign = new Campaign(ministry);
    this.foreign = addRecords(this.campaign, count, this.dice);
    this.db = client.db(`faults_${name}`);
    this.records = this.db.collection("Data");
  }

  get resources() {
    return {
      "f/fantail/invoice_store": storeResource(this.uri, this.db.databaseName),
      "f/fantail/tw_einvoice": this.ministry.resource,
    };
  }

  /** Runs both flows on a copy of the records, with nothing going wrong. */
  async learnCalmVerdicts(client: MongoClient) {
    const copy = client.db(`${this.db.databaseName}_calm`);
    await copy.collection("Data").insertMany(this.campaign.records);
    await this.runCalmly({ ...this.resources, "f/fantail/invoice_store": storeResource(mongoUri, copy.databaseName) });
    const stored = await copy.collection("Data").find().toArray();
    expect(differences(stored, inBrief, this.campaign.expected), "the calm run's verdicts").toEqual([]);
    this.calm = new Map(stored.map((record) => [String(record._id), verdictOf(record)]));
    this.ministry.api.queries.clear();
    this.ministry.calls.length = 0;
    await copy.dropDatabase();
  }

  async store(records = this.campaign.records) {
    await this.records.insertMany(this.dice.shuffled(records), { writeConcern: { w: "majority", journal: true } });
  }

  async start(flow: string, args, options: { clock?: Clock; resources?: object } = {}) {
    const job = await startJob(flow, args, options.resources ?? this.resources, options.clock);
    const done = job.done.then((ended) => {
      this.outputs.push(ended.output, ended.logs);
      return ended;
    });
    return { ...job, done };
  }

  async runCalmly(resources = this.resources) {
    const runs = await Promise.all(FLOWS.map(async (flow) => (await this.start(flow, ALL, { resources })).done));
    for (const { ok, logs } of runs) expect(ok, logs).toBe(true);
  }

  passTime(seconds: number) {
    return passTime(this.db, seconds);
  }

  /** The faults end, the longest wait passes, and each flow runs once. */
  async recover() {
    this.ministry.misbehave = () => undefined;
    await this.passTime(86_400);
    await this.runCalmly();
  }

  async expectNothingLost() {
    const stored = await this.records.find().toArray();
    expect(stored.length, "records").toBe(this.campaign.records.length);
    expect.soft(approvedTwice(stored), "invoices that were approved twice").toEqual([]);
    expect.soft(differences(stored, verdictOf, this.calm), "verdicts unlike the calm run's").toEqual([]);

    const isForeign = new Set(this.foreign.map(({ _id }) => String(_id)));
    const kept = (record) => (isForeign.has(String(record._id)) ? record : withoutVerdict(record));
    const before = new Map(this.campaign.records.map((record) => [String(record._id), kept(record)]));
    expect.soft(differences(stored, kept, before), "changes to other fields and records").toEqual([]);
    expect.soft(stored.filter(({ fantail }) => fantail?.lease).length, "leases left").toBe(0);

    const overspent = [...this.ministry.api.queries].filter(([, calls]) => calls > CALL_BUDGET);
    expect.soft(overspent, "invoices asked about too often").toEqual([]);
    const written = stored.map(({ fantail, data }) => JSON.stringify([fantail, data.gov]));
    expect.soft(this.leaksIn([...this.outputs, ...written]), "secrets and shoppers' data in outputs").toEqual([]);
  }

  private leaksIn(texts: string[]): string[] {
    const { app_id, api_key } = this.ministry.resource;
    const password = /:\/\/[^:]*:(.*)@/.exec(this.uri)?.[1];
    const all = texts.join("\n");
    const secrets = [app_id, api_key, SECRET_KEY, password].filter((secret) => secret && all.includes(secret));
    return [...secrets, ...SHOPPERS_DATA.flatMap((pattern) => pattern.exec(all)?.[0] ?? [])];
  }
}

/** The first few, since a diff of ten thousand records tells nothing. */
function differences(stored, view, wanted: Map<string, unknown>) {
  return stored
    .map((record) => ({ found: view(record), wanted: wanted.get(String(record._id)), record }))
    .filter(({ found, wanted }) => !isDeepStrictEqual(found, wanted))
    .slice(0, 3);
}

function inBrief({ data, fantail }): string {
  const status = Object.keys(DEFAULT_STATUS_WORDS).find((key) => DEFAULT_STATUS_WORDS[key] === data.gov.status);
  return [status, data.gov.reason || fantail?.check?.reason].filter(Boolean).join(" ");
}

function verdictOf({ data, fantail }) {
  return { ...data.gov, waits_for: fantail?.check?.reason, receipt: fantail?.receipt };
}

function withoutVerdict({ fantail, updated_timestamp, data, ...record }) {
  const { status, reason, gov_status, error_msg, ...gov } = data.gov;
  return { ...record, data: { ...data, gov } };
}

/** An approval that was taken back later counts too. Made-up invoices never share a number. */
function approvedTwice(stored): string[] {
  const numbers = stored
    .filter(
      ({ data, fantail }) =>
        data.gov.status === "審核通過" || fantail?.history?.some(({ status }) => status === "approved"),
    )
    .map(({ data }) => data.invNum.normalize("NFKC").replace(/\D/g, ""))
    .sort();
  return numbers.filter((number, index) => number === numbers[index - 1]);
}
