/** Outcomes wait at most this long for others to share a write with. */
const GATHER_MS = 1000;
const LARGEST_WRITE = 1000;

/** Gathers outcomes into bulk writes, one at a time, while calls go on. */
export class Writer<Outcome> {
  private waiting: Outcome[] = [];
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly write: (outcomes: Outcome[]) => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(outcome: Outcome): void {
    this.waiting.push(outcome);
    if (this.waiting.length === LARGEST_WRITE) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Holds new work back while MongoDB is the slower side. */
  async backpressure(): Promise<void> {
    if (this.waiting.length > 2 * LARGEST_WRITE) await this.flush();
  }

  flush(): Promise<void> {
    this.writing = this.writing.then(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      const outcomes = this.waiting.splice(0);
      while (outcomes.length > 0) await this.write(outcomes.splice(0, LARGEST_WRITE)).catch(this.onError);
    });
    return this.writing;
  }
}
