import type { Observer } from './api.ts';

type EventOf<Name extends keyof Observer> = Parameters<NonNullable<Observer[Name]>>[0];

/** Tells each observer, with its own copy of the event. The event is built only if someone listens. */
export function notify<Name extends keyof Observer>(
  observers: Observer[] | undefined,
  name: Name,
  build: () => EventOf<Name>,
): void {
  for (const observer of observers ?? []) {
    try {
      const listener = observer[name] as ((event: EventOf<Name>) => unknown) | undefined;
      if (listener) Promise.resolve(listener.call(observer, build())).catch(() => {});
    } catch {
      // An observer only watches, so its failure is its own.
    }
  }
}
