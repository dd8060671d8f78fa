// The size of the fault suite, and the seed that its choices come from.
import { createHash } from "node:crypto";

export const isLong = process.env.FANTAIL_FAULTS === "long";
export const seed = process.env.FANTAIL_FAULTS_SEED || "1";
export const LIMIT_MS = isLong ? 900_000 : 180_000;

/** Choices that repeat for a seed. The moments at which they land still depend on the machine. */
export class Dice {
  private thrown = 0;

  constructor(private readonly purpose: string) {}

  fraction(): number {
    return (
      createHash("sha256")
        .update(`${seed} ${this.purpose} ${this.thrown++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  shuffled<Item>(items: Item[]): Item[] {
    const keyed = items.map((item) => ({ item, key: this.fraction() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}
