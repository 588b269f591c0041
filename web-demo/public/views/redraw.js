import { Signal } from "../state/signal.js";

/** @typedef {Signal<void> | { on(name: "change", handler: () => void): unknown }} Source */

/**
 * Draws now, and again whenever the page's or the library's state changes.
 *
 * @param {Source[]} sources
 * @param {() => void} render
 */
export function redrawOn(sources, render) {
  for (const source of sources) {
    if (source instanceof Signal) source.listen(render);
    else source.on("change", render);
  }
  render();
}

/**
 * For what is costly to draw, and changes in bursts.
 *
 * @param {() => void} render
 */
export function oncePerFrame(render) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      render();
    });
  };
}
