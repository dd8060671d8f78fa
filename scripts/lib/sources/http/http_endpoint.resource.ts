import * as z from "zod";
import { resource } from "../../platform/fields.ts";
import { jsonObject } from "../../platform/verbatim.ts";

export const httpEndpoint = resource("http_endpoint", "A web service that wait_for_http may ask", {
  base_url: z
    .string()
    .trim()
    .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http:// or https:// address")
    .describe("Such as https://api.example.com/v1. A sensor's path cannot leave it"),
  headers: jsonObject('Sent with every request, such as {"Authorization": "$var:f/team/api_token"}').optional(),
});

export type HttpEndpoint = z.output<typeof httpEndpoint>;
