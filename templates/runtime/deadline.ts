// Time limits. None counts time in which the bridge was not listening.

const TICK_MS = 250;

/** A timer that stands still while the process is suspended, or while `isDeaf` says so. */
export class Countdown {
  private readonly ms: number;
  private readonly onEnd: () => void;
  private readonly isDeaf?: () => unknown;
  private left = 0;
  private timer?: NodeJS.Timeout;

  constructor(ms: number, onEnd: () => void, isDeaf?: () => unknown) {
    this.ms = ms;
    this.onEnd = onEnd;
    this.isDeaf = isDeaf;
    this.restart();
  }

  restart(): void {
    this.left = this.ms;
    if (!this.timer) this.tick();
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private tick(wasLate = false): void {
    const step = Math.min(this.left, TICK_MS);
    const due = performance.now() + step;
    this.timer = setTimeout(() => {
      // After a late tick, what came meanwhile is still unread. A busy process is late every time.
      const isLate = performance.now() > due + TICK_MS && !wasLate;
      if (!isLate && !this.isDeaf?.()) this.left -= step;
      this.timer = undefined;
      if (this.left > 0) this.tick(isLate);
      else this.onEnd();
    }, step);
  }
}

/** The result of `work`, or undefined once `ms` have passed. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const countdown = new Countdown(ms, () => resolve(undefined));
    void work.then(resolve, reject).finally(() => countdown.cancel());
  });
}

let runner: ((work: () => unknown, timeout: number) => unknown) | undefined;

/** Cuts off code that never yields, which would freeze every thread. `what` starts the error. */
export function cutOffAfter<T>(ms: number, what: string, work: () => T): T {
  runner ??= createRunner();
  try {
    return runner(work, ms) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT")
      throw error;
    throw new Error(`${what} ran for more than ${ms / 1000} s without a break.`, { cause: error });
  }
}

function createRunner(): NonNullable<typeof runner> {
  const { createContext, Script } = process.getBuiltinModule("node:vm");
  const [context, script] = [createContext(), new Script("work()")];
  return (work, timeout) => {
    context.work = work;
    try {
      return script.runInContext(context, { timeout, displayErrors: false });
    } finally {
      context.work = undefined;
    }
  };
}
