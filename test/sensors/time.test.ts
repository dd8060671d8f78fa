import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import {
  asFineAs,
  fillPath,
  fillText,
  readDate,
  settleTime,
  shifted,
  timeAt,
  timeOf,
} from "../../scripts/lib/platform/time.ts";
import { timeFor } from "../../scripts/lib/sensor/check.ts";
import { readFilter } from "../../scripts/lib/sources/mongodb/check.ts";
import { onWindmill, run } from "../support/engine.ts";
import { call } from "../support/engine-windmill.ts";
import { PATIENTLY, scratchRoot, teamRepo } from "./support.ts";

const dayIn = (timeZone, at = Date.now()) => new Date(at).toLocaleDateString("en-CA", { timeZone });

test.each([
  ["2024-06-17", "Asia/Seoul", undefined, "2024-06-17", "2024-06-16T15:00"],
  [" ２０２４０６１７ ", "UTC", "-1d", "2024-06-16", "2024-06-16T00:00"],
  ["2024-06-17 09:30", "UTC", "+2h", "2024-06-17T11", "2024-06-17T11:00"],
  ["2024-06-17T20:00:00.000Z", "Pacific/Auckland", undefined, "2024-06-18T08", "2024-06-17T20:00"],
  ["2024-03-31", "UTC", "-1mo", "2024-02-29", "2024-02-29T00:00"],
  ["2024-01", "UTC", "-1mo", "2023-12", "2023-12-01T00:00"],
  ["2024-03", "UTC", "-1d", "2024-02-29", "2024-02-29T00:00"],
  // New York's 10 March had 23 hours, and no 02:00. Santiago's 8 September had no 00:00.
  ["2024-03-11", "America/New_York", "-1d", "2024-03-10", "2024-03-10T05:00"],
  ["2024-03-10T03", "America/New_York", "-1h", "2024-03-10T01", "2024-03-10T06:00"],
  ["2024-11-03T01", "America/New_York", undefined, "2024-11-03T01", "2024-11-03T05:00"],
  ["2024-09-08", "America/Santiago", undefined, "2024-09-08", "2024-09-08T04:00"],
])("%s in %s, moved by %s, is %s", (typed, zone, offset, date, utc) => {
  expect(shifted(timeOf(typed, zone), offset)).toMatchObject({ date, at: Date.parse(`${utc}Z`) });
});

test("what is no date is refused", () => {
  const typed = [
    "2023-02-29",
    "2024-13",
    "17-06-2024",
    "2024-06-17T24",
    "2024",
    "240617",
    "2024-02-30T00:00Z",
    "today",
  ];
  expect(typed.filter(readDate)).toEqual([]);
  const defaults = { date: "17/06/2024", timezone: "UTC", scheduled_at: 0 };
  expect(() => fillPath("{dd}", settleTime({}, defaults))).toThrow("the flow around this step has the date 17/06/2024");
  expect(() => fillPath("{{ ds }}.csv", timeAt(0, "UTC"))).toThrow("is not filled in");
});

test("a backfill of a date asks for the path that its scheduled run did, in any zone", () => {
  const zones = ["Asia/Seoul", "Pacific/Auckland", "America/New_York", "America/Santiago", "America/Havana"];
  zones.push("Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Kiritimati", "Pacific/Pago_Pago");
  // The days of 2024 on which those zones' clocks changed, and the ends of months.
  const days = "01-01 02-29 03-10 03-31 04-07 05-31 09-08 09-29 10-06 10-27 11-03 12-31".split(" ");
  const PATHS = { d: "{yyyy}/{mm}/{dd}/{yyyymmdd}_{yyyy-mm-dd}", h: "{yyyymmdd}/{hh}", mo: "{yyyymm}" };
  const property = fc.property(
    fc.constantFrom(...zones),
    fc.constantFrom(...days),
    fc.integer({ min: -48 * 4, max: 48 * 4 }),
    fc.constantFrom(["d", "d"], ["d", "mo"], ["h", "h"], ["h", "d"], ["h", "mo"], ["mo", "mo"]),
    fc.integer({ min: -3, max: 3 }),
    (timezone, day, quarters, [step, unit], amount) => {
      const scheduled_at = Date.parse(`2024-${day}`) + quarters * 900_000;
      const hour = new Date(scheduled_at).toLocaleTimeString("en-GB", { timeZone: timezone }).slice(0, 2);
      const date = `${dayIn(timezone, scheduled_at)}T${hour}`.slice(0, { mo: 7, d: 10, h: 13 }[step]);
      const input = { path: PATHS[step] };
      const asked = (defaults) => {
        const time = timeFor({}, input, { inputs: { offset: `${amount}${unit}` }, defaults });
        return fillPath(input.path, time);
      };
      const scheduled = asked({ timezone, scheduled_at });
      expect(asked({ timezone, date, scheduled_at: Date.parse("2027-01-02") })).toBe(scheduled);
      if (amount === 0) expect(scheduled.replace(/\D/g, "")).toMatch(new RegExp(`^${date.replace(/\D/g, "")}`));
    },
  );
  fc.assert(property, { seed: 11, numRuns: 3000 });
});

const flowOf = (path, inputs = {}) => {
  const input_transforms = Object.fromEntries(
    Object.entries(inputs).map(([name, value]) => [name, { type: "static", value }]),
  );
  return JSON.stringify({
    summary: "",
    value: { modules: [{ id: "a", value: { type: "flow", path, input_transforms } }] },
  });
};

test("a sensor takes the date of the nearest flow around it, but not its offset", async () => {
  const { resources } = scratchRoot({ "2024-06-16.csv": "a", "2020-01-31.csv": "a" });
  const workspace = teamRepo({
    "f/team/inner.flow/flow.yaml": flowOf("f/fantail/wait_for_file", {
      path: "{yyyy-mm-dd}.csv",
      offset: "-1d",
      stable_for: 0,
      timeout: 0,
    }),
    "f/team/silent.flow/flow.yaml": flowOf("f/team/inner"),
    "f/team/dated.flow/flow.yaml": flowOf("f/team/inner", { date: "2020-02-01" }),
  }).root;
  const dateOf = async (flow) =>
    (await run(flow, { date: "2024-06-17", offset: 100 }, resources, { workspace })).result.date;
  expect([await dateOf("f/team/silent"), await dateOf("f/team/dated")]).toEqual(["2024-06-16", "2020-01-31"]);
});

test("a date in another form fails only the steps that use the time", async () => {
  const { resources } = scratchRoot({ "a.csv": "id\n1\n" });
  const file_root = "$res:f/fantail/file_root";
  const workspace = teamRepo({
    "f/team/plain.flow/flow.yaml": flowOf("f/fantail/wait_for_file", { path: "a.csv", stable_for: 0, timeout: 0 }),
    "f/team/fresh.flow/flow.yaml": flowOf("f/fantail/wait_for_file", { path: "a.csv", newer_than: 60, timeout: 0 }),
    "f/team/count.flow/flow.yaml": flowOf("f/fantail/sensors/count_rows", { file_root, path: "a.csv" }).replace(
      '"flow"',
      '"script"',
    ),
  }).root;
  const end = (name) => run(`f/team/${name}`, { date: "17-06-2024" }, resources, { workspace });
  expect((await end("plain")).result).toMatchObject({ status: "ready", date: "17-06-2024" });
  expect((await end("count")).result.rows).toBe(1);
  expect((await end("fresh")).error.message).toContain("the flow around this step has the date 17-06-2024");
});

test("a query or filter may hold braces of its own, but no template of Airflow's", () => {
  const time = timeOf("2024-06-17", "UTC");
  for (const template of [
    "{{ ds }}",
    "{{ds_nodash}}",
    "{{ macros.ds_add(ds, -1) }}",
    "{{ data_interval_start | ds }}",
  ]) {
    expect(() => fillText(`day = '${template}'`, time, "query")).toThrow(`query: ${template} is not filled in`);
  }
  expect(() => readFilter({ day: "{{ ds }}" }, time)).toThrow("filter: {{ ds }} is not filled in");
  expect(fillText("'{{1},{2}}' '{{a}}' '{day}' {dd}", time, "query")).toBe("'{{1},{2}}' '{{a}}' '{day}' 17");
  expect(asFineAs({ filter: { hour: "{hh}" } }, time).date).toBe("2024-06-17T00");
});

// Their clocks are 25 hours apart, so they never have the same day, and one of them never has Seoul's.
const FAR_APART = ["Pacific/Kiritimati", "Pacific/Pago_Pago"];

test("without a schedule, the zone is the input's, or else that of the settings", async () => {
  const resources = { ...scratchRoot().resources, "f/fantail/settings": { timezone: FAR_APART[0] } };
  for (const [timezone, expected] of [
    [undefined, FAR_APART[0]],
    [FAR_APART[1], FAR_APART[1]],
  ]) {
    const before = dayIn(expected);
    const { result } = await run(
      "wait_for_file",
      { path: "{yyyy-mm-dd}", timeout: 0, soft_fail: true, timezone },
      resources,
    );
    expect([before, dayIn(expected)]).toContain(result.path);
  }
});

test.runIf(onWindmill).each(FAR_APART)("a schedule in %s reads its own day", async (timezone) => {
  const inputs = { path: "{yyyy-mm-dd}", timeout: 0, soft_fail: true };
  const workspace = teamRepo({ "f/team/zoned.flow/flow.yaml": flowOf("f/fantail/wait_for_file", inputs) }).root;
  await run("f/team/zoned", {}, scratchRoot().resources, { workspace });
  const path = `f/team/${timezone.replace("/", "_")}`;
  const schedule = { path, timezone, schedule: "*/5 * * * * *", script_path: "f/team/zoned", is_flow: true, args: {} };
  await call("POST", "schedules/create", { ...schedule, enabled: true });
  onTestFinished(() => call("DELETE", `schedules/delete/${path}`));
  const runs = () => call("GET", `jobs/completed/list?schedule_path=${path}&has_null_parent=true`);
  await expect.poll(async () => (await runs()).length, PATIENTLY).toBeGreaterThan(0);
  const [{ id, started_at }] = await runs();
  expect((await call("GET", `jobs_u/completed/get_result/${id}`)).path).toBe(dayIn(timezone, started_at));
});
