import * as z from "zod";
import { connectionField } from "../lib/platform/connection.ts";
import { defineForm } from "../lib/platform/form.ts";
import { verbatim } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { checkHttp } from "../lib/sources/http/check.ts";

const text = z.string().trim().max(4096).optional();
const scalar = z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false");

export const form = defineForm({
  summary: "Step: ask a web service",
  description: "Says whether a GET request gets a 2xx reply that meets the conditions. wait_for_http repeats it.",
  input: {
    connection: verbatim(connectionField("The service, as an http_endpoint resource")),
    path: verbatim(text.describe("Under the resource's base_url, such as exports/{yyyy-mm-dd}/status")),
    contains: verbatim(z.string().optional().describe("Text that the reply must hold")),
    json_path: verbatim(
      text.describe("A value of the reply, such as jobs.0.state, that must not be 0, empty or false"),
    ),
    equals: verbatim(scalar.transform(String).optional().describe("What that value, or else the whole reply, must be")),
  },
});

export async function main(
  connection: string,
  path?: string,
  contains?: string,
  json_path?: string,
  equals?: string,
): Promise<Poke> {
  return runCheck(form, { connection, path, contains, json_path, equals }, { check: checkHttp });
}
