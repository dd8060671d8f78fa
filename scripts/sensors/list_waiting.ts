import pMap from "p-map";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { counted, type Report, report } from "../lib/platform/report.ts";
import { api, runUrl, sharedClock } from "../lib/platform/windmill.ts";
import { keptWait, type Standing, standingOf } from "../lib/sensor/state.ts";

const MOST_RUNS = 100_000;
const MOST_DRAWN = 500;

export const form = defineForm({
  summary: "List the sensors that wait now",
  description: "For what each waits, since when, what it saw, its next poke and its deadline. The oldest comes first.",
  input: {},
});

export async function main(): Promise<{ sensors: (Standing & { link: string })[] } & Report> {
  return runScript(form, {}, async () => {
    const searchParams = { job_kinds: "flow", running: true, per_page: MOST_RUNS };
    const [runs, now] = await Promise.all([api<{ id: string }[]>("jobs/queue/list", { searchParams }), sharedClock()]);
    const waits = await pMap(runs, async ({ id }) => ({ id, wait: await keptWait(id) }), { concurrency: 8 });
    const sensors = waits
      .flatMap(({ id, wait }) => (wait?.status === "waiting" ? [{ id, wait }] : []))
      .sort((a, b) => a.wait.started_at - b.wait.started_at)
      .map(({ id, wait }) => ({ ...standingOf(wait, now()), link: runUrl(id) }));
    const title = sensors.length > MOST_DRAWN ? `The oldest ${MOST_DRAWN}` : "Waiting";
    const late = sensors.filter((sensor) => sensor.late).length;
    const summary = `${counted(sensors.length, "sensor")} waiting${late > 0 ? `, ${late} late` : ""}.`;
    return report(summary, { sensors }, [{ title, rows: sensors.slice(0, MOST_DRAWN) }]);
  });
}
