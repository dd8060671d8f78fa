// Tries each resource that exists, and gathers what was found.
import { getResource } from "windmill-client";
import * as z from "zod";
import { twEinvoice } from "../ministry/tw_einvoice.resource.ts";
import { messageOf, SetupError } from "../platform/errors.ts";
import { fileRoot } from "../platform/file_root.resource.ts";
import { readInput } from "../platform/input.ts";
import { checkFileRoot } from "../platform/paths.ts";
import { type Report, report } from "../platform/report.ts";
import { log, mask } from "../platform/secrets.ts";
import { invoiceStore } from "../records/invoice_store.resource.ts";
import { checkSeoul } from "../sources/seoul/check.ts";
import { seoulOpenData } from "../sources/seoul/seoul_open_data.resource.ts";
import * as invoiceHalf from "./invoice_half.ts";

const TYPES = {
  invoice_store: invoiceStore,
  tw_einvoice: twEinvoice,
  seoul_open_data: seoulOpenData,
  file_root: fileRoot,
};
type Type = keyof typeof TYPES;

interface Finding {
  resource: Type;
  state: "ok" | "wrong" | "not set up";
  finding: string;
}

export interface Setup {
  findings: Finding[];
  status_words: invoiceHalf.StoredWord[];
}

const NEEDED_BY: Record<Type, string> = {
  invoice_store: "invoices and carriers",
  tw_einvoice: "invoices and carriers",
  seoul_open_data: "Seoul's sensor and downloads",
  file_root: "file sensors and downloads",
};

class Findings {
  readonly all: Finding[] = [];

  constructor(private readonly given: Partial<Record<Type, unknown>>) {}

  note(resource: Type, state: Finding["state"], text: string): void {
    this.all.push({ resource, state, finding: mask(text) });
    log(`${resource}: ${state}. ${text}`);
  }

  async attempt<Result>(resource: Type, work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      this.note(resource, "wrong", messageOf(error));
      return undefined;
    }
  }

  async check(resource: Type, work: () => Promise<string>): Promise<boolean> {
    const found = await this.attempt(resource, work);
    if (found) this.note(resource, "ok", found);
    return !!found;
  }

  read<Name extends Type>(resource: Name): Promise<z.output<(typeof TYPES)[Name]> | undefined> {
    return this.attempt(resource, async () => {
      const value = this.given[resource] ?? (await getResource(`f/fantail/${resource}`, true));
      if (value) return readInput(z.object({ [resource]: TYPES[resource] }), { [resource]: value })[resource] as never;
      this.note(resource, "not set up", `Create the resource f/fantail/${resource} for ${NEEDED_BY[resource]}.`);
      return undefined;
    });
  }

  isMissing(resource: Type): boolean {
    return this.all.some((each) => each.resource === resource && each.state === "not set up");
  }
}

export async function checkSetup(given: Partial<Record<Type, unknown>>): Promise<Setup & Report> {
  const findings = new Findings(given);
  const status_words: invoiceHalf.StoredWord[] = [];
  await checkInvoiceHalf(findings, status_words);
  const seoul = await findings.read("seoul_open_data");
  if (seoul) await findings.check("seoul_open_data", () => checkSeoul(seoul));
  const root = await findings.read("file_root");
  if (root) await findings.check("file_root", () => checkFileRoot(root));

  const words = status_words.map(({ kind, word, means, count }) => `${kind} "${word}" (${means}): ${count}`);
  if (words.length > 0) log(`Stored status words: ${words.join("; ")}`);
  const wrong = findings.all.filter(({ state }) => state === "wrong");
  const working = new Set(findings.all.filter(({ state }) => state === "ok").map(({ resource }) => resource));
  if (wrong.length > 0 || working.size === 0) {
    const lines = (wrong.length > 0 ? wrong : findings.all).map(({ resource, finding }) => `${resource}: ${finding}`);
    throw new SetupError(
      [...lines, ...(words.length > 0 ? [`Stored status words: ${words.join("; ")}`] : [])].join("\n"),
    );
  }
  return report(`All is well with ${[...working].join(", ")}.`, { findings: findings.all, status_words }, [
    { title: "Resources", rows: findings.all.map((finding) => ({ ...finding })) },
    { title: "Stored status words", rows: status_words.map((word) => ({ ...word })), chart: "count" },
  ]);
}

async function checkInvoiceHalf(findings: Findings, words: invoiceHalf.StoredWord[]): Promise<void> {
  const settings = await findings.read("invoice_store");
  const account = await findings.read("tw_einvoice");
  if (settings && findings.isMissing("tw_einvoice"))
    findings.note("tw_einvoice", "wrong", "Create f/fantail/tw_einvoice: invoice_store is of no use without it.");
  if (account && findings.isMissing("invoice_store"))
    findings.note("invoice_store", "wrong", "Create f/fantail/invoice_store: tw_einvoice is of no use without it.");
  if (!settings) return;
  await findings.attempt("invoice_store", () =>
    invoiceHalf.withReachableStore(settings, async (store) => {
      if (await findings.check("invoice_store", () => invoiceHalf.checkCollection(store))) {
        await findings.check("invoice_store", () => invoiceHalf.checkStatusWords(store, words));
        await findings.check("invoice_store", () => invoiceHalf.checkSecretKey(store));
      }
      if (account && (await findings.check("tw_einvoice", () => invoiceHalf.checkAppId(store, account)))) {
        await findings.check("tw_einvoice", () => invoiceHalf.checkApiKey(store, account));
      }
    }),
  );
}
