// The timed experiments and the model of compute units. No test here depends on how fast anything is.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, spy, textOf } from "./support/page.js";

const open = useChromium(SOFTWARE_WEBGPU);
const press = (card, name) => card.getByRole("button", { name, exact: true }).click();
const finished = (card) => card.locator(".conclusion").waitFor({ timeout: 90_000 });

for (const study of ["waves", "lanes", "uneven"]) {
  test(`${study} can be cancelled, and then run to its conclusion`, async () => {
    const page = await open("global=1009");
    await click(page, "Measure your GPU");
    const card = page.locator(`#study-${study}`);
    // Both clicks are made in the page, so that the run cannot finish between them.
    await card.evaluate(async (card) => {
      card.querySelector("button.fix").click();
      while (!(card.querySelector("progress")?.value > 0)) await new Promise((later) => setTimeout(later, 10));
      card.querySelector("button.fix").click();
    });
    assert.match(await card.textContent(), /Cancelled/);
    assert.equal(await card.locator(".conclusion, progress").count(), 0);

    await press(card, "Measure");
    await finished(card);
    assert.match(await card.textContent(), /software adapter.*GPU timestamps/);
    if (study === "uneven") {
      assert.match(await card.textContent(), /same output.*wrote 15 elements past the end.*1,009 items/);
      assert.equal(await card.locator(".fill").count(), 4);
    } else {
      assert.ok((await card.locator(".dots").getAttribute("d")).split("M").length > 3);
    }
    assert.equal((await current(page)).agreed, 1009);
  });
}

test("without timestamps the wall clock is used, and named", async () => {
  const prepare = () => {
    const values = GPUSupportedFeatures.prototype.values;
    GPUSupportedFeatures.prototype.values = function () {
      return values.call(this).filter((feature) => feature !== "timestamp-query");
    };
  };
  const page = await open("unevenKernel=heavy&unevenSize=N", { prepare });
  await click(page, "Measure your GPU");
  const card = page.locator("#study-uneven");
  await press(card, "Measure");
  assert.match(await textOf(page, "#study-uneven .words"), /“N” is a name/);
  await card.getByRole("textbox").fill("257");
  await press(card, "Measure");
  await finished(card);
  assert.match(await card.textContent(), /257 items of a heavy kernel.*wall clock, less a fixed cost/);
});

test("a device lost while measuring is reported and replaced", async () => {
  const page = await open("", { prepare: spy });
  await click(page, "Measure your GPU");
  await press(page.locator("#study-lanes"), "Measure");
  await page.evaluate(() => window.devices[0].destroy());
  await page.locator("#study-lanes").getByText("device was lost").waitFor();
  assert.equal((await current(page)).agreed, 1024);
});

test("with no GPU, stored runs are shown with their source", async () => {
  const page = await open("", { prepare: () => delete Navigator.prototype.gpu });
  await click(page, "Measure your GPU");
  assert.match(await textOf(page, "#study-waves"), /stored run, not your GPU: an NVIDIA H100.*every 132 groups/);
  assert.match(await textOf(page, "#study-lanes"), /stored run.*32 lanes/);
  assert.match(await textOf(page, "#study-uneven"), /stored run.*as long as pad and guard/);
  assert.equal(await page.locator(".study button:visible").count(), 0);
});

test("the model steps, scrubs and plays, and counts idle lanes and the last wave", async () => {
  const page = await open("global=1320&local=40");
  await page.locator("#schedule summary").click();
  await page.locator(".unit").first().waitFor();
  assert.match(
    await textOf(page, ".overall"),
    /modelled With one group to each of 16 units \(as on the GTX 1650 Ti\), 33 groups take 3 waves; the last keeps 1 busy and leaves 15 idle/,
  );
  await click(page, "Next wave");
  assert.match(await textOf(page, ".now"), /Wave 2 of 3: 16 of 16 units busy, with 384 idle lanes/);
  await page.getByRole("slider", { name: "Wave" }).fill("3");
  assert.deepEqual([await page.locator(".resident").count(), await page.locator(".subgroups i").count()], [1, 2]);
  await click(page, "Play");
  await page.getByText("All done.").waitFor();
  await click(page, "H100");
  assert.equal(await page.locator(".unit").count(), 132);
  await page.getByRole("textbox", { name: "Units" }).fill("5");
  assert.match(await textOf(page, ".overall"), /5 units \(as typed\), 33 groups take 7 waves/);
  await page.getByRole("textbox", { name: "Units" }).fill("1e9");
  assert.match(await textOf(page, ".schedule .wrong"), /from 1 to 512/);
});
