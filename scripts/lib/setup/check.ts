// Tries everything that is set up. Each check runs whatever became of the others.
import { sendTestAlert } from "../platform/alerts.ts";
import { checkFileRoot } from "../platform/paths.ts";
import { type Report, report } from "../platform/report.ts";
import type { Settings } from "../platform/settings.resource.ts";
import { checkSeoul } from "../sources/seoul/check.ts";
import { type Finding, Findings, type ResourceName } from "./findings.ts";
import { checkInvoiceHalf, type StoredWord } from "./invoice_half.ts";

export interface Setup {
  findings: Finding[];
  status_words: StoredWord[];
  secrets_in_clear: string[];
  /** Fails the job, and leaves its tables to be read. */
  wm_failure?: string;
}

export async function checkSetup(
  input: Partial<Record<ResourceName, unknown>> & { test_alert: boolean },
): Promise<Setup & Report> {
  const findings = new Findings(input);
  const status_words = await checkInvoiceHalf(findings);
  if (await findings.read("callback")) findings.note("callback", "ok", "Its fields are valid. Nothing was posted.");
  const seoul = await findings.read("seoul_open_data");
  if (seoul) await findings.check("seoul_open_data", () => checkSeoul(seoul));
  const root = await findings.read("file_root");
  if (root) await findings.check("file_root", () => checkFileRoot(root));
  const settings = await findings.read("settings");
  if (settings || (input.test_alert && findings.isMissing("settings"))) {
    await findings.check("settings", () => checkAlerts(settings ?? {}, input.test_alert));
  }

  const { all, inClear } = findings;
  const named = (state: Finding["state"]): string[] => [
    ...new Set(all.filter((each) => each.state === state).map(({ resource }) => resource)),
  ];
  const [broken, working] = [named("wrong"), named("ok").filter((name) => !named("wrong").includes(name))];
  const toFix = broken.length > 0 ? all.filter(({ state }) => state === "wrong") : working.length > 0 ? [] : all;
  const summary = [
    broken.length > 0 && `Something is wrong with ${broken.join(", ")}.`,
    working.length > 0 && `All is well with ${working.join(", ")}.`,
  ].filter(Boolean);
  const wm_failure = toFix.map(({ resource, finding }) => `${resource}: ${finding}`).join("\n");
  return report(
    summary.join(" ") || "Nothing is set up.",
    { findings: all, status_words, secrets_in_clear: inClear, ...(wm_failure && { wm_failure }) },
    [
      {
        title: "Secrets stored in clear",
        rows: inClear.map((field) => ({ field, to_do: "Save it as a secret variable, and put $var:ITS_PATH here" })),
      },
      { title: "Findings", rows: [...new Set([...toFix, ...all])].map((finding) => ({ ...finding })) },
      { title: "Stored status words", rows: status_words.map((word) => ({ ...word })), chart: "count" },
    ],
  );
}

async function checkAlerts({ alert_url }: Settings, isToBeTried: boolean): Promise<string> {
  if (!alert_url && isToBeTried) throw new Error("There is no alert_url to send a test alert to.");
  if (!alert_url) return "alert_url is not set, so nobody is told of a failed run.";
  if (!isToBeTried) return "alert_url is set. Run this with test_alert to try it.";
  await sendTestAlert(alert_url);
  return "alert_url took a test alert.";
}
