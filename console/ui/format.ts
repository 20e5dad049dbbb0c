const NUMBER = new Intl.NumberFormat('en');
const SHORT_NUMBER = new Intl.NumberFormat('en', { notation: 'compact' });
const CLOCK = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;

function dates(options: Intl.DateTimeFormatOptions): (time: string | number) => string {
  const format = new Intl.DateTimeFormat('en', options);
  return (time) => format.format(new Date(time)).replace(/\s/g, ' ');
}

export const minuteOf = dates(CLOCK);
export const secondOf = dates({ ...CLOCK, second: '2-digit' });
export const dayOf = dates({ ...DAY, year: 'numeric' });
export const shortDayOf = dates(DAY);
export const dayAndMinuteOf = dates({ ...DAY, ...CLOCK });
export const dayAndSecondOf = dates({ ...DAY, ...CLOCK, second: '2-digit' });

export const count = (value: number): string => NUMBER.format(value);
export const shortCount = (value: number): string => SHORT_NUMBER.format(value);
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** In its two largest units. */
export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const [minutes, hours, days] = [Math.floor(whole / 60), Math.floor(whole / 3600), Math.floor(whole / 86_400)];
  if (days > 0) return `${days}d ${hours % 24}h`;
  if (hours > 0) return `${hours}h ${minutes % 60}m`;
  return minutes > 0 ? `${minutes}m ${String(whole % 60).padStart(2, '0')}s` : `${whole}s`;
}

export const secondsBetween = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / 1000;

export const shorten = (text: string, most: number): string =>
  text.length <= most ? text : `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…`;
