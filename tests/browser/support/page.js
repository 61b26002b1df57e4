// Ways to look at the page, and to use it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { GRID, SELECTION, SOURCE } from "./parts.js";

async function resultInPage([experiment, count]) {
  const result = await (experiment ? ndrangeLab.run(experiment) : ndrangeLab.current());
  const copy = { ...result, items: await result.items(0, count) };
  if (!result.buffers) return copy;
  // Playwright sends a list number by number, which takes seconds for a picture, but a typed array in one piece.
  copy.buffers = {};
  for (const [name, values] of Object.entries(result.buffers)) {
    copy.buffers[name] = typeof values[0] === "number" ? Float64Array.from(values) : values;
  }
  return copy;
}

// The result with its first `count` items.
export async function run(page, experiment, count = 0) {
  const result = await page.evaluate(resultInPage, [experiment, count]);
  for (const name in result.buffers) result.buffers[name] = Array.from(result.buffers[name]);
  return result;
}
export const current = (page, count = 0) => run(page, null, count);

export const find = (page, [role, name]) => page.getByRole(role, name ? { name, exact: typeof name === "string" } : {});
export const sees = (page, part, words) => find(page, part).filter({ hasText: words }).first().waitFor();
export const click = (page, name) => find(page, ["button", name]).click();
export const follow = (page, name) => find(page, ["link", name]).click();
export const choose = (page, name) => find(page, ["radio", name]).click();
export const showTab = (page, name) => page.getByRole("tab", { name }).click();
export const select = (page, name, label) => find(page, ["combobox", name]).selectOption({ label });
export const colourBy = (page, name) => select(page, "Colour by", `Colour: ${name}`);

export async function example(page, name) {
  await click(page, "Examples");
  await click(page, name);
}

export async function fromMenu(page, name) {
  await click(page.getByRole("banner"), "More");
  await click(find(page, ["group", "More"]), name);
}

export async function fromGallery(page, name) {
  await click(page, "Gallery");
  await page.getByRole("dialog").getByText(name, { exact: true }).click();
}

// Like `sees`, for words that `action` shows only for a moment. On a busy machine, polling could miss them.
export async function glimpses(page, [, name], words, action) {
  await page.evaluate(
    ([name, words]) => {
      window.wasGlimpsed = false;
      const observer = new MutationObserver(() => {
        const part = document.querySelector(`[aria-label="${name}"]`);
        if (!part?.textContent.match(words)) return;
        // Visible as Playwright means it: not hidden, and with a box that is not empty.
        const { width, height } = part.getBoundingClientRect();
        if (part.checkVisibility({ visibilityProperty: true }) && width > 0 && height > 0) window.wasGlimpsed = true;
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    },
    [name, words],
  );
  await action();
  await page.waitForFunction(() => window.wasGlimpsed);
}

// A part that is missing would pass for one that says nothing wrong.
export async function textOf(page, part) {
  const texts = await find(page, part).allTextContents();
  assert.ok(texts.length > 0, `The page has no ${part.join(" ")}`);
  return texts.join(" ");
}

export const linkOf = (page) => page.evaluate(() => location.hash.slice(1));

// As when the address is edited, or a link to the page is followed from within it.
export async function visit(page, link) {
  await page.evaluate((link) => (location.hash = link), link);
  return current(page);
}

export async function reload(page) {
  await page.reload();
  return current(page);
}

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

// The editor, whatever language its text is in.
export const editorOf = (page) => page.getByRole("textbox", { name: / source$/ });

export const pasteInto = (field, text) =>
  field.evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);

const CALLS = { opencl: "clEnqueueNDRangeKernel(…", cuda: "kernel<<<grid, block>>>", wgsl: "dispatchWorkgroups(…" };
export const chooseApi = (page, api) => select(page, "API: OpenCL, CUDA or WebGPU", CALLS[api]);

// The text in each size field, by the field's name.
export const sizesOf = (page) =>
  page
    .locator(".size input[type=text]")
    .evaluateAll((fields) =>
      Object.fromEntries(fields.filter(({ value }) => value).map(({ id, value }) => [id, value])),
    );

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

export async function setUp(page, text) {
  await paste(page, text);
  await click(page, /^Set (it up|up the rest)$/);
  return current(page);
}

export async function savedKernels(page) {
  const { kernels } = JSON.parse(await exported(page, "All my work (JSON)"));
  return kernels.map((text) => JSON.parse(text));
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
