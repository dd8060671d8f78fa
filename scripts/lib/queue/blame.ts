// Whose fault is a failed call? The record's, if a call that was made after it works. Until then it is a suspect.
import type { Failure } from "../ministry/failures.ts";

/** With this many suspects, calls go one at a time. */
const SUSPECTS_BEFORE_PROBING = 3;
/** With this many probes failed too, it is an outage. */
export const PROBES = 5;
/** A long row of stuck records, each refused by an API that has answered others in this run, is no outage yet. */
const LONGEST_STUCK_ROW = 100;

export const FAILURES_OF_AN_OUTAGE = SUSPECTS_BEFORE_PROBING + PROBES;

export interface Suspect<Task> {
  task: Task;
  failure: Failure;
  turn: Turn;
}

export interface Turn {
  order: number;
  isProbe: boolean;
}

export class Blame<Task> {
  suspects: Suspect<Task>[] = [];
  private started = 0;
  private newestAnswered = 0;
  private probe: { ended: Promise<void>; end(): void } | undefined;

  /** Waits until a call may start. Give the turn back to `end`, whatever happens. */
  async begin(): Promise<Turn> {
    while (this.probe && this.suspects.length >= SUSPECTS_BEFORE_PROBING) await this.probe.ended;
    const isProbe = this.suspects.length >= SUSPECTS_BEFORE_PROBING;
    if (isProbe) {
      let end = (): void => {};
      const ended = new Promise<void>((resolve) => {
        end = resolve;
      });
      this.probe = { ended, end };
    }
    return { order: ++this.started, isProbe };
  }

  end(turn: Turn): void {
    if (!turn.isProbe) return;
    this.probe?.end();
    this.probe = undefined;
  }

  /** Gives the failures that this answer shows to be their records' own. */
  answered(turn: Turn): Suspect<Task>[] {
    this.newestAnswered = Math.max(this.newestAnswered, turn.order);
    return this.takeBlamed();
  }

  failed(suspect: Suspect<Task>): Suspect<Task>[] {
    this.suspects.push(suspect);
    return this.takeBlamed();
  }

  /** Another job's calls have worked, so every suspect is to blame. */
  takeAll(): Suspect<Task>[] {
    return this.suspects.splice(0);
  }

  get failedProbes(): number {
    return this.suspects.filter(({ turn }) => turn.isProbe).length;
  }

  /** Whether a row of stuck records could explain every suspect. */
  get couldBeStuckRecords(): boolean {
    const refusals = ["too_many_queries", "bad_parameter"];
    return (
      this.suspects.length <= LONGEST_STUCK_ROW &&
      this.suspects.every(({ failure }) => refusals.includes(failure.reason))
    );
  }

  private takeBlamed(): Suspect<Task>[] {
    if (this.suspects.length === 0) return [];
    const blamed = this.suspects.filter(({ turn }) => turn.order < this.newestAnswered);
    this.suspects = this.suspects.filter(({ turn }) => turn.order > this.newestAnswered);
    return blamed;
  }
}
