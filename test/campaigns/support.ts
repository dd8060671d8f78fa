// Shoppers, their receipts, and a server that takes callbacks.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { onTestFinished } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { verdictOf } from "../support/scene.ts";

export function bought(amount: number, description = "無糖綠茶", more = {}) {
  return { day: daysAgo(10), items: [{ description, quantity: "1", unitPrice: String(amount), amount }], ...more };
}

/** Registers a new receipt in the campaign "tea". */
export function enter(campaign, userId: string, amount: number, invoice = {}, typed = {}) {
  return campaign.submit("", campaign.issued({ ...bought(amount), ...invoice }), { campaign: "tea", userId, ...typed });
}

/** "approved 3", "rejected over_limit". */
export function standing(record): string {
  return [verdictOf(record), record.fantail?.entries || ""].join(" ").trim();
}

export async function standings(stage, records): Promise<string[]> {
  return Promise.all(records.map(async (record) => standing(await stage.read(record))));
}

/** It checks signatures with the specification's own library. `answer` gives a status, or does something else. */
export async function startReceiver() {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const receiver = { attempts: [], events: [], answer: (_event, _response): unknown => 204, resources: {} };
  const server = createServer(async (request, response) => {
    try {
      const event = new Webhook(secret).verify(await text(request), request.headers as never) as object;
      receiver.attempts.push({ ...event, id: request.headers["webhook-id"], url: request.url });
      const status = await receiver.answer(event, response);
      if (typeof status !== "number") return;
      if (status < 300) receiver.events.push(event);
      response.writeHead(status).end();
    } catch {
      response.writeHead(401).end();
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}/events/?token=hush-hush`;
  receiver.resources = { "f/fantail/callback": { url, secret } };
  return receiver;
}
