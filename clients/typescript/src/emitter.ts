/** Typed events. `Values` maps each name to what its handlers are given. */
export class Emitter<Values> {
  #handlers = new Map<keyof Values, Set<(value: never) => unknown>>();
  #report: (error: unknown) => void;

  /** @param report Takes what a handler throws or rejects with. */
  constructor(report: (error: unknown) => void) {
    this.#report = report;
  }

  /** Returns a function that removes the handler. */
  on<Name extends keyof Values>(name: Name, handler: (value: Values[Name]) => unknown): () => void {
    const handlers = this.#handlers.get(name) ?? new Set();
    this.#handlers.set(name, handlers.add(handler));
    return () => void handlers.delete(handler);
  }

  /** @internal Says whether there was a handler. */
  emit<Name extends keyof Values>(name: Name, value?: Values[Name]): boolean {
    const handlers = [...(this.#handlers.get(name) ?? [])];
    // A faulty handler of errors must not be handed its own.
    const report = name === "error" ? console.error : this.#report;
    for (const handler of handlers) {
      try {
        const result = handler(value as never);
        if (result instanceof Promise) result.catch(report);
      } catch (error) {
        report(error);
      }
    }
    return handlers.length > 0;
  }
}
