import * as z from "zod";
import { httpUrl, pastedSecret, resource } from "../platform/fields.ts";

export const twEinvoice = resource("tw_einvoice", "Your account with the Ministry of Finance's e-invoice API.", {
  app_id: pastedSecret("The app id that the ministry granted."),
  api_key: pastedSecret("The API key that came with the app id. It signs carrier checks.").optional(),
  base_url: httpUrl("The API's address. The ministry's test host is https://wwwtest-api.einvoice.nat.gov.tw.")
    // The specification gives the hosts without this path, and each call's address with more after it.
    .overwrite((url) => url.replace(/^(\w+:\/\/[^/]+)$|\/PB2CAPIVAN(\/.*)?$/i, "$1/PB2CAPIVAN"))
    .default("https://api.einvoice.nat.gov.tw/PB2CAPIVAN"),
  carrier_api_version: z
    .string()
    .trim()
    .overwrite((version) => version.replace(/^\d+$/, "$&.0"))
    .regex(/^\d+\.\d+$/, "must be a version, such as 2.0")
    .default("2.0")
    .describe("The version of qryCarrierAgg, the call that checks a carrier. Change it only if the ministry does."),
  requests_per_second: z
    .number()
    .min(0.01)
    .default(2)
    .describe("Shared by every job that uses this app id. 2 is the one rate known to be tolerated."),
});

export type TwEinvoice = z.input<typeof twEinvoice>;
export type Account = z.output<typeof twEinvoice>;
