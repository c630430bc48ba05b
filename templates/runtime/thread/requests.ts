// An agent that answers requests. The engine owns ids, order, time limits and error answers.
import { Refusal } from "../contract/refusal.js";
import type { Problem } from "../contract/sink.js";
import type { Reply, Verbs } from "../contract/verbs.js";
import type { Countdown } from "../deadline.js";
import type { Provider } from "../provider.js";
import { toProblem } from "../timeline/problems.js";
import { Caller, methodNotFound } from "../transport/caller.js";
import type { Answer, ErrorAnswer } from "../transport/caller.js";
import type { Closing } from "../transport/transport.js";
import { isPresent, isRecord } from "../values.js";
import type { Dictionary } from "../values.js";
import { Launch } from "./launch.js";
import type { LaunchParts } from "./launch.js";
import { changed, withPatches } from "./patches.js";
import { afterSilence } from "./silence.js";

const ANSWER_TIMEOUT_MS = 60_000;

/** What becomes of a list of steps. */
interface Errand {
  /** False once its answers no longer count. */
  isCurrent(): boolean;
  /** The last step is about to be sent. If this is given, its answer may take any time. */
  last?(): void;
  done?(): void;
  /** For an error answer. `isHandled` if a row has matched it. True to go on. */
  failed(problem: Problem, isHandled: boolean, isLast: boolean): boolean;
}

export function withRequests(provider: Provider): LaunchParts["provider"] {
  return { ...provider, Launch: RequestLaunch };
}

class RequestLaunch extends Launch {
  override readonly greeted: Promise<void>;
  private readonly caller = new Caller((message) => super.send(message));
  /** The requests that have a time limit, oldest first. */
  private readonly limits = new Map<number, Countdown>();
  private greeting?: { resolve(): void; reject(error: Error): void };
  /** Counts the prompts that start a turn. */
  private turn = 0;
  private steers = 0;
  /** Endings that came while a steer was unanswered. A refused steer must still find its turn. */
  private readonly endings: (() => void)[] = [];

  constructor(parts: LaunchParts) {
    super(parts);
    const say = withPatches(this.say, parts.turns);
    const ending = (end: () => void): void =>
      void (this.steers > 0 ? this.endings.push(end) : end());
    this.say = changed(say, (inner) => ({
      end: (status) => ending(() => inner.end(status)),
      fail: (fields) =>
        ending(() =>
          inner.fail(this.phase.is === "greeting" ? { ...fields, fatal: true } : fields),
        ),
    }));
    this.phase = { is: "greeting", waiting: [] };
    this.greeted = new Promise((resolve, reject) => (this.greeting = { resolve, reject }));
    this.greeted.catch(() => {});
  }

  override ready(): void {
    this.greeting?.resolve();
    super.ready();
  }

  override send(steps: unknown): void {
    this.run(() => steps, {
      isCurrent: () => true,
      failed: (problem, isHandled) => {
        if (!isHandled && (this.parts.turns.owner === this || this.phase.is === "greeting"))
          this.halt(problem);
        return isHandled;
      },
    });
  }

  override expire(): void {
    const [id] = this.limits.keys();
    if (id === undefined || this.phase.is === "greeting") super.expire();
    else this.timeOut(id);
  }

  override halt(problem: Problem): void {
    this.refuseStart(problem);
    super.halt(problem);
  }

  override close(how: Closing): Promise<void> {
    this.greeting?.resolve();
    this.cancelLimits();
    return super.close(how);
  }

  protected override gone(problem: Problem): void {
    this.refuseStart(problem);
    this.cancelLimits();
    super.gone(problem);
  }

  protected override greet(): void {
    const { provider, scope } = this.parts;
    this.run(() => provider.send.start?.(scope), {
      isCurrent: () => true,
      done: () => void (provider.waitsForReady || this.ready()),
      failed: (problem, isHandled) => {
        if (!isHandled) this.halt(problem);
        return isHandled;
      },
    });
  }

  protected override deliver(steps: () => unknown, refused?: () => void): void {
    const { scope, turns } = this.parts;
    if (refused) return this.steer(steps, refused);
    const turn = ++this.turn;
    this.run(() => (turns.owner === this ? steps() : undefined), {
      isCurrent: () => turn === this.turn,
      last: () => void (scope.running = true),
      failed: (problem, isHandled, isLast) => {
        if (!isHandled || isLast) turns.end(this, "failed", problem);
        return turns.owner === this;
      },
    });
  }

  protected override dispatch(event: Dictionary, say: Verbs): boolean {
    if (Array.isArray(event))
      return event
        .filter(isRecord)
        .map((each) => this.dispatch(each, say))
        .every(Boolean);
    const { id, method } = event;
    if (this.caller.settle(event)) return true;
    if (this.parts.provider.transport.isOneWay || !isPresent(id)) return super.dispatch(event, say);
    // An answer to nothing: one that came twice, or too late.
    if (method === undefined)
      return "result" in event || "error" in event || super.dispatch(event, say);
    return this.serve(event, say);
  }

  /** A request of the agent's gets exactly one answer. */
  private serve(event: Dictionary, say: Verbs): boolean {
    const { id, method } = event;
    let [isAnswered, holds] = [false, 1];
    const answer = (step: Dictionary): object | undefined => {
      const message = isAnswered ? undefined : { jsonrpc: "2.0", id, ...step };
      isAnswered = true;
      return message;
    };
    const release = (): void =>
      void (--holds === 0 && this.send(answer(methodNotFound(id, method))));
    const later = <Fields extends { reply: Reply }>(fields: Fields): Fields => {
      const message = answer({});
      return {
        ...fields,
        reply: (decision) => message && { ...message, result: fields.reply(decision) ?? null },
      };
    };
    const verbs = changed(say, (inner) => ({
      approve: (fields) => inner.approve(later(fields)),
      ask: (fields) => inner.ask(later(fields)),
      send: (steps) =>
        inner.send(
          [steps]
            .flat()
            .map((step) =>
              isRecord(step) && ("result" in step || "error" in step) ? answer(step) : step,
            ),
        ),
      hook: (name, run) =>
        inner.hook(name, () => {
          const result = run();
          if (!(result instanceof Promise)) return result;
          holds++;
          return result.finally(release);
        }),
    }));
    const isMatched = super.dispatch(event, verbs);
    release();
    return isMatched;
  }

  private steer(steps: () => unknown, refused: () => void): void {
    const done = (): void => {
      if (--this.steers === 0) for (const end of this.endings.splice(0)) end();
    };
    // The prompt itself is still on its way.
    if (!this.parts.scope.running) return refused();
    this.steers++;
    this.run(steps, {
      isCurrent: () => true,
      done,
      failed: () => {
        refused();
        done();
        return false;
      },
    });
  }

  /** In order. Each step is worked out once the one before it has been answered. */
  private run(build: () => unknown, errand: Errand, from = 0): void {
    const steps = [build()].flat();
    const at = steps.findIndex((step, index) => index >= from && isPresent(step));
    if (at < 0) return errand.done?.();
    const isLast = !steps.slice(at + 1).some(isPresent);
    const next = (): void => this.run(build, errand, at + 1);
    if (isLast) errand.last?.();
    const id = this.caller.send(steps[at], (answer) => {
      this.limits.get(id ?? 0)?.cancel();
      this.limits.delete(id ?? 0);
      if (errand.isCurrent() && this.hear(answer, errand, isLast) && this.phase.is !== "over")
        if (isLast && errand.last) errand.done?.();
        else next();
    });
    if (id === undefined) return next();
    if (!(isLast && errand.last) && this.takesPrompts && this.phase.is !== "greeting")
      this.limits.set(
        id,
        afterSilence(ANSWER_TIMEOUT_MS, () => this.timeOut(id), this),
      );
  }

  /** False if the steps that follow are not to be sent. */
  private hear(answer: Answer | ErrorAnswer, errand: Errand, isLast: boolean): boolean {
    const { provider, scope } = this.parts;
    if ("result" in answer) {
      provider.dialect.onAnswer?.(answer, this.say, scope);
      return true;
    }
    const isHandled = provider.dialect.onError?.(answer, this.say, scope) ?? false;
    const { message, status, request } = answer;
    return errand.failed(
      toProblem({ message, status }, `${provider.name} refused ${request}.`),
      isHandled,
      isLast,
    );
  }

  private timeOut(id: number): void {
    const message = `${this.parts.provider.name} did not answer a request in ${ANSWER_TIMEOUT_MS / 1000} s.`;
    this.guard(() => this.caller.settle({ id, error: { message } }));
  }

  private refuseStart({ message, detail, category }: Problem): void {
    const kind = category === "unauthorized" ? "signed-out" : "failed";
    this.greeting?.reject(new Refusal(kind, [message, detail].filter(Boolean).join("\n")));
  }

  private cancelLimits(): void {
    for (const limit of this.limits.values()) limit.cancel();
    for (const end of this.endings.splice(0)) end();
    this.steers = 0;
  }
}
