import * as z from "zod";
import { LONGEST_FOOTER } from "./count.ts";

const SEPARATOR_NAMES = new Map(
  Object.entries({ tab: "\t", "\\t": "\t", comma: ",", semicolon: ";", pipe: "|", space: " " }),
);
const ENCODINGS =
  /^(auto|utf[-_]?8([-_]sig)?|utf-16(le|be)?|(cp|ms|windows-)949|euc[-_]?kr|uhc|ascii|latin-?1|big5|gbk|gb18030|shift_jis)$/;

export const csvInputs = {
  encoding: z
    .string()
    .overwrite((name) =>
      name
        .trim()
        .toLowerCase()
        .replace(/^utf[-_]?16[-_]?/, "utf-16")
        .replace(/^(big-5|(cp|ms|windows-)950)$/, "big5")
        .replace(/^(shift-jis|sjis|cp932)$/, "shift_jis"),
    )
    .regex(ENCODINGS, "must be utf-8, cp949, euc-kr, big5, gbk, shift_jis or utf-16")
    .default("utf-8")
    .describe(
      "utf-8, cp949 and euc-kr count alike. Change it for big5, gbk, shift_jis, or utf-16 without a byte order mark",
    ),
  separator: z
    .string()
    .overwrite((text) => SEPARATOR_NAMES.get(text.trim().toLowerCase()) ?? text.trim())
    .regex(/^[\t !#-~]$/, "must be one ASCII character such as , or ; or the word tab")
    .optional()
    .describe("Such as , or ; or tab. Empty means the one of comma, semicolon, tab and bar that the file shows"),
  skip_rows: z
    .number()
    .int()
    .min(0)
    .max(1000)
    .optional()
    .describe("Rows above the header, empty ones too. Needed only if the count says so"),
  skip_footer: z
    .number()
    .int()
    .min(0)
    .max(LONGEST_FOOTER)
    .optional()
    .describe("Rows of notes or totals at the end. Needed only if the count says so, or to leave totals out"),
};
