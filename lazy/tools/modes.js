// Presenting, with a clicker's keys; and the way out of an embedded page.
import { button, make } from "../dom.js";
import { keysOf, linkWith } from "../link.js";

const root = document.documentElement;
const bar = make("nav", { className: "mode-bar", ariaLabel: "Mode" });
let stopPresenting = () => {};

/** Presses the first of these that exists. @param {...string} selectors */
function press(...selectors) {
  selectors
    .map((selector) => document.querySelector(selector))
    .find((found) => found instanceof HTMLElement)
    ?.click();
}

addEventListener(
  "keydown",
  (event) => {
    const { key, target } = event;
    if (
      root.dataset.mode !== "present" ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      document.querySelector("dialog[open]")
    )
      return;
    const within = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector);
    // A clicker sends Page Down and Page Up, which must work wherever the focus is.
    const isTaken =
      within("input, select, textarea, canvas, [contenteditable]") || (key === " " && within("button, summary, a"));
    if (isTaken && !key.startsWith("Page") && key !== "Escape") return;
    const forward = () => press(".veiled .choices .link", ".lesson .next");
    const back = () => press('.lesson [aria-label="Previous step"]');
    const blank = () => root.classList.toggle("blank");
    const action = {
      PageDown: forward,
      ArrowRight: forward,
      " ": forward,
      PageUp: back,
      ArrowLeft: back,
      b: blank,
      B: blank,
      ".": blank,
      Escape: stopPresenting,
    }[key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    (root.classList.contains("blank") ? blank : action)();
  },
  true,
);
root.addEventListener("pointerdown", () => root.classList.remove("blank"));

/** @param {Bridge} bridge @param {() => void} showKeys */
export function followMode(bridge, showKeys) {
  stopPresenting = () => bridge.setMode("");
  root.classList.remove("blank");
  const whole = make("a", { target: "_blank", rel: "noopener" }, "Open in NDRange Lab ↗");
  whole.onfocus = whole.onpointerdown = () => (whole.href = `#${linkWith("", keysOf(location.hash, ["mode"]))}`);
  whole.dispatchEvent(new Event("focus"));
  const content = {
    present: [
      button("Keys", showKeys, { className: "link" }),
      button("Stop presenting", stopPresenting, { className: "link" }),
    ],
    embed: [whole],
  }[root.dataset.mode ?? ""];
  bar.replaceChildren(...(content ?? []));
  if (content) document.querySelector(".screen")?.append(bar);
  else bar.remove();
}
