import * as z from "zod";
import { connectionField } from "../lib/platform/connection.ts";
import { count } from "../lib/platform/fields.ts";
import { defineForm } from "../lib/platform/form.ts";
import { jsonObject, verbatim } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { checkMongo } from "../lib/sources/mongodb/check.ts";

export const form = defineForm({
  summary: "Step: count MongoDB documents",
  description: "Says whether enough documents match a filter. wait_for_mongodb repeats it.",
  input: {
    connection: verbatim(connectionField("The server, as a mongodb resource or any that has a uri")),
    collection: verbatim(z.string().trim().describe("Such as orders, or events_{yyyymm}")),
    database: verbatim(z.string().trim().optional().describe("Empty means the resource's own")),
    filter: verbatim(jsonObject('Extended JSON, such as {"day": "{yyyy-mm-dd}"}. Empty matches every document')),
    min_count: count("How many documents must match", 1_000_000_000).default(1),
  },
});

export async function main(
  connection: string,
  collection: string,
  database?: string,
  filter?: string,
  min_count: number = 1,
): Promise<Poke> {
  return runCheck(form, { connection, database, collection, filter, min_count }, { check: checkMongo });
}
