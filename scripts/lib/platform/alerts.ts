// Tells a team's chat about trouble. What was said is kept in Windmill's own `state` resources, since sensors have
// no MongoDB and a queue's trouble may be that MongoDB is down.
import { createHash } from "node:crypto";
import ky, { HTTPError } from "ky";
import { DAY_MS } from "./calendar.ts";
import { messageOf, OutageError } from "./errors.ts";
import { log, mask } from "./secrets.ts";
import { setting } from "./settings.ts";
import { api, createState, runUrl, updateState } from "./windmill.ts";

const FOLDER = "f/fantail/alerts/";
const LONGEST_TEXT = 600;
const SEND_TIMEOUT_MS = 5000;

export interface Alert {
  cause: string;
  state: "raised" | "recovered";
  text: string;
  run_url: string;
  /** When this was said, and when its cause last raised an alert. */
  at: string;
  raised_at: string;
  /** A hash of the `alert_url`. A new address has been told nothing. */
  to: string;
  /** Set if `alert_url` did not take it. The next occasion tries again. */
  undelivered?: boolean;
}

/** Alerts, unless `cause` has within a day. A cause is any stable name, such as a flow's path. It never throws. */
export function raiseAlert(cause: string, text: string): Promise<void> {
  return announce(cause, "raised", text, (last) => {
    if (!last || (last.state === "raised" && last.undelivered)) return true;
    return Date.now() - Date.parse(last.raised_at) >= DAY_MS;
  });
}

/** Says that `cause` is over, if it has an alert that is still open. It never throws. */
export function resolveAlert(cause: string, text: string): Promise<void> {
  return announce(cause, "recovered", text, (last) => last?.state === "raised" || Boolean(last?.undelivered));
}

/** The latest alert or recovery of any cause. They are kept even without an `alert_url`. */
export async function lastAlert(): Promise<Alert | undefined> {
  const [latest] = (await entriesUnder(FOLDER)).sort((a, b) => Date.parse(b.edited_at) - Date.parse(a.edited_at));
  return latest && api<Alert>(`resources/get_value/${latest.path}`);
}

/** Unlike the others, it throws if the alert is not taken, and it is not remembered. */
export function sendTestAlert(url: string): Promise<void> {
  return deliver(url, { text: "This is a test of fantail's alerts.", run_url: runUrl(process.env.WM_JOB_ID ?? "") });
}

async function announce(
  cause: string,
  state: Alert["state"],
  text: string,
  isDue: (last: Alert | undefined) => boolean,
): Promise<void> {
  try {
    const prefix = `${FOLDER}${hashOf(cause)}_`;
    const serials = (await entriesUnder(prefix)).map(({ path }) => Number(path.slice(prefix.length)));
    const serial = Math.max(0, ...serials);
    if (serial === 0 && !isDue(undefined)) return;
    const url = await setting("alert_url");
    const to = hashOf(url ?? "");
    const kept = serial > 0 ? await api<Alert>(`resources/get_value/${prefix}${serial}`) : undefined;
    const last = kept?.to === to ? kept : undefined;
    if (!isDue(last)) return;

    const at = new Date().toISOString();
    const raised_at = state === "recovered" && last ? last.raised_at : at;
    const alert: Alert = {
      cause: mask(cause),
      state,
      text: asChatText(text),
      run_url: runUrl(process.env.WM_ROOT_JOB_ID ?? ""),
      at,
      raised_at,
      to,
    };
    const path = `${prefix}${serial + 1}`;
    if (!(await claim(path, alert))) return;
    try {
      if (url) await deliver(url, alert);
    } catch (error) {
      log(messageOf(error));
      await updateState(path, { ...alert, undelivered: true });
    }
    // The one before stays, so that a run that read an older list cannot claim its number again.
    for (const old of serials.filter((each) => each < serial)) {
      await api(`resources/delete/${prefix}${old}`, { method: "delete" });
    }
  } catch (error) {
    log(`Alerts are not working: ${messageOf(error)}`);
  }
}

/** Of several runs that fail together, one speaks. */
async function claim(path: string, value: Alert): Promise<boolean> {
  try {
    await createState(path, value);
    return true;
  } catch {
    // A run that may not write to the folder cannot be counted. Its alert is better repeated than lost.
    return value.state === "raised" && (await entriesUnder(path)).length === 0;
  }
}

async function deliver(url: string, { text, run_url }: Pick<Alert, "text" | "run_url">): Promise<void> {
  const json = { text: `${text} ${run_url}` };
  const retry = { limit: 2, methods: ["post"], maxRetryAfter: SEND_TIMEOUT_MS };
  const response = await ky.post(url, { json, retry, timeout: SEND_TIMEOUT_MS, redirect: "error" }).catch((error) => {
    // ky's messages quote the address, which is a secret.
    const refusal = error instanceof HTTPError ? `HTTP ${error.response.status}` : "no answer";
    throw new OutageError(`alert_url did not take the alert (${refusal}).`);
  });
  await response.body?.cancel();
}

function entriesUnder(prefix: string): Promise<{ path: string; edited_at: string }[]> {
  return api("resources/list", { searchParams: { path_start: prefix, per_page: 1000 } });
}

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** One line, in which a file's or a seller's name can neither mention everyone nor dress up a link. */
function asChatText(text: string): string {
  const line = mask(text).replace(/\s+/g, " ").trim();
  const short = line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT).toWellFormed()}…` : line;
  return short.replaceAll("<", "‹").replaceAll(">", "›").replaceAll("](", "] (").replace(/\B@/g, "＠");
}
