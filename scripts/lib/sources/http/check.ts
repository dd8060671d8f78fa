import { readConnection } from "../../platform/connection.ts";
import { messageOf, OutageError, SetupError } from "../../platform/errors.ts";
import { isCertificateError, isTransientStatus } from "../../platform/network.ts";
import { textWithin } from "../../platform/response_text.ts";
import { fillPath, fillText } from "../../platform/time.ts";
import type { Circumstances } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";
import { handedOn, isTruthy, shown } from "../../sensor/values.ts";
import { httpEndpoint } from "./http_endpoint.resource.ts";
import { get, headersOf, urlOf } from "./request.ts";

export interface Conditions {
  contains?: string;
  json_path?: string;
  equals?: string;
}

export interface HttpQuestion extends Conditions {
  connection: string;
  path?: string;
}

const LONGEST_REQUEST_SECONDS = 60;
const LONGEST_RETRY_AFTER_SECONDS = 3600;
const MOST_MEGABYTES = 10;
/** Conflict, Locked and Too Early: how a web service says that its export is still being made. */
const BUSY = [409, 423, 425];

export async function checkHttp(question: HttpQuestion, { time, limit }: Circumstances): Promise<Poke> {
  const { connection } = question;
  const path = fillPath(question.path ?? "", time);
  const [contains, json_path, equals] = (["contains", "json_path", "equals"] as const).map(
    (field) => question[field] && fillText(question[field], time, field),
  );
  const endpoint = await readConnection(connection, httpEndpoint);
  const [url, headers] = [urlOf(endpoint.base_url, path), headersOf(endpoint)];
  const seconds = Math.min(limit, LONGEST_REQUEST_SECONDS);
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  // The address itself can be a secret, as a webhook's is.
  const target = path ? `${path} at ${connection}` : connection;

  let response: Response | undefined;
  try {
    response = await get(url, headers, signal);
    const poke = response.ok ? await readReply(response, { contains, json_path, equals }) : readRefusal(response);
    return { ...poke, saw: `${target} ${poke.saw}`, about: { connection, path }, waits_for: [connection] };
  } catch (error) {
    if (error instanceof SetupError) throw new SetupError(`${target} ${error.message}`);
    if (signal.aborted) throw new OutageError(`${target} did not answer in ${Math.round(seconds)} s`);
    // Bun's message holds the address.
    const code = String(Reflect.get(Object(error), "code") ?? messageOf(error));
    if (isCertificateError(code)) throw new SetupError(`The certificate of ${connection} is not trusted: ${code}`);
    throw new OutageError(`${target} could not be read: ${code}`);
  } finally {
    await response?.body?.cancel().catch(() => {});
  }
}

function readRefusal({ status, headers }: Response): Poke {
  const saw = `answered HTTP ${status}`;
  if (status === 404) return { ready: false, saw };
  if (!isTransientStatus(status) && !BUSY.includes(status)) throw new SetupError(saw);
  const after = headers.get("retry-after") ?? "";
  const seconds = Number(after) || (Date.parse(after) - Date.now()) / 1000;
  const not_for = seconds > 0 ? Math.min(seconds, LONGEST_RETRY_AFTER_SECONDS) : undefined;
  return { ready: false, saw, fault: true, not_for };
}

async function readReply(response: Response, conditions: Conditions): Promise<Poke> {
  const { status } = response;
  const needsBody = Object.values(conditions).some(Boolean);
  const body = needsBody ? await textWithin(response, MOST_MEGABYTES * 2 ** 20) : "";
  if (body === undefined) throw new SetupError(`sent more than ${MOST_MEGABYTES} MB`);
  const poke = judgeBody(body, conditions);
  return { ...poke, saw: `answered HTTP ${status}${poke.saw}`, value: { status, found: handedOn(poke.value) } };
}

export function judgeBody(body: string, { contains, json_path, equals }: Conditions): Poke {
  if (contains && !body.includes(contains)) return { ready: false, saw: ` without ${shown(contains)}` };
  if (!json_path && !equals) return { ready: true, saw: contains ? ` with ${shown(contains)}` : "" };

  let value: unknown = body.trim();
  try {
    if (json_path) value = valueAt(JSON.parse(body), json_path);
  } catch {
    return { ready: false, fault: true, saw: " with a body that is not JSON" };
  }
  if (value === undefined) return { ready: false, saw: ` without ${json_path}` };
  const ready = equals ? isEqual(value, equals) : isTruthy(value);
  return { ready, value, saw: `, and ${json_path ?? "the body"} is ${shown(value)}` };
}

function valueAt(json: unknown, path: string): unknown {
  const keys = path.replace(/^\$(?=[.[]|$)/, "").match(/[^.[\]]+/g) ?? [];
  return keys.reduce((value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined), json);
}

function isEqual(value: unknown, text: string): boolean {
  if (typeof value === "string") return value === text;
  return typeof value === "number" ? value === Number(text) : JSON.stringify(value) === text.toLowerCase();
}
