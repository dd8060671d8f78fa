import fc from "fast-check";
import { Long } from "mongodb";
import { expect, test } from "vitest";
import { readTime } from "../../scripts/lib/ministry/typed_time.ts";

const taipei = (time) => Date.parse(`${time}+08:00`);

test("a time reads the same however a form, a spreadsheet or a program wrote it", () => {
  const seconds = fc.integer({ min: taipei("2015-01-02T00:00") / 1000, max: taipei("2040-01-01T00:00") / 1000 });
  fc.assert(
    fc.property(seconds, (second) => {
      const moment = new Date(second * 1000);
      const wall = new Date(Number(moment) + 8 * 3_600_000).toISOString().slice(0, 19);
      const [year, month, date, hour, minute, rest] = wall.split(/\D/);
      const [roc, twelve] = [year - 1911, `${hour % 12 || 12}:${minute}:${rest}`];
      const written = [
        moment,
        second,
        ` ${second}.0`,
        Long.fromNumber(second * 1000),
        `${second}000000`,
        moment.toISOString(),
        moment.toUTCString(),
        moment.toString(),
        wall,
        `${wall}+08`,
        wall.replace(/\D/g, ""),
        wall.replace(/[-:]/g, ""),
        `${roc}${wall.slice(4).replace(/\D/g, "")}`,
        `${year}/${+month}/${+date} ${hour < 12 ? "上午" : "下午"} ${twelve}`,
        `${year}/${month}/${date} ${twelve} ${hour < 12 ? "上午" : "下午"} GMT+8`,
        `${roc}.${month}.${date} ${twelve} ${hour < 12 ? "a.m." : "PM"}`,
        `民國${roc}年${+month}月${+date}日${+hour}時${minute}分${rest}秒`,
        `${year}／${month}／${date}　${hour}：${minute}：${rest}`,
        moment.toLocaleString("en-US", { timeZone: "Asia/Taipei", dateStyle: "long", timeStyle: "medium" }),
        (second + 8 * 3600) / 86_400 + 25_569,
      ];
      for (const value of written) expect(readTime(value), String(value)).toEqual([second * 1000]);
    }),
    { seed: 14, numRuns: 150 },
  );
});

test.each([
  ["2026/11/9", ["2026-11-09T00:00"]],
  ["2026-11-09 15:00:00.25 -0500", ["2026-11-10T04:00:00.250"]],
  ["11/6/2026 9:00 AM", ["2026-06-11T09:00", "2026-11-06T09:00"]],
  ["11/16/2026 9:00", ["2026-11-16T09:00"]],
  ["2026/11/9 晚上12:30", ["2026-11-09T00:30", "2026-11-10T00:30"]],
  ["2026/11/9 15:00 EST", []],
  ["2026/2/30 15:00", []],
  ["2026/11/9 25:00", []],
  ["11/9 15:00", []],
  ["yesterday", []],
  [0, []],
  [null, []],
])("%s can mean %j", (value, times) => expect(readTime(value)).toEqual(times.map(taipei)));

test("any value can be read", () => {
  const property = fc.property(fc.anything(), (value) => readTime(value).every(Number.isFinite));
  fc.assert(property, { seed: 14 });
});
