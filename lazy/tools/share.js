// The link, its QR code, the snippet for a course page, and the exports.
import { encode } from "uqr";
import { button, make } from "../dom.js";
import { keysOf, linkWith } from "../link.js";
import { EXPORTS } from "./exports.js";

/** Beyond this many bytes a code is too fine for a phone at the back of a hall. */
const EASY_TO_SCAN = 400;

/** The source is deflated where that is shorter. @param {string} [mode] */
async function address(mode) {
  const keys = keysOf(location.hash, ["mode"]);
  if (keys.source) {
    const packed = new Uint8Array(
      await new Response(
        new Blob([keys.source]).stream().pipeThrough(new CompressionStream("deflate-raw")),
      ).arrayBuffer(),
    );
    const sourceZ = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""))
      .replaceAll("+", "-")
      .replaceAll("/", "_")
      .replaceAll("=", "");
    if (sourceZ.length < encodeURIComponent(keys.source).length && !keys.lesson) {
      keys.sourceZ = sourceZ;
      delete keys.source;
    }
  }
  return `${location.href.replace(/#.*/s, "")}#${linkWith("", mode ? { ...keys, mode } : keys)}`.replace(/#$/, "");
}

/** Black on white in either theme, for the camera's sake. @param {string} link */
function qrCode(link) {
  let modules;
  try {
    modules = encode(link, { border: 4 }).data;
  } catch {
    return [make("p", {}, "This link is too long for a QR code. Hand out the link, or the JSON file.")];
  }
  const canvas = make("canvas", {
    width: 4 * modules.length,
    height: 4 * modules.length,
    role: "img",
    ariaLabel: "The link as a QR code",
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  modules.forEach((row, y) =>
    row.forEach((isDark, x) =>
      Object.assign(context, { fillStyle: isDark ? "#000" : "#fff" }).fillRect(4 * x, 4 * y, 4, 4),
    ),
  );
  const enlarge = make(
    "button",
    { type: "button", className: "qr", ariaLabel: "Enlarge the QR code", ariaPressed: "false" },
    canvas,
  );
  enlarge.onclick = () => (enlarge.ariaPressed = String(enlarge.ariaPressed === "false"));
  return [
    enlarge,
    make(
      "p",
      { className: "faint" },
      link.length > EASY_TO_SCAN ? "A fine code: press it to enlarge it." : "Press it to fill the screen.",
    ),
  ];
}

/** @param {string} label @param {HTMLElement} status */
function copyable(label, status) {
  const field = make("input", { type: "text", readOnly: true, ariaLabel: label, onfocus: () => field.select() });
  async function copy() {
    try {
      await navigator.clipboard.writeText(field.value);
      status.textContent = `${label} copied.`;
    } catch {
      field.focus();
      status.textContent = "The browser would not copy it, so it is selected for you to copy.";
    }
  }
  return {
    field,
    row: make(
      "div",
      { className: "row" },
      field,
      button("Copy", copy, { ariaLabel: `Copy the ${label.toLowerCase()}` }),
    ),
  };
}

/** @param {Bridge} bridge */
export function shareSheet(bridge) {
  const status = make("p", { role: "status" });
  const [link, snippet, code] = [
    copyable("Link", status),
    copyable("Snippet", status),
    make("div", { className: "code-side" }),
  ];
  address().then((text) => {
    link.field.value = text;
    code.replaceChildren(...qrCode(text));
  });
  address("embed").then((src) => {
    const escaped = src
      .replace(/[&"'<>]/g, (character) => `&#${character.charCodeAt(0)};`)
      .replaceAll("&#38;", "&amp;");
    snippet.field.value = `<iframe src="${escaped}" title="NDRange Lab" width="100%" height="720" style="border: 1px solid #ccc" loading="lazy"></iframe>`;
  });
  const exports = Object.entries(EXPORTS).map(([label, build]) =>
    button(label, async () => {
      try {
        status.textContent = "Working…";
        const [download, content] = await build(bridge);
        const href = URL.createObjectURL(new Blob(content, { type: "application/octet-stream" }));
        make("a", { href, download }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
        status.textContent = `Saved ${download}.`;
      } catch (error) {
        status.textContent = /** @type {Error} */ (error).message;
      }
    }),
  );
  const isLocal = /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const forms = make(
    "div",
    { className: "forms" },
    make("h3", {}, "Link"),
    link.row,
    isLocal
      ? make(
          "p",
          { className: "faint" },
          "This address works only on this computer. For a class, put the page on a server.",
        )
      : "",
    make("h3", {}, "Embed in a course page"),
    snippet.row,
    make("h3", {}, "Export"),
    make("div", { className: "fixes" }, ...exports),
    status,
  );
  return [make("div", { className: "share" }, forms, code)];
}
