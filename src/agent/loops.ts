import { Stop } from './meter.ts';

const LONGEST_CYCLE = 4;

/** A step, as far as progress goes. */
export interface Trace {
  /** Covers the calls and what they gave. */
  digest: string;
  /** The digests of those calls that succeeded. */
  gains: string[];
}

/** Why a run that took these steps is going nowhere, if it is. The same call with a new result is progress. */
export function findLoop(traces: Trace[], repeats: number): Stop | undefined {
  for (let period = 1; period <= LONGEST_CYCLE && period * repeats <= traces.length; period++) {
    const tail = traces.slice(-period * repeats);
    if (!tail.every(({ digest }, index) => digest === tail[index % period]?.digest)) continue;
    return period === 1
      ? new Stop('repeat', `The agent made the same calls ${repeats} times in a row, with the same results.`)
      : new Stop('ping-pong', `The agent went round the same ${period} steps ${repeats} times, with the same results.`);
  }
  // No shorter, or a cycle would be taken for a stall before it had gone round.
  const patience = LONGEST_CYCLE * (repeats - 1);
  if (traces.length < patience) return undefined;
  const known = new Set(traces.slice(0, -patience).flatMap(({ gains }) => gains));
  return traces.slice(-patience).every(({ gains }) => gains.every((gain) => known.has(gain)))
    ? new Stop('stall', `In ${patience} steps, no call succeeded with anything new.`)
    : undefined;
}
