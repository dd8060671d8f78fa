// Encrypts a request for the time that Windmill keeps it in a job's arguments.
import { codeCipher, readSealed } from "../../ministry/card_code.ts";
import type { Account } from "../../ministry/tw_einvoice.resource.ts";
import type { StoreSettings } from "../../records/invoice_store.resource.ts";

/** The resource whose secrets make the key. */
type Key = Account | StoreSettings;

function cipherOf(key: Key): ReturnType<typeof codeCipher> {
  return codeCipher(("app_id" in key ? [key.app_id, key.api_key] : [key.secret_key, key.uri]).join(" "));
}

export function seal(request: unknown, key: Key): Promise<string> {
  return cipherOf(key).encrypt(JSON.stringify(request));
}

/** The request as JSON text, or nothing if this key does not open it. */
export async function unseal(sealed: string, key: Key): Promise<string | undefined> {
  const bytes = readSealed(sealed);
  return bytes && cipherOf(key).decrypt(bytes);
}
