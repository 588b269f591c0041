import { find } from "./dom.js";

/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * Makes a tab list work: each tab shows the panel that its `aria-controls` names.
 *
 * @param {string} id
 * @param {() => void} onSelect
 */
export function mountTabs(id, onSelect) {
  const tabs = [...find(id, HTMLElement).querySelectorAll("button")];

  /** @param {HTMLElement | undefined} selected */
  function select(selected) {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === selected);
      tab.tabIndex = tab === selected ? 0 : -1;
      find(tab.getAttribute("aria-controls") ?? "", HTMLElement).hidden = tab !== selected;
    }
  }

  tabs.forEach((tab) => {
    tab.onclick = () => {
      select(tab);
      onSelect();
    };
    tab.onkeydown = ({ key }) => {
      const step = STEPS[key];
      const shown = tabs.filter(({ hidden }) => !hidden);
      const next = step ? shown.at((shown.indexOf(tab) + step) % shown.length) : undefined;
      next?.focus();
      next?.click();
    };
  });
  select(tabs[0]);
}
