import * as z from "zod";
import { resource, secret } from "./fields.ts";

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export const settings = resource("fantail_settings", "Optional settings. Save them at the path f/fantail/settings.", {
  timezone: z
    .string()
    .trim()
    .refine(isTimeZone, "must be an IANA time zone, such as Asia/Taipei")
    .describe("The time zone of sensor runs that have no schedule, such as Asia/Taipei.")
    .optional(),
  alert_url: secret(
    "An incoming webhook of Slack, Mattermost or Google Chat. It is told of failed runs and late sensors.",
    z
      .string()
      .trim()
      .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http:// or https:// address"),
  ).optional(),
});

export type Settings = z.output<typeof settings>;
