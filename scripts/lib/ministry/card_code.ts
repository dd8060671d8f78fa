// `card_encrypt`: Base64 of salt (32 bytes), nonce (16), tag (16) and ciphertext, in AES-256-GCM.
import { createCipheriv, createDecipheriv, pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { memoize } from "../platform/memoize.ts";
import { storedText } from "./typed_text.ts";

const SALT_END = 32;
const NONCE_END = 48;
const TAG_END = 64;
const ROUNDS = 100_000;

export interface CodeCipher {
  encrypt(code: string): Promise<string>;
  /** The code, or nothing if this secret does not open it. */
  decrypt(sealed: Buffer): Promise<string | undefined>;
}

/** Takes about 15 ms, off the main thread. */
export function deriveKey(secret: string, salt: Buffer): Promise<Buffer> {
  return promisify(pbkdf2)(secret, salt, ROUNDS, 32, "sha256");
}

/** The bytes of a stored code, or nothing if no secret could open it. */
export function readSealed(stored: unknown): Buffer | undefined {
  // Python drivers store Base64 `bytes` as binary, and a form post turns "+" into a space.
  const sealed = Buffer.from(storedText(stored).trim().replaceAll(" ", "+"), "base64");
  return sealed.length > TAG_END ? sealed : undefined;
}

export function codeCipher(secret: string): CodeCipher {
  const keyOfSalt = memoize((salt: string) => deriveKey(secret, Buffer.from(salt, "latin1")));
  const keyFor = (salt: Buffer): Promise<Buffer> => keyOfSalt(salt.toString("latin1"));

  return {
    async encrypt(code) {
      // Older records share one salt, the secret's own hash, which makes the secret cheap to guess.
      const salt = randomBytes(SALT_END);
      const nonce = randomBytes(NONCE_END - SALT_END);
      const cipher = createCipheriv("aes-256-gcm", await keyFor(salt), nonce);
      const text = Buffer.concat([cipher.update(code, "utf8"), cipher.final()]);
      return Buffer.concat([salt, nonce, cipher.getAuthTag(), text]).toString("base64");
    },

    async decrypt(sealed) {
      const key = await keyFor(sealed.subarray(0, SALT_END));
      const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(SALT_END, NONCE_END));
      decipher.setAuthTag(sealed.subarray(NONCE_END, TAG_END));
      try {
        return Buffer.concat([decipher.update(sealed.subarray(TAG_END)), decipher.final()]).toString();
      } catch {
        return undefined;
      }
    },
  };
}
