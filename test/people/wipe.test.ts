import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkWipe } from "../../scripts/lib/verify/people/run_history.ts";
import { run } from "../support/engine.ts";
import { HOUR } from "../support/scene.ts";

test("the set-up check fails on a run that is overdue for the wipe, and lists only jobs with no parent", async () => {
  const [queries, job] = [[], { id: "1", path: "f/fantail/webhooks/store_held_request", ended: Date.now() - HOUR }];
  const server = createServer((request, response) => {
    const query = Object.fromEntries(new URL(request.url, "http://127.0.0.1").searchParams);
    queries.push(query);
    const isListed = query.script_path_exact.split(",").includes(job.path) && query.args === "{}";
    const jobs = isListed && job.ended < Date.parse(query.completed_before) ? [job] : [];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(jobs));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("BASE_URL", `http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  expect(await checkWipe()).toMatch(/^No run/);
  job.ended -= 2 * HOUR;
  await expect(checkWipe()).rejects.toThrow(/personal data in 1 run /);
  expect(new Set(queries.map(({ has_null_parent }) => has_null_parent))).toEqual(new Set(["true"]));
});

test("a scheduled wipe sweeps the whole history, and says so for the next", async () => {
  expect((await run("wipe_carrier_requests")).result).toMatchObject({
    swept: true,
    summary: expect.stringMatching(/^Wiped \d/),
  });
});
