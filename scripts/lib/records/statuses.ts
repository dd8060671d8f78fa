import { SetupError } from "../platform/errors.ts";
import { DEFAULT_STATUS_WORDS, type StoreSettings } from "./invoice_store.resource.ts";
import { KINDS, type Kind } from "./record.ts";
import type { Store } from "./store.ts";
import type { Status } from "./verdict.ts";

/** The word that intake forms leave in gov_status. */
export const NOT_ASKED_YET = "等待查詢中";

/** The words that one installation uses for the statuses of one kind of record. */
export class StatusWords {
  private readonly meanings = new Map<string, Status>();
  private readonly written = new Map<Status, string>();
  private readonly spellings = new Map<Status, Set<unknown>>();
  private readonly statuses: Status[];

  constructor(
    settings: StoreSettings,
    private readonly kind: Kind,
  ) {
    this.statuses = ["pending", KINDS[kind].yes, KINDS[kind].no, "needs_review"];
    for (const status of this.statuses) {
      const words = settings[`status_${status}`].split(/[,，、]/).map((word) => word.trim());
      const [first] = words.filter(Boolean);
      this.written.set(status, first ?? DEFAULT_STATUS_WORDS[status]);
      for (const word of words.filter(Boolean)) {
        const other = this.meaningOf(word);
        if (other && other !== status) {
          throw new SetupError(`Resource invoice_store: "${word}" is in both status_${other} and status_${status}.`);
        }
        this.learn(word, status);
      }
    }
    // Records that fantail settled before a word was changed keep their meaning.
    for (const status of this.statuses) {
      if (!this.meaningOf(DEFAULT_STATUS_WORDS[status])) this.learn(DEFAULT_STATUS_WORDS[status], status);
    }
  }

  meaningOf(stored: unknown): Status | undefined {
    return this.meanings.get(String(stored)) ?? this.meanings.get(plain(stored));
  }

  wordFor(status: Status): string {
    return this.written.get(status) ?? DEFAULT_STATUS_WORDS[status];
  }

  /** Whether a stored word is one that fantail writes for this status, and not another that means the same. */
  isAsWritten(stored: unknown, status: Status): boolean {
    const word = plain(stored);
    return (
      word === plain(this.wordFor(status)) || (word === DEFAULT_STATUS_WORDS[status] && this.meaningOf(word) === status)
    );
  }

  /** A query condition for every stored spelling of these statuses. */
  anyOf(...statuses: Status[]): { $in: unknown[] } {
    return { $in: statuses.flatMap((status) => [...(this.spellings.get(status) ?? [])]) };
  }

  /** Takes in the words that the collection holds. An approval that cannot be seen is a duplicate that is not caught. */
  meet(stored: unknown[]): this {
    const words = stored.filter((word) => word !== null && word !== undefined && plain(word) !== "");
    const unknown = words.filter((word) => !this.meaningOf(word));
    if (unknown.length > 0) {
      const listed = unknown.slice(0, 10).map((word) => JSON.stringify(word).slice(0, 40));
      throw new SetupError(
        `Stored ${this.kind}s have status words that fantail does not know: ${listed.join(", ")}. ` +
          `Add each to the one of ${this.statuses.map((status) => `status_${status}`).join(", ")} that it means, ` +
          "in the invoice_store resource, with commas between words.",
      );
    }
    for (const word of words) this.learn(word, this.meaningOf(word) as Status);
    return this;
  }

  private learn(word: unknown, status: Status): void {
    this.meanings.set(plain(word), status);
    this.spellings.set(status, (this.spellings.get(status) ?? new Set()).add(word));
  }
}

export async function readStatusWords(store: Store, kind: Kind): Promise<StatusWords> {
  const words = new StatusWords(store.settings, kind);
  return words.meet(await store.records.distinct(store.path.status, store.ofKind(kind)));
}

function plain(word: unknown): string {
  return String(word).normalize("NFKC").trim();
}
