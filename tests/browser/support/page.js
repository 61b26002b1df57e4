// Ways to look at the page.

async function resultInPage([experiment, count]) {
  const result = await (experiment ? ndrangeLab.run(experiment) : ndrangeLab.current());
  return { ...result, items: await result.items(0, count) };
}

// The result with its first `count` items.
export const run = (page, experiment, count = 0) => page.evaluate(resultInPage, [experiment, count]);
export const current = (page, count = 0) => run(page, null, count);

export const textOf = async (page, selector) => (await page.locator(selector).allTextContents()).join(" ");
export const sees = (page, selector, words) => page.locator(selector).filter({ hasText: words }).first().waitFor();
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const choose = (page, name) => page.getByRole("radio", { name }).click();
export const linkOf = (page) => page.evaluate(() => location.hash.slice(1));
export const selectedIds = (page) => page.locator(".selection .value").allTextContents();
export const picture = (page) => page.locator(".picture canvas").evaluate((canvas) => canvas.toDataURL());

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
