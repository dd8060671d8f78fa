// A request that could not be stored waits in Windmill's queue, encrypted, and holds no worker meanwhile.
import { codeCipher, readSealed } from "../../ministry/card_code.ts";
import type { Account } from "../../ministry/tw_einvoice.resource.ts";
import { SetupError } from "../../platform/errors.ts";
import { api } from "../../platform/windmill.ts";
import type { Fields } from "./fields.ts";

const STORER = "f/fantail/webhooks/store_held_request";
const FIRST_WAIT_S = 10;
const LONGEST_WAIT_S = 6 * 3600;
const GIVE_UP_AFTER_S = 7 * 86_400;

interface Held {
  fields: Fields;
  receivedAt?: Date;
  isAcknowledged: boolean;
}

/** The key is the ministry's account, which stays the same while `invoice_store` is being fixed. */
function cipherOf({ app_id, api_key }: Account): ReturnType<typeof codeCipher> {
  return codeCipher(`${app_id} ${api_key ?? ""}`);
}

export async function hold(flow: string, request: Held, account: Account): Promise<void> {
  await tryLater(flow, await sealHeld(request, account), Date.now());
}

export function sealHeld(request: Held, account: Account): Promise<string> {
  return cipherOf(account).encrypt(JSON.stringify(request));
}

/** Waits half as long as the request has been held: a short outage delays it little, and a long one costs few jobs. */
export async function tryLater(flow: string, sealed: string, since: number): Promise<void> {
  const heldFor = (Date.now() - since) / 1000;
  if (heldFor > GIVE_UP_AFTER_S) return;
  const wait = Math.round(Math.min(Math.max(heldFor / 2, FIRST_WAIT_S), LONGEST_WAIT_S));
  await api(`jobs/run/p/${STORER}`, {
    method: "post",
    json: { flow, sealed, since },
    searchParams: { scheduled_in_secs: wait },
    retry: { methods: ["post"] },
  });
}

export async function openHeld(sealed: string, account: Account): Promise<Required<Held>> {
  const bytes = readSealed(sealed);
  const json = bytes && (await cipherOf(account).decrypt(bytes));
  if (!json) throw new SetupError("The request was encrypted with another app_id or api_key than tw_einvoice has now.");
  const held = JSON.parse(json);
  return { ...held, receivedAt: new Date(held.receivedAt) };
}
