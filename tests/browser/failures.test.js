// Each way that a browser demo dies gets its own message, and a page that still works where it can.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, find, follow, run, spy, textOf, withoutGpu } from "./support/page.js";
import { MAIN, MASTHEAD, NOTICES, SUMMARY } from "./support/parts.js";

const open = useChromium([
  ...SOFTWARE_WEBGPU,
  "--host-resolver-rules=MAP classroom.test 127.0.0.1",
  "--no-proxy-server",
]);

async function assertComputed(page, message) {
  const { status, engine, itemCount } = await current(page);
  assert.deepEqual([status, engine, itemCount], ["ran", "simulator", 1024]);
  assert.match((await textOf(page, NOTICES)) + (await textOf(page, MAIN)), message);
  assert.match(await textOf(page, SUMMARY), /Not run on a GPU/);
}

test("no navigator.gpu", async () => {
  await assertComputed(
    await open("", { prepare: withoutGpu, userAgent: "Mozilla/5.0 (Windows NT 10.0) Chrome/100.0" }),
    /has no WebGPU.*Try a current Chrome/,
  );
});

test("plain HTTP is blamed, not the browser", async () => {
  await assertComputed(await open("", { host: "classroom.test" }), /plain HTTP.*HTTPS, or on localhost/);
});

test("an adapter that never answers", async () => {
  const prepare = () => (GPU.prototype.requestAdapter = () => new Promise(() => {}));
  await assertComputed(await open("", { prepare }), /has not answered/);
});

test("a browser that rejects limit names it does not know still gets a device", async () => {
  const prepare = () => {
    const unknown = /^maxStorage(Buffers|Textures)In(Vertex|Fragment)Stage$/;
    for (const name in GPUSupportedLimits.prototype) if (unknown.test(name)) delete GPUSupportedLimits.prototype[name];
    const requestDevice = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      const name = Object.keys(descriptor.requiredLimits).find((name) => unknown.test(name));
      if (name) throw new DOMException(`The limit "${name}" is not recognized.`, "OperationError");
      return requestDevice.call(this, descriptor);
    };
  };
  assert.equal((await current(await open("", { prepare }))).agreed, 1024);
});

test("a browser that rejects a limit all the same", async () => {
  const prepare = () => {
    GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("Unknown limit", "OperationError"));
  };
  await assertComputed(await open("", { prepare }), /rejected a WebGPU limit.*Update the browser/);
});

test("empty adapter strings", async () => {
  const prepare = () => {
    for (const name of ["vendor", "architecture", "device", "description"]) {
      Object.defineProperty(GPUAdapterInfo.prototype, name, { value: "" });
    }
  };
  const page = await open("", { prepare });
  assert.match(await textOf(page, MASTHEAD), /unnamed adapter/);
  await follow(page, "Your GPU");
  assert.match(await textOf(page, MAIN), /keeps the adapter's name private/);
});

test("a shader that the browser refuses", async () => {
  const prepare = () => {
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function () {
      return create.call(this, { code: "nonsense" });
    };
  };
  const page = await open("", { prepare });
  await assertComputed(page, /The GPU refused the work/);
  const { status, errors } = await run(page, { engine: "gpu" });
  assert.deepEqual([status, errors[0].code], ["unsupported", "GPU_FAILED"]);
});

test("a lost device is replaced once, and a second loss waits for a click", async () => {
  const page = await open("", { prepare: spy });
  const devices = () => page.evaluate(() => window.devices.length);
  const inTheMiddleOfARun = await page.evaluate(async () => {
    const running = ndrangeLab.run({ global: "4M" });
    setTimeout(() => window.devices[0].destroy(), 30);
    return (await running).agreed;
  });
  assert.deepEqual([inTheMiddleOfARun, await devices()], [4 * 2 ** 20, 2]);
  assert.match(await textOf(page, NOTICES), /was lost.*ran the launch again/);

  await run(page, {});
  await page.evaluate(() => window.devices[1].destroy());
  await page.getByText("lost a second time").waitFor();
  await assertComputed(page, /waits for you/);
  assert.equal(await devices(), 2);
  await click(page, "Try the GPU again");
  assert.deepEqual([(await current(page)).agreed, await devices()], [1024, 3]);
});

test("a stale cached page says so, and reloading keeps the link", async () => {
  const route = (page) =>
    page.route(
      (url) => url.pathname.endsWith("/"),
      async (request) => {
        const response = await request.fetch();
        await request.fulfill({
          response,
          body: (await response.text()).replaceAll(/ndrange-lab-\w{8}/g, "ndrange-lab-00000000"),
        });
      },
      { times: 1 },
    );
  const page = await open("global=77", { route, broken: true });
  await page.getByText("kept an old copy").waitFor();
  await assert.rejects(current(page), /old copy/);
  await Promise.all([page.waitForEvent("load"), click(page, "Reload")]);
  assert.equal((await current(page)).agreed, 77);
});

test("WGSL's reader that a new release has taken away is brought by Reload, with the shader", async () => {
  let isGone = true;
  const answer = (request) => (isGone ? request.fulfill({ status: 404 }) : request.continue());
  const route = (page) => page.context().route("**/wgsl-reader*", answer);
  const source = encodeURIComponent("@compute @workgroup_size(1) fn main() {}");
  const page = await open(`groups=1&source=${source}`, { route, broken: true });
  await find(page, ["button", "Reload"]).waitFor();
  isGone = false;
  await Promise.all([page.waitForEvent("load"), click(page, "Reload")]);
  assert.equal((await current(page)).status, "ran");
});

test("a file that is missing from the site's folder is named", async () => {
  const route = (page) => page.route("**/*.wasm", (request) => request.fulfill({ status: 404 }));
  const page = await open("", { route, broken: true });
  await page.getByText(/server has no \/course\/lab\/ndrange-lab.*wasm.*sub-folder/).waitFor();
});
