/** A reader this close to the end of a log stays at its end. */
const FOLLOW_WITHIN_PX = 40;

/** A scrolling log that follows its end, or else keeps the reader's place. */
export class Tail {
  following = true;

  #log;
  #lastScrollTop = 0;

  /**
   * @param {HTMLElement} log
   * @param {string} controls A selector for what the arrow keys reach.
   * @param {() => void} onScroll
   */
  constructor(log, controls, onScroll = () => {}) {
    this.#log = log;
    log.onscroll = () => {
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < FOLLOW_WITHIN_PX;
      // Only scrolling up ends the following: the log also grows between a scroll and its event.
      this.following = atEnd || (this.following && log.scrollTop >= this.#lastScrollTop);
      this.#lastScrollTop = log.scrollTop;
      onScroll();
    };
    log.onkeydown = (event) => stepThrough([...log.querySelectorAll(controls)], event);
  }

  get isVisible() {
    return !document.hidden && this.#log.clientHeight > 0;
  }

  /** @param {() => void} change Adds or removes lines, at either end. */
  update(change) {
    const log = this.#log;
    const lines = this.following ? [] : [...log.querySelectorAll("li")];
    const anchor = lines.find(({ offsetTop }) => offsetTop >= log.scrollTop);
    const distance = (anchor?.offsetTop ?? 0) - log.scrollTop;
    change();
    if (this.following) log.scrollTop = log.scrollHeight;
    // Setting it needlessly would stop a scroll that is under way.
    else if (anchor?.isConnected && anchor.offsetTop - distance !== log.scrollTop)
      log.scrollTop = anchor.offsetTop - distance;
    this.#lastScrollTop = log.scrollTop;
  }
}

/**
 * The arrow keys reach each line's control, so that Tab need not pass hundreds of them.
 *
 * @param {Element[]} controls
 * @param {KeyboardEvent} event
 */
function stepThrough(controls, event) {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  const index = controls.findIndex((control) => control === event.target);
  const next = index < 0 ? controls.at(-1) : controls[index + (event.key === "ArrowUp" ? -1 : 1)];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}
