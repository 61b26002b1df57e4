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

/** @param {string} name @param {Bridge} bridge */
export function open(name, bridge) {
  if (name === "Present") return bridge.setMode("present");
  if (name === "Mode") return followMode(bridge, () => open("Keys", bridge));
  const close = () => {
    dialog.close();
    dialog.replaceChildren();
  };
  const content = name === "Paste" ? pasteBox(bridge, close) : name === "Share" ? shareSheet(bridge) : keysSheet();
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
