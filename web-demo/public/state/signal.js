/**
 * A list of listeners for one kind of value.
 *
 * @template [T=void]
 */
export class Signal {
  /** @type {Set<(value: T) => void>} */
  #listeners = new Set();

  /**
   * @param {(value: T) => void} listener
   * @returns {() => void} A function that removes the listener.
   */
  listen(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** @param {T} value */
  emit(value) {
    for (const listener of [...this.#listeners]) {
      // A fault in one view must not make the client miss an event.
      try {
        listener(value);
      } catch (error) {
        reportError(error);
      }
    }
  }
}
