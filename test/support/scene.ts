// A database, a stand-in ministry and a campaign of one test's own.
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { MongoClient } from "mongodb";
import { expect, onTestFinished } from "vitest";
import { Campaign, SECRET_KEY, storeResource } from "../../cli/demo/campaign.ts";
import { startMinistry } from "../../cli/stand-ins/ministry/server.ts";
import { DEFAULT_STATUS_WORDS } from "../../scripts/lib/records/invoice_store.resource.ts";
import { ageFacts } from "../faults/time.ts";
import { onWindmill, post, run, start } from "./engine.ts";
import { cancelHeldRequests } from "./engine-windmill.ts";
import { mongoUri } from "./mongo.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const WAITS = ["check.due_at", "recheck.due_at", "sync.due_at", "lease.until"].map((field) => `fantail.${field}`);
const STATUS_OF_WORD = Object.fromEntries(Object.entries(DEFAULT_STATUS_WORDS).map(([status, word]) => [word, status]));

export function verdictOf(record) {
  const { status, reason } = record.data.gov;
  return [STATUS_OF_WORD[status] ?? status, reason || record.fantail?.check?.reason].filter(Boolean).join(" ");
}

export async function scene({ store = {}, account = {}, resources: others = {} } = {}) {
  const ministry = await startMinistry();
  const client = new MongoClient(mongoUri);
  const db = client.db(`test_${randomUUID().slice(0, 8)}`);
  const records = db.collection("Data");
  const campaign = new Campaign(ministry);
  const settings = { ...storeResource(mongoUri, db.databaseName), ...store };
  const einvoice = { ...ministry.resource, ...account };
  const resources = { "f/fantail/invoice_store": settings, "f/fantail/tw_einvoice": einvoice, ...others };
  onTestFinished(async () => {
    if (onWindmill) await cancelHeldRequests();
    await ministry.stop();
    await db.dropDatabase();
    await client.close();
  });

  let saved = 0;
  async function save() {
    const unsaved = campaign.records.slice(saved);
    saved = campaign.records.length;
    if (unsaved.length > 0) await records.insertMany(unsaved);
  }

  /** Every run of every test is searched for secrets and for shoppers' details. */
  function discreet(ended) {
    const output = JSON.stringify(ended);
    for (const secret of [ministry.api.appId, ministry.api.apiKey, SECRET_KEY]) expect(output).not.toContain(secret);
    expect(output).not.toMatch(/Shopper \d|shopper\d*@example|0900000000|Code(&|%26)\d/);
    return ended;
  }

  async function attempt(name, args = {}, options = {}) {
    await save();
    return discreet(await run(name, args, resources, options));
  }

  const read = (record) => records.findOne({ _id: record._id });

  return {
    ministry,
    campaign,
    db,
    records,
    settings,
    account: einvoice,
    save,
    read,
    attempt,
    async run(name, args = {}, options = {}) {
      const ended = await attempt(name, args, options);
      expect(ended.error, ended.logs).toBeUndefined();
      return ended.result;
    },
    async start(name, args = {}) {
      await save();
      return start(name, args, resources);
    },
    async post(name, body, options = {}) {
      await save();
      return discreet(await post(name, body, resources, options));
    },
    verdict: async (record) => verdictOf(await read(record)),
    callsAbout: (record) =>
      ministry.calls.filter(({ form }) => (form.invNum ?? form.cardNo) === (record.data.invNum ?? record.data.card_no)),

    /** Each made-up record has the verdict that it was made for. */
    async expectVerdicts(tag = undefined) {
      const made = campaign.records.filter((record) => !tag || record.tag === tag);
      const stored = new Map(
        (await records.find({}, { bsonRegExp: true }).toArray()).map((record) => [String(record._id), record]),
      );
      const line = ({ data }, verdict) => `${JSON.stringify([data.invNum ?? data.card_no, data.invDate])} ${verdict}`;
      expect(made.map((record) => line(record, verdictOf(stored.get(String(record._id)))))).toEqual(
        made.map((record) => line(record, campaign.expected.get(String(record._id)))),
      );
    },

    ageFacts: (ms) => ageFacts(db.collection("fantail_facts"), ms),

    /** MongoDB's clock cannot be set, so waits and leases are moved back instead. */
    async passTime(ms, fields = WAITS) {
      for (const field of fields) {
        await records.updateMany({ [field]: { $exists: true } }, [
          { $set: { [field]: { $subtract: [`$${field}`, ms] } } },
        ]);
      }
    },
  };
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

export async function until(condition) {
  while (!(await condition())) await setTimeout(20);
}
