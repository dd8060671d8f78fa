import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { withApi } from "../../cli/runner/api.ts";
import { asJob } from "../../cli/runner/job.ts";
import { lastAlert, raiseAlert, resolveAlert } from "../../scripts/lib/platform/alerts.ts";
import { setting } from "../../scripts/lib/platform/settings.ts";
import { startChat } from "../support/chat.ts";

/** Does the work as a job of a run of its own. */
function inRun(resources, work) {
  const run = { id: randomUUID(), resources, startedAt: Date.now(), states: new Map(), running: new Map(), log() {} };
  return withApi(run, () => asJob({ run, env: { WM_WORKSPACE: run.id, WM_ROOT_JOB_ID: run.id } }, work));
}

test("a cause alerts once a day however many runs meet it, and its recovery once", async () => {
  const chat = await startChat();
  const together = (work) => Promise.all([1, 2, 3, 4].map(() => inRun(chat.resources, work)));
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());

  await together(() => resolveAlert("a", "Nothing was wrong."));
  await together(() => raiseAlert("a", "A failed."));
  await together(() => raiseAlert("b", "B failed."));
  await together(() => resolveAlert("a", "A works."));
  await together(() => raiseAlert("a", "A failed within the day."));
  await together(() => resolveAlert("a", "Nobody was told of that."));
  vi.setSystemTime(Date.now() + 86_400_000);
  await together(() => raiseAlert("a", "A failed a day later."));

  expect(chat.texts.map((text) => text.replace(/ http:\S+\/run\/[\w-]+\?workspace=\S+$/, " LINK"))).toEqual([
    "A failed. LINK",
    "B failed. LINK",
    "A works. LINK",
    "A failed a day later. LINK",
  ]);
  expect(await inRun(chat.resources, lastAlert)).toMatchObject({ state: "raised", text: "A failed a day later." });
});

test("an alert that the chat refuses throws nothing, and is sent on the next occasion as plain text", async () => {
  const chat = await startChat();
  const raise = () => inRun(chat.resources, () => raiseAlert("a", "No <!channel>\n@all [x](y).csv"));
  chat.status = 404;
  await raise();
  expect(await inRun(chat.resources, lastAlert)).toMatchObject({ undelivered: true });
  chat.status = 200;
  await raise();
  await raise();
  expect(chat.texts).toEqual([expect.stringContaining("No ‹!channel› ＠all [x] (y).csv http")]);
});

test("settings are optional, and a bad field spoils no other", async () => {
  const zoneWith = (value) => inRun({ "f/fantail/settings": value }, () => setting("timezone"));
  expect(await inRun({}, () => setting("timezone"))).toBeUndefined();
  expect(await zoneWith({ timezone: " Asia/Taipei", alert_url: "$var:f/missing" })).toBe("Asia/Taipei");
  await expect(zoneWith({ timezone: "Taipei" })).rejects.toThrow("settings.timezone: must be an IANA time zone");
  // Alerts without a URL are kept for the current folder, where other commands may have left theirs.
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(randomUUID());
  onTestFinished(() => cwd.mockRestore());
  const kept = await inRun({}, () => raiseAlert("a", "A failed.").then(lastAlert));
  expect(kept.text).toBe("A failed.");
});
