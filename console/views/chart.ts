import type { AuditSummary } from '../service/types.ts';
import { fill, h } from '../ui/dom.ts';
import { dayAndMinuteOf, minuteOf, shortCount, shortDayOf } from '../ui/format.ts';
import { countsInWords, meter, totalOf } from '../ui/parts.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MOST_TICKS = 6;
const TICK_MINUTES = [
  1,
  2,
  5,
  10,
  15,
  30,
  60,
  120,
  180,
  360,
  720,
  ...[1, 2, 7, 14, 30, 90, 365].map((days) => days * 1440),
];
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
const HINT = 'Point at a bar for its counts, and choose it to zoom in.';

/** A round number at or above the highest bar, whose half is whole too. */
function ceilingOf(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  return (
    [1.2, 1.6, 2, 3, 4, 6, 8, 10].map((times) => times * unit).find((value) => value >= highest && value % 2 === 0) ??
    highest
  );
}

const offsetAt = (time: number): number => new Date(time).getTimezoneOffset() * MINUTE;

/** Labels at round local times. */
function ticks(start: number, spanMs: number): HTMLElement[] {
  const step = TICK_MINUTES.map((minutes) => minutes * MINUTE).find((ms) => spanMs / ms <= MOST_TICKS) ?? spanMs;
  const offset = offsetAt(start);
  const labels = [];
  for (let even = Math.ceil((start - offset) / step) * step + offset; even < start + spanMs; even += step) {
    // Once the clocks have changed, even steps of over an hour miss the round times. One may not exist at all.
    const at = step > 60 * MINUTE ? even + offsetAt(even) - offset : even;
    if (offsetAt(at) !== offsetAt(even) || at > start + spanMs) continue;
    const label = h('span', minuteOf(at) === '00:00' || step >= DAY ? shortDayOf(at) : minuteOf(at));
    label.style.setProperty('--at', `${(100 * (at - start)) / spanMs}%`);
    labels.push(label);
  }
  return labels;
}

/** Stacked bars. Each that has calls is a link, and they share one tab stop, within which the arrow keys move. */
export function chart(
  { buckets, bucketMs }: AuditSummary,
  zoom: (since: string, until: string) => string,
): HTMLElement {
  const top = ceilingOf(Math.max(...buckets.map(totalOf)));
  const readout = h('p.muted.readout', { 'aria-hidden': 'true' }, HINT);
  const links: HTMLElement[] = [];
  const bars = buckets.map((bucket) => {
    if (totalOf(bucket) === 0) return h('span');
    const until = new Date(Date.parse(bucket.time) + bucketMs).toISOString();
    const end = (bucketMs < DAY ? minuteOf : dayAndMinuteOf)(until);
    const label = `${dayAndMinuteOf(bucket.time)} to ${end}: ${countsInWords(bucket)}`;
    const tell = (): void => fill(readout, label);
    const attributes = { href: zoom(bucket.time, until), 'aria-label': label, tabindex: links.length === 0 ? 0 : -1 };
    const link = h('a', { ...attributes, onfocus: tell, onpointerenter: tell }, meter(bucket, top));
    links.push(link);
    return link;
  });
  const onkeydown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (step && !event.altKey) links[links.indexOf(event.target as HTMLElement) + step]?.focus();
  };

  return h(
    'div.chart',
    h(
      'div.scale',
      { 'aria-hidden': 'true' },
      [top, top / 2, 0].map((value) => h('span', shortCount(value))),
    ),
    h('div.bars', { role: 'group', 'aria-label': 'Decisions over time', onkeydown }, bars),
    h('div.ticks', { 'aria-hidden': 'true' }, ticks(Date.parse(buckets[0]?.time ?? ''), buckets.length * bucketMs)),
    readout,
  );
}
