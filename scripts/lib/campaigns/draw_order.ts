// Who wins, as pure functions of the tickets and the seed. The manual's replay must always agree with this file.
import { hash } from "node:crypto";

export interface Ranked {
  ticket: number;
  /** The SHA-256 of `SEED:TICKET`, in hex. The lowest comes first. */
  digest: string;
}

/** Finds the first people in a seed's order of tickets. It keeps only those who can still be among them. */
export class Ranking<Holder extends { person: string }> {
  private best = new Map<string, Holder & Ranked>();
  /** No ticket from this digest on can get a place. */
  private cutoff = "g";

  constructor(
    private readonly seed: string,
    private readonly places: number,
  ) {}

  add(ticket: number, holder: Holder): void {
    const digest = hash("sha256", `${this.seed}:${ticket}`);
    if (digest >= this.cutoff || digest >= (this.best.get(holder.person)?.digest ?? "g")) return;
    this.best.set(holder.person, { ...holder, ticket, digest });
    if (this.best.size < 2 * this.places) return;
    const kept = this.first();
    this.best = new Map(kept.map((ranked) => [ranked.person, ranked]));
    this.cutoff = kept.at(-1)?.digest ?? this.cutoff;
  }

  /** Each placed person's first ticket, in order. */
  first(): (Holder & Ranked)[] {
    return [...this.best.values()].sort((a, b) => (a.digest < b.digest ? -1 : 1)).slice(0, this.places);
  }
}

/** An alternate who stands in for a winner, each by their ticket. */
export interface Replacement {
  winner: number;
  alternate: number;
}

/**
 * Gives each withdrawn winner's prize to the next alternate. One who was named earlier has been told, and so keeps
 * that prize for as long as the winner is out.
 */
export function replacements(withdrawn: number[], alternates: number[], earlier: Replacement[]): Replacement[] {
  const [open, free] = [new Set(withdrawn), new Set(alternates)];
  const kept = earlier.filter(
    ({ winner, alternate }) => open.has(winner) && free.delete(alternate) && open.delete(winner),
  );
  const next = [...free];
  return [...kept, ...[...open].slice(0, next.length).map((winner, at) => ({ winner, alternate: next[at] as number }))];
}
