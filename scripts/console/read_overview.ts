import { type RoundSummary, roundsOf, summaryOf } from "../lib/campaigns/draw_rounds.ts";
import { savedCampaigns } from "../lib/campaigns/store.ts";
import { type Alert, lastAlert } from "../lib/platform/alerts.ts";
import { defineForm, runScript } from "../lib/platform/form.ts";
import { type Job, type RunStatus, runById, statusOf } from "../lib/platform/runs.ts";
import { api } from "../lib/platform/windmill.ts";
import { type InvoiceStore, invoiceStore } from "../lib/records/invoice_store.resource.ts";
import { KIND_NAMES } from "../lib/records/record.ts";
import { readStatusWords } from "../lib/records/statuses.ts";
import { type Store, withStore } from "../lib/records/store.ts";

export const form = defineForm({
  summary: "Step: read the console's overview",
  description: "The campaigns with their rounds, the backlog, the last run of verify_invoices and the last alert.",
  input: { invoice_store: invoiceStore },
});

interface Overview {
  campaigns: { name: string; rounds: RoundSummary[] }[];
  backlog: { pending: number; needs_review: number };
  last_run?: { at: string; status: RunStatus; summary: string };
  last_alert?: Pick<Alert, "at" | "state" | "text">;
}

export async function main(invoice_store: InvoiceStore): Promise<Overview> {
  return runScript(form, { invoice_store }, (input) =>
    withStore(input.invoice_store, async (store) => {
      const [campaigns, pending, needs_review, last_run, alert] = await Promise.all([
        campaignsWithRounds(store),
        countOf(store, "pending"),
        countOf(store, "needs_review"),
        lastRun(),
        lastAlert(),
      ]);
      const last_alert = alert && { at: alert.at, state: alert.state, text: alert.text };
      return { campaigns, backlog: { pending, needs_review }, last_run, last_alert };
    }),
  );
}

async function campaignsWithRounds(store: Store): Promise<Overview["campaigns"]> {
  const campaigns = (await savedCampaigns(store)).sort((a, b) => Number(b.saved_at) - Number(a.saved_at));
  return Promise.all(
    campaigns.map(async (campaign) => ({
      name: campaign.name,
      rounds: (await roundsOf(store, campaign)).map((round) => summaryOf(campaign, round)),
    })),
  );
}

async function countOf(store: Store, status: "pending" | "needs_review"): Promise<number> {
  const kinds = KIND_NAMES.map(async (kind) => ({
    ...store.ofKind(kind),
    [store.path.status]: (await readStatusWords(store, kind)).anyOf(status),
  }));
  return store.records.countDocuments({ $or: await Promise.all(kinds) });
}

async function lastRun(): Promise<Overview["last_run"]> {
  const searchParams = { script_path_exact: "f/fantail/verify_invoices", has_null_parent: true, per_page: 1 };
  const [listed] = await api<Job[]>("jobs/completed/list", { searchParams });
  const run = listed && (await runById(listed.id));
  if (!run) return undefined;
  const { summary, error } = (run.result ?? {}) as { summary?: string; error?: { message?: string } };
  return { at: run.started_at ?? run.created_at, status: statusOf(run), summary: summary ?? error?.message ?? "" };
}
