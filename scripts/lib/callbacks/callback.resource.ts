import * as z from "zod";
import { resource, secret } from "../platform/fields.ts";

/** Base64 of 16 bytes or more. Every Standard Webhooks library decodes the secret, so plain words would not verify. */
const SIGNING_SECRET = /^(whsec_)?[A-Za-z0-9+/]{22,}={0,2}$/;

export const callback = resource("callback", "Your own server, which is told of every change of a record's status.", {
  url: z
    .string()
    .trim()
    .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http:// or https:// address")
    .refine((url) => !/^[^/]*\/\/[^/?#]*@/.test(url), "must hold no user or password. The signature proves the sender")
    .describe("Where events are posted. A redirect is not followed."),
  secret: secret(
    "The signing secret, as this prints it: echo whsec_$(openssl rand -base64 32)",
    z.string().trim().regex(SIGNING_SECRET, "must be whsec_ and Base64, as from: openssl rand -base64 32"),
  ),
});

export type Callback = z.input<typeof callback>;
