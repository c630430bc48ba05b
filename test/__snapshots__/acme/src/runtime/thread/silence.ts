// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { Sink } from "../contract/sink.js";
import { Countdown } from "../deadline.js";
import { trace } from "../trace.js";

/** A limit on the agent's silence. It stands still while bb is behind, as the agent then waits. */
export function afterSilence(
  ms: number,
  expire: () => void,
  sink: Pick<Sink, "congested">,
): Countdown {
  const onEnd = (): void => {
    trace({ silence: true });
    expire();
  };
  return new Countdown(ms, onEnd, () => sink.congested());
}
