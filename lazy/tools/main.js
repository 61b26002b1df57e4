// What the masthead's buttons open, and the two modes. public/boot.js loads this when one is first needed.
import { button, make } from "../dom.js";
import { keysSheet } from "./keys.js";
import { followMode } from "./modes.js";
import { pasteBox } from "./paste.js";
import present from "./present.css";
import { shareSheet } from "./share.js";
import styles from "./styles.css";

const dialog = make("dialog", {});
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
document.head.append(make("style", {}, styles, present));
document.body.append(dialog);

/** @param {string} name @param {Inside} inside */
export function open(name, inside) {
  if (name === "Present") return inside().set("mode", "present");
  if (name === "Mode") return followMode(inside, () => open("Keys", inside));
  const close = () => {
    dialog.close();
    dialog.replaceChildren();
  };
  const content = name === "Paste" ? pasteBox(inside, close) : name === "Share" ? shareSheet(inside) : keysSheet();
  dialog.ariaLabel = name;
  dialog.replaceChildren(
    make(
      "div",
      { className: "sheet" },
      make(
        "div",
        { className: "toolbar" },
        make("h2", {}, name),
        button("×", close, { className: "symbol", ariaLabel: "Close" }),
      ),
      ...content,
    ),
  );
  if (!dialog.open) dialog.showModal();
}
