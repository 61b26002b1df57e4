// Ways to look at the page, and to use it.
import { readFileSync } from "node:fs";
import { GRID, SELECTION, SOURCE } from "./parts.js";

async function resultInPage([experiment, count]) {
  const result = await (experiment ? ndrangeLab.run(experiment) : ndrangeLab.current());
  return { ...result, items: await result.items(0, count) };
}

// The result with its first `count` items.
export const run = (page, experiment, count = 0) => page.evaluate(resultInPage, [experiment, count]);
export const current = (page, count = 0) => run(page, null, count);

export const find = (page, [role, name]) => page.getByRole(role, name ? { name, exact: typeof name === "string" } : {});
export const textOf = async (page, part) => (await find(page, part).allTextContents()).join(" ");
export const sees = (page, part, words) => find(page, part).filter({ hasText: words }).first().waitFor();
export const click = (page, name) => find(page, ["button", name]).click();
export const follow = (page, name) => find(page, ["link", name]).click();
export const choose = (page, name) => find(page, ["radio", name]).click();
export const showTab = (page, name) => page.getByRole("tab", { name }).click();
export const select = (page, name, label) => find(page, ["combobox", name]).selectOption({ label });
export const colourBy = (page, name) => select(page, "Colour by", `Colour: ${name}`);
export const example = (page, name) => click(page, "Examples").then(() => click(page, name));
export const fromMenu = (page, name) =>
  click(page.getByRole("banner"), "More").then(() => click(find(page, ["group", "More"]), name));
export const fromGallery = (page, name) =>
  click(page, "Gallery").then(() => page.getByRole("dialog").getByText(name, { exact: true }).click());

export const linkOf = (page) => page.evaluate(() => location.hash.slice(1));
// As when the address is edited, or a link to the page is followed from within it.
export const visit = (page, link) => page.evaluate((link) => (location.hash = link), link).then(() => current(page));
export const reload = (page) => page.reload().then(() => current(page));
export const selectedIds = (page) =>
  find(page, SELECTION).getByRole("rowheader", { includeHidden: true }).allTextContents();
export const picture = (page) => find(page, GRID).evaluate((canvas) => canvas.toDataURL());
export const sourceOf = (page) =>
  find(page, SOURCE).evaluate((editor) =>
    Array.from(editor.children, (line) => (line.querySelector("[aria-hidden]") ? "" : line.textContent)).join("\n"),
  );

// Playwright's `fill` selects the text behind the editor's back, and loses that selection if the editor redraws just then.
export async function rewrite(editor, text) {
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}

export const withoutGpu = () => delete Navigator.prototype.gpu;

export async function savedBy(page, label, within = page) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(within, label)]);
  return readFileSync(await download.path());
}

export async function exported(page, label) {
  await click(page, "Share");
  const content = await savedBy(page, label, page.getByRole("dialog"));
  await click(page, "Close");
  return content;
}

export async function openFile(page, content) {
  await click(page, "Open");
  await page
    .getByLabel("Or open a file")
    .setInputFiles({ name: "file", mimeType: "text/plain", buffer: Buffer.from(content) });
}

export async function paste(page, text) {
  await click(page, "Open");
  await find(page, ["textbox", "Text to read"]).fill(text);
}

// The link is in its final form once its QR code is there.
export async function sharedLink(page) {
  await click(page, "Share");
  await find(page, ["button", "Enlarge the QR code"]).waitFor();
  const link = await find(page, ["textbox", "Link"]).inputValue();
  await click(page, "Close");
  return link.split("#")[1];
}

// Run in the page before it starts: keeps each device in `window.devices`, and the wasm memory in `window.memory`.
export function spy() {
  window.devices = [];
  const requestDevice = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    window.devices.push(await requestDevice.call(this, descriptor));
    return window.devices.at(-1);
  };
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...parameters) => {
    const result = await instantiate(...parameters);
    window.memory = result.instance.exports.memory;
    return result;
  };
}

// Each file's content is text or bytes, by its name.
export async function drop(page, files) {
  const parts = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
  const dataTransfer = await page.evaluateHandle((parts) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of parts)
      transfer.items.add(new File([Uint8Array.from(bytes)], name, { type: name.endsWith(".png") ? "image/png" : "" }));
    return transfer;
  }, parts);
  await find(page, ["main"]).dispatchEvent("drop", { dataTransfer });
}
