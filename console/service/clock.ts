let aheadMs = 0;

/** The time by the service's clock, since a browser's may be far off. */
export const now = (): number => Date.now() + aheadMs;

export function setClockBy({ headers }: Response): void {
  const told = Date.parse(headers.get('date') ?? '');
  if (!Number.isNaN(told)) aheadMs = told - Date.now();
}
