/**
 * Makes an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, onclick, properties) => make("button", { type: "button", onclick, ...properties }, label);

/** @param {string} label @param {() => void} onclick */
export const link = (label, onclick) => button(label, onclick, { className: "link" });

/** @param {"recorded" | "modelled"} truth */
export const mark = (truth) => make("span", { className: `mark ${truth}` }, truth);

/** Text from a data file, where `backticks` mark code. @param {string} text */
export const prose = (text) =>
  text.split("`").map((piece, place) => (place % 2 ? make("span", { className: "code" }, piece) : piece));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Replaces a view's content, and keeps the keyboard, and what it is typing, on the control of the same name. @param {Element} host @param {(Node | string | false | undefined)[]} content */
export function refill(host, content) {
  /** @param {Element | null} control */
  const nameOf = (control) => control?.ariaLabel ?? control?.textContent;
  const old = document.activeElement;
  const isTyping = old instanceof HTMLInputElement && old.dataset.typing === "true";
  const focused = host.contains(old) && nameOf(old);
  host.replaceChildren(...content.flatMap((part) => part || []));
  const again =
    focused &&
    [...host.querySelectorAll("button, input, select, canvas, summary")].find((control) => nameOf(control) === focused);
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  if (again instanceof HTMLInputElement && old instanceof HTMLInputElement && old.type === "text") {
    if (isTyping) [again.value, again.dataset.typing] = [old.value, "true"];
    again.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}

/** @param {string} token such as `--ink` */
export const colour = (token) => getComputedStyle(document.documentElement).getPropertyValue(token);

/** @param {{ line?: number, message: string }} remark */
export const located = ({ line, message }) => (line ? `Line ${line}: ${message}` : message);
