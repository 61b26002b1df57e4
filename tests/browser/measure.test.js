// The timed experiments and the model of compute units. No test here depends on how fast anything is.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import { click, current, find, follow, showTab, spy, textOf, withoutGpu } from "./support/page.js";
import { SCHEDULE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const TITLES = { waves: "Waves", lanes: "Lanes", uneven: "Sizes that do not divide" };
const cardOf = (page, study) => find(page, ["region", TITLES[study]]);
const finished = (card) => find(card, ["note", "Conclusion"]).waitFor({ timeout: 90_000 });

for (const study of Object.keys(TITLES)) {
  test(`${study} can be cancelled, and then run to its conclusion`, async () => {
    const page = await open("global=1009");
    await follow(page, "Your GPU");
    const card = cardOf(page, study);
    // Both clicks are made in the page, so that the run cannot finish between them.
    await card.evaluate(async (card) => {
      card.querySelector("button").click();
      while (!(card.querySelector("progress")?.value > 0)) await new Promise((later) => setTimeout(later, 10));
      card.querySelector("button").click();
    });
    assert.match(await card.textContent(), /was cancelled/);
    assert.equal(await card.getByRole("note").or(card.getByRole("progressbar")).count(), 0);

    await click(card, "Measure");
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
  await follow(page, "Your GPU");
  const card = cardOf(page, "uneven");
  await click(card, "Measure");
  assert.match(await cardOf(page, "uneven").textContent(), /“N” is a name/);
  await card.getByRole("textbox").fill("257");
  await click(card, "Measure");
  await finished(card);
  assert.match(await card.textContent(), /257 items of a heavy kernel.*wall clock, less a fixed cost/);

  // The result belongs to the size that was measured.
  await card.getByRole("textbox").fill("1");
  await find(card, ["button", "Measure again"]).waitFor();
  assert.match(await card.textContent(), /1 item(?!s).*changed since the last measurement/);
  assert.doesNotMatch(await card.textContent(), /257|as long as/);
});

test("a device lost while measuring is reported and replaced", async () => {
  const page = await open("", { prepare: spy });
  await follow(page, "Your GPU");
  await click(cardOf(page, "lanes"), "Measure");
  await page.evaluate(() => window.devices[0].destroy());
  await cardOf(page, "lanes").getByText("device was lost").waitFor();
  assert.equal((await current(page)).agreed, 1024);
});

test("with no GPU, stored runs are shown with their source", async () => {
  const page = await open("", { prepare: withoutGpu });
  await follow(page, "Your GPU");
  assert.match(await cardOf(page, "waves").textContent(), /stored run, not your GPU: an NVIDIA H100.*every 132 groups/);
  assert.match(await cardOf(page, "lanes").textContent(), /stored run.*32 lanes/);
  assert.match(await cardOf(page, "uneven").textContent(), /stored run.*as long as pad and guard/);
  assert.equal(await find(page, ["button", "Measure"]).count(), 0);
});

test("the model steps, scrubs and plays, and counts idle lanes and the last wave", async () => {
  const page = await open("global=1320&local=40");
  await showTab(page, "On compute units");
  const units = find(page, ["list", "Compute units"]).getByRole("listitem");
  await units.first().waitFor();
  assert.match(
    await textOf(page, SCHEDULE),
    /With one group to each of 16 units \(as on the GTX 1650 Ti\), 33 groups take 3 waves; the last keeps 1 busy and leaves 15 idle\. modelled/,
  );
  await click(page, "Next wave");
  assert.match(await textOf(page, SCHEDULE), /Wave 2 of 3: 16 of 16 units busy, with 384 idle lanes/);
  await page.getByRole("slider", { name: "Wave" }).fill("3");
  assert.deepEqual([await units.filter({ hasText: /./ }).count(), await units.locator("i").count()], [1, 2]);
  await click(page, "Play");
  await page.getByText("All done.").waitFor();
  await click(page, "H100");
  assert.equal(await units.count(), 132);
  await page.getByRole("textbox", { name: "Units" }).fill("5");
  assert.match(await textOf(page, SCHEDULE), /5 units \(as typed\), 33 groups take 7 waves/);
  await page.getByRole("textbox", { name: "Units" }).fill("1e9");
  assert.match(await textOf(page, SCHEDULE), /from 1 to 512/);
});
