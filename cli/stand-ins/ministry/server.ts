// A stand-in for the Ministry of Finance's API, on loopback. It is strict, and can be made to misbehave.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { type Form, MinistryApi, notIssued, refusal } from "./api.ts";

export type Mischief =
  | "hang"
  | "drip"
  | "reset"
  | "gateway"
  | "html"
  | "flood"
  /** Every invoice is "not issued", and every verification code wrong. */
  | "no"
  /** The true reply without its items, as for a wrong random number. */
  | "no_details"
  | { delayMs: number }
  | { status: number; headers?: Record<string, string> }
  | { code: number }
  | { body: string };

export interface StandInMinistry {
  api: MinistryApi;
  /** A value for the tw_einvoice resource. */
  resource: { app_id: string; api_key: string; base_url: string; requests_per_second: number };
  /** Every request, with the milliseconds at which it came. A delayed reply says what was true then. */
  calls: { form: Form; at: number }[];
  /** Decides for each request how to misbehave, if at all. */
  misbehave: (form: Form) => Mischief | undefined;
  stop(): Promise<void>;
}

const FLOOD_BYTES = 100_000_000;
const PAGE = "<html><body><h1>Service Unavailable</h1></body></html>";

export async function startMinistry(appId = "stand-in-app-id", apiKey = "stand-in-api-key"): Promise<StandInMinistry> {
  const server = createServer((request, response) => {
    let body = "";
    request.on("data", (chunk) => {
      body += chunk;
    });
    request.on("end", () => serve(ministry, request, body, response));
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/PB2CAPIVAN`;
  const ministry: StandInMinistry = {
    api: new MinistryApi(appId, apiKey),
    resource: { app_id: appId, api_key: apiKey, base_url, requests_per_second: 100_000 },
    calls: [],
    misbehave: () => undefined,
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return ministry;
}

function serve(ministry: StandInMinistry, request: IncomingMessage, body: string, response: ServerResponse): void {
  const isForm =
    request.method === "POST" && request.headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
  const form = isForm ? Object.fromEntries(new URLSearchParams(body)) : {};
  ministry.calls.push({ form, at: performance.now() });
  // The real service labels its JSON as HTML at times.
  const send = (text: string, status = 200, headers = {}): void => {
    response.writeHead(status, {
      "content-type": "text/html;charset=UTF-8",
      "content-length": Buffer.byteLength(text),
      ...headers,
    });
    response.end(text);
  };
  const answer = (): string => JSON.stringify(ministry.api.answer(request.url ?? "", form));

  const mischief = ministry.misbehave(form);
  if (!isThrottled(mischief)) ministry.api.count(form);
  if (mischief === undefined) send(answer());
  else if (mischief === "no") send(JSON.stringify(form.cardNo ? refusal(919) : notIssued(form)));
  else if (mischief === "no_details") send(JSON.stringify({ ...JSON.parse(answer()), details: undefined }));
  else if (mischief === "reset") request.socket.destroy();
  else if (mischief === "gateway") send(PAGE, 502);
  else if (mischief === "html") send(PAGE);
  else if (mischief === "drip") drip(response);
  else if (mischief === "flood") flood(response);
  else if (mischief === "hang") return;
  else if ("delayMs" in mischief) setTimeout(send, mischief.delayMs, answer());
  else if ("status" in mischief) send(PAGE, mischief.status, mischief.headers);
  else send("code" in mischief ? JSON.stringify(refusal(mischief.code)) : mischief.body);
}

/** A value for `misbehave` that answers 429, as a code or in the way given, to calls over a rate. */
export function throttle(perSecond: number, refuse: Mischief = { code: 429 }): () => Mischief | undefined {
  let served: number[] = [];
  return () => {
    served = served.filter((at) => at > performance.now() - 1000);
    if (served.length >= perSecond) return refuse;
    served.push(performance.now());
    return undefined;
  };
}

function isThrottled(mischief: Mischief | undefined): boolean {
  return typeof mischief === "object" && ["code", "status"].some((key) => Reflect.get(mischief, key) === 429);
}

function drip(response: ServerResponse): void {
  response.writeHead(200).write("{");
  const timer = setInterval(() => response.write(" "), 100);
  response.on("close", () => clearInterval(timer));
}

function flood(response: ServerResponse): void {
  const block = Buffer.alloc(1_000_000, " ");
  const blocks = Readable.from(Array.from({ length: FLOOD_BYTES / block.length }, () => block));
  blocks.pipe(response.writeHead(200));
  response.on("close", () => blocks.destroy());
}
