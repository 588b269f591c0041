const CONTROLS = "button, select";

/**
 * A list that redraws only the rows whose data changed, so that a busy lobby does not take away
 * the keyboard's focus or a text selection, or have a screen reader start again.
 *
 * @template {{ key: string | number }} Row Plain data: all that `draw` shows.
 */
export class Rows {
  #parent;
  #draw;
  /** @type {Map<Row["key"], { data: string, element: HTMLElement }>} */
  #drawn = new Map();

  /**
   * @param {HTMLElement} parent
   * @param {(row: Row) => HTMLElement} draw
   */
  constructor(parent, draw) {
    this.#parent = parent;
    this.#draw = draw;
  }

  get elements() {
    return new Map([...this.#drawn].map(([key, { element }]) => [key, element]));
  }

  /** @param {Row[]} rows */
  show(rows) {
    const restoreFocus = this.#rememberFocus();
    const before = this.#drawn;
    this.#drawn = new Map();
    for (const row of rows) {
      const data = JSON.stringify(row);
      const old = before.get(row.key);
      this.#drawn.set(row.key, old?.data === data ? old : { data, element: this.#draw(row) });
    }
    for (const [key, old] of before) {
      if (this.#drawn.get(key) !== old) old.element.remove();
    }
    let place = this.#parent.firstElementChild;
    for (const { element } of this.#drawn.values()) {
      if (element === place) place = element.nextElementSibling;
      else this.#parent.insertBefore(element, place);
    }
    restoreFocus();
  }

  #rememberFocus() {
    const focused = document.activeElement;
    for (const key of this.#parent.contains(focused) ? this.#drawn.keys() : []) {
      const index = this.#controls(key).findIndex((control) => control === focused);
      if (index >= 0) return () => this.#controls(key)[index]?.focus({ preventScroll: true });
    }
    return () => {};
  }

  /**
   * @param {Row["key"]} key
   * @returns {HTMLElement[]}
   */
  #controls(key) {
    const controls = this.#drawn.get(key)?.element.querySelectorAll(CONTROLS) ?? [];
    return [...controls].filter((control) => control instanceof HTMLElement);
  }
}
