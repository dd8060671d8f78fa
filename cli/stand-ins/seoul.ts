// A stand-in for the Seoul Open Data Plaza, with its envelopes, codes and limits.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import type { SeoulOpenData } from "../../scripts/lib/sources/seoul/seoul_open_data.resource.ts";

export interface Published {
  service: string;
  /** The day, hour or month, for a service that takes one: `2024-06-17`, `2024-06-17T09` or `2024-06`. */
  date?: string;
  count: number;
  /** Makes row n, counted from 1. */
  row?: (n: number) => object;
  /** What `list_total_count` holds. By default, the page's size for bikeList alone. */
  total?: "data set" | "page";
  /** Answers every range with its first rows. */
  ignoresRange?: boolean;
}

export interface Call {
  service: string;
  first: number;
  last: number;
  filters: string[];
}

export type Mishap = "server error" | "gateway page" | "quota" | "no data" | "short page" | "hang" | "drip" | "reset";

export interface SeoulStandIn {
  resource: SeoulOpenData;
  /** A call is answered from what had been published when it was listed here. */
  calls: Call[];
  delayMs: number;
  /** Asked about every call. */
  mishap?: (call: Call) => Mishap | undefined;
  publish(data: Published): void;
  stop(): Promise<void>;
}

const ROOTS: Record<string, string> = { bikeList: "rentBikeStatus", tbCycleRentUseDayInfo: "cycleRentUseDayInfo" };
const NO_DATA = { CODE: "INFO-200", MESSAGE: "해당하는 데이터가 없습니다." };

export function stationRow(n: number): object {
  return {
    rackTotCnt: `${5 + (n % 20)}`,
    stationName: `${n}. 가상 대여소, ${1 + (n % 9)}번출구 앞`,
    parkingBikeTotCnt: `${n % 17}`,
    stationLatitude: (37.4 + n / 1e5).toFixed(8),
    stationLongitude: (126.8 + n / 1e5).toFixed(8),
    stationId: `ST-${n}`,
  };
}

export function usageRow(n: number, date: string): object {
  return {
    RENT_DT: date,
    RENT_ID: `${n % 2700}`.padStart(5, "0"),
    RENT_NM: `${n % 2700}. 가상 대여소`,
    RENT_TYPE: n % 4 ? "정기권" : "일일권",
    GENDER_CD: ["M", "F", ""][n % 3],
    AGE_TYPE: `${20 + 10 * (n % 4)}대`,
    USE_CNT: `${1 + (n % 7)}`,
    EXER_AMT: (n / 70).toFixed(2),
    CARBON_AMT: (n / 7000).toFixed(2),
    MOVE_METER: (n / 3).toFixed(2),
    MOVE_TIME: `${n % 120}`,
    RNUM: `${n}`,
  };
}

export async function startSeoul(): Promise<SeoulStandIn> {
  const key = crypto.randomUUID().replaceAll("-", "");
  const published: Published[] = [];

  const server = createServer(async (request, response) => {
    const [, sentKey, type, service = "", first, last, ...rest] = (request.url ?? "")
      .split("/")
      .map(decodeURIComponent);
    const filters = rest.slice(0, rest.includes("") ? rest.indexOf("") : undefined);
    const call = { service, first: Number(first), last: Number(last), filters };
    standIn.calls.push(call);
    const mishap = standIn.mishap?.(call);
    // Asked with no day, a dated service sends whatever it has.
    const data = published.findLast(
      ({ service: name, date }) =>
        name === service &&
        (!date || !filters[0] || digitsOf(filters.filter((part) => /^[\d-]+$/.test(part)).join()) === digitsOf(date)),
    );
    const known = service in ROOTS || published.some((data) => data.service === service);
    await setTimeout(standIn.delayMs);

    const refusal =
      sentKey !== key && sentKey !== "sample" ? "INFO-100" : refusalOf(call, type, known, sentKey === "sample");
    if (refusal)
      return response.end(
        `<RESULT><CODE>${refusal}</CODE><MESSAGE><![CDATA[요청을 확인하십시오.]]></MESSAGE></RESULT>`,
      );
    if (mishap && mishap !== "short page") return misbehave(mishap, request.url ?? "", response);
    return send(response, data ? pageOf(data, call, mishap === "short page") : NO_DATA);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const standIn: SeoulStandIn = {
    resource: { api_key: key, base_url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
    calls: [],
    delayMs: 0,
    publish: (data) => void published.push(data),
    async stop() {
      server.closeAllConnections();
      await new Promise((closed) => server.close(closed));
    },
  };
  return standIn;
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

function refusalOf(
  { first, last }: Call,
  type: string | undefined,
  known: boolean,
  sample: boolean,
): string | undefined {
  if (type !== "json") return "ERROR-301";
  if (!known) return "ERROR-310";
  if (!Number.isInteger(first) || !Number.isInteger(last) || first < 1) return "ERROR-333";
  if (first > last) return "ERROR-334";
  if (sample && last > 5) return "ERROR-335";
  return last - first >= 1000 ? "ERROR-336" : undefined;
}

function pageOf(data: Published, call: Call, short: boolean): object {
  const { first, last } = data.ignoresRange ? { first: 1, last: 1000 } : call;
  const { service, date, count, total = service === "bikeList" ? "page" : "data set" } = data;
  const rowAt = data.row ?? ((n: number) => (date ? usageRow(n, date) : stationRow(n)));
  const length = Math.min(last, count) - first + 1;
  if (length <= 0) return NO_DATA;
  const row = Array.from({ length: short ? Math.ceil(length / 2) : length }, (_, index) => rowAt(first + index));
  const RESULT = { CODE: "INFO-000", MESSAGE: "정상 처리되었습니다." };
  return { [ROOTS[service] ?? service]: { list_total_count: total === "page" ? row.length : `${count}`, RESULT, row } };
}

function misbehave(mishap: Exclude<Mishap, "short page">, url: string, response: ServerResponse): void {
  const acts = {
    "server error": () => send(response, { RESULT: { CODE: "ERROR-500", MESSAGE: `서버 오류입니다. ${url}` } }),
    "gateway page": () => response.writeHead(502).end(`<html><h1>Bad Gateway</h1>${url}</html>`),
    quota: () => send(response, { status: 500, code: "ERROR-337", message: "일일 호출건수를 넘었습니다." }),
    "no data": () => send(response, NO_DATA),
    hang: () => {},
    drip: () => response.write("{"),
    reset: () => response.destroy(),
  };
  acts[mishap]();
}

function send(response: ServerResponse, body: object): void {
  response.writeHead(200, { "content-type": "application/json;charset=UTF-8" }).end(JSON.stringify(body));
}
