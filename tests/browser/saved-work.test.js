// Nothing that a visitor typed is lost.
import assert from "node:assert/strict";
import test from "node:test";
import { SOFTWARE_WEBGPU, useChromium } from "./support/browsers.js";
import {
  click,
  current,
  exported,
  find,
  follow,
  fromGallery,
  fromMenu,
  linkOf,
  openFile,
  pasteInto,
  reload,
  rewrite,
  savedKernels,
  sees,
  select,
  sharedLink,
  sourceOf,
  visit,
  withoutGpu,
} from "./support/page.js";
import { ANSWER, DIALOG, FACTS, GRADE, MAIN, NOTICES, PROBLEMS, READINGS, SOURCE } from "./support/parts.js";

const open = useChromium(SOFTWARE_WEBGPU);
const SOLUTION = "kernel void mine(global int *out) { out[get_global_id(0)] = get_global_id(0); }";
const kernel = (name, type = "int") =>
  `kernel void ${name}(global ${type} *in, global ${type} *out) { out[get_global_id(0)] = in[get_global_id(0)]; }`;

async function append(page, text) {
  await find(page, SOURCE).press("Control+End");
  await page.keyboard.type(text);
}

async function solve(page) {
  await rewrite(find(page, SOURCE), SOLUTION);
  await click(page, "Check my answer");
  await sees(page, GRADE, "Solved");
}

const savedSources = async (page) => (await savedKernels(page)).map((kernel) => kernel.experiment.source);

async function savedNames(page) {
  return find(page, ["list", "Saved kernels"])
    .getByRole("listitem")
    .evaluateAll((items) => items.map((item) => item.querySelector("button").textContent));
}

test("a solved exercise is shown or offered by every link to it, and an edit leaves it whole", async () => {
  const page = await open("exercise=own-id");
  await solve(page);
  const shared = await sharedLink(page);
  const bookmark = await linkOf(page);
  for (const link of [shared, `${bookmark}&colour=group`, "exercise=own-id&mode=embed"]) {
    await page.goto("about:blank");
    await page.goBack();
    await visit(page, link);
    await sees(page, SOURCE, "mine");
    await append(page, "x");
    await click(page, "Check my answer");
    await sees(page, GRADE, "Not yet");
  }
  await visit(page, `exercise=own-id&source=${encodeURIComponent("// A classmate's")}`);
  await sees(page, SOURCE, "classmate");
  await click(page, "Show my saved answer");
  await sees(page, SOURCE, "mine");
  await visit(page, `exercise=own-id&source=${encodeURIComponent("// Another's")}`);
  await append(page, "x");
  await click(page, "Earlier answers");
  await find(page, ["button", /^Your answer/])
    .last()
    .click();
  await sees(page, SOURCE, /mine.*\}$/);
  assert.equal(await sourceOf(page), SOLUTION);
});

test("keys that are typed while an exercise loads leave its saved answer alone", async () => {
  const page = await open("exercise=own-id");
  await solve(page);
  await visit(page, "exercise=guard");
  await find(page, SOURCE).click();
  await Promise.all([visit(page, "exercise=own-id"), page.keyboard.type("abc", { delay: 5 })]);
  await page.reload({ waitUntil: "commit" });
  await page.keyboard.type("def", { delay: 20 });
  await current(page);
  assert.ok((await savedSources(page)).includes(SOLUTION));
});

test("the class gets the bare exercise, unless the answer is asked for", async () => {
  const page = await open("exercise=own-id");
  await solve(page);
  for (const link of [await linkOf(page), await sharedLink(page)]) assert.doesNotMatch(link, /source/);
  assert.doesNotMatch(String(await exported(page, "Experiment (JSON)")), /mine/);
  await click(page, "Share");
  await find(page, ["checkbox", "Include my answer"]).check();
  const classmate = await open((await find(page, ["textbox", "Link"]).inputValue()).split("#")[1]);
  await sees(classmate, SOURCE, "mine");
  await click(page, "Close");
  await fromMenu(page, "Present");
  await sees(page, SOURCE, "Your code goes here");
});

test("editing the gallery's kernel, a lesson's or a link's keeps one's own, and the list manages them", async () => {
  const page = await open("view=code&global=4");
  await rewrite(find(page, SOURCE), kernel("own"));
  await sees(page, ["note", "Saving"], "saved");
  await fromGallery(page, "Vector add");
  await append(page, "// 1");
  await visit(page, "lesson=races");
  await append(page, "// 2");
  await visit(page, `source=${encodeURIComponent(kernel("linked"))}`);
  await append(page, "// 3");
  await reload(page);
  await click(page, /^Your kernels/);
  assert.deepEqual(await savedNames(page), ["linked", "spread", "add", "own"]);

  const last = find(page, ["list", "Saved kernels"]).getByRole("listitem").last();
  await click(last, "Rename");
  await page.keyboard.type("<b>Week 1\n");
  await click(last, "Duplicate");
  await click(last, "Delete");
  assert.deepEqual((await savedNames(page)).slice(3), ["Copy of <b>Week 1"]);
  await click(page, "Undo");
  await reload(page);
  await fromMenu(page, "Your kernels");
  await click(page, "<b>Week 1");
  assert.deepEqual([(await current(page)).itemCount, await sourceOf(page)], [4, kernel("own")]);
  assert.equal((await savedSources(page)).length, 5);
});

test("typed data outlasts a syntax error, a new type, a new name, another kernel and another fill", async () => {
  const page = await open("view=code&global=3");
  const source = (type = "int") => `${kernel("copy", type)}\nkernel void other(global int *only) { only[0] = 1; }`;
  const assertKept = async (when) => {
    await sees(page, FACTS, /from 7 to 9/);
    assert.deepEqual((await current(page)).buffers.out, [7, 8, 9], when);
  };
  await rewrite(find(page, SOURCE), source());
  await click(page, /^Change in/);
  await select(page, "Contents of in", "Typed data");
  await page.getByLabel("Data of in").fill("7, 8, 9");
  await assertKept("at first");

  await append(page, "}");
  await sees(page, PROBLEMS, "Line 2");
  await reload(page);
  await find(page, SOURCE).press("Control+End");
  await page.keyboard.press("Backspace");
  await assertKept("after a syntax error");

  await rewrite(find(page, SOURCE), source("float"));
  await sees(page, FACTS, "floats");
  await assertKept("as floats");
  await rewrite(find(page, SOURCE), source().replaceAll(/\bin\b/g, "given"));
  await find(page, ["button", /^Change given/]).waitFor();
  await assertKept("under a new name");

  await select(page, "Kernel to run", "other");
  await find(page, ["button", /^Change only/]).waitFor();
  await reload(page);
  await select(page, "Kernel to run", "copy");
  await assertKept("after another kernel");

  await click(page, /^Change given/);
  await select(page, "Contents of given", "0, 1, 2, …");
  await sees(page, FACTS, "from 0 to 2");
  await select(page, "Contents of given", "Typed data");
  await assertKept("after another fill");
});

test("200,000 numbers and a kernel of 900 KB outlast a reload, and Share offers the file", async () => {
  const page = await open("view=code&global=200000&local=64&check=never");
  const assertShareOffersFile = async () => {
    await click(page, "Share");
    await sees(page, DIALOG, /too large for a link.*Experiment \(JSON\)/);
    assert.equal(await find(page, ["textbox", "Link"]).count(), 0);
    await click(page, "Close");
  };
  await rewrite(find(page, SOURCE), kernel("copy"));
  await click(page, /^Change in/);
  await select(page, "Contents of in", "Typed data");
  await pasteInto(
    page.getByLabel("Data of in"),
    Array.from({ length: 200_000 }, (_, index) => (index * 7919) % 100_003).join("\n"),
  );
  await sees(page, FACTS, "to 100002");
  await sees(page, ["note", "Saving"], /^saved/);
  await page.reload();
  await sees(page, FACTS, "200,000 ints, from 0 to 100002");
  await assertShareOffersFile();
  // A long kernel moves on to IndexedDB once it rests.
  await page.waitForFunction(() => JSON.stringify(localStorage).length < 10_000);

  await visit(page, "view=code&global=2");
  const padding = Array.from(
    { length: 30_000 },
    (_, line) => `// ${(line * 2_654_435_761).toString(36).padStart(26, "-")}\n`,
  ).join("");
  await pasteInto(find(page, SOURCE), `out[get_global_id(0)] = 41;\n${padding}`);
  await sees(page, ["note", "Saving"], /^saved/);
  await page.reload();
  await sees(page, FACTS, "all 41");
  await assertShareOffersFile();
  const file = await exported(page, "Experiment (JSON)");
  const elsewhere = await open(await linkOf(page));
  await sees(elsewhere, NOTICES, "too large for a link");
  await openFile(elsewhere, file);
  await sees(elsewhere, FACTS, "all 41");

  await pasteInto(find(page, SOURCE), padding);
  await sees(page, MAIN, "limit of 1 MiB of text, so nothing was changed");
});

test("one file carries all the work to another browser, and adds to what is there", async () => {
  const page = await open("exercise=own-id");
  await solve(page);
  await visit(page, "lesson=kernels");
  await click(page, "8");
  await sees(page, ANSWER, "Right");
  await visit(page, "view=code&global=6");
  await rewrite(find(page, SOURCE), kernel("first"));
  const file = await exported(page, "All my work (JSON)");
  const other = await open("view=code&global=4");
  await rewrite(find(other, SOURCE), kernel("second"));
  const drop = await other.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "work.json"));
    return data;
  }, String(file));
  await find(other, SOURCE).dispatchEvent("drop", { dataTransfer: drop });
  await sees(other, READINGS, "1 kernel, 1 answer and progress");
  await click(other, "Close");
  await openFile(other, file);
  await sees(other, READINGS, "1 kernel");
  await click(other, "Close");
  await reload(other);
  assert.deepEqual((await savedSources(other)).sort(), [kernel("first"), SOLUTION, kernel("second")]);
  await follow(other, "Learn");
  await sees(other, ["link", /^From a loop/], "2 of 4");
});

test("full storage brings a warning in Code, and the work can still be saved as a file", async () => {
  const page = await open("view=code&global=4", {
    prepare: () => (Storage.prototype.setItem = () => JSON.parse("full")),
  });
  await rewrite(find(page, SOURCE), kernel("own"));
  await sees(page, NOTICES, "not saving your work");
  await sees(page, ["note", "Saving"], "not saved");
  assert.deepEqual(await savedSources(page), [kernel("own")]);
});

// Each edit adds a word of its own to the text on screen, so every text must live on as the start of a saved one.
for (const seed of [1, 2]) {
  test(`a random walk through two tabs never loses a text (seed ${seed})`, async () => {
    let state = seed * 7919;
    const pick = (options) => options[(state = (state * 48_271) % 2_147_483_647) % options.length];
    const tabs = [await open("view=code&global=4", { prepare: withoutGpu })];
    tabs.push(await tabs[0].context().newPage());
    await tabs[1].goto(tabs[0].url());
    const texts = [];
    const links = ["exercise=own-id", "lesson=races", "view=code"];
    const taken = new Set();
    let page = tabs[0];
    const moves = {
      async type() {
        await append(page, `/*${texts.length}*/`);
        texts.push(await sourceOf(page));
        links.push(await linkOf(page));
      },
      link: () => visit(page, pick(links)),
      gallery: () => follow(page, "Code").then(() => fromGallery(page, pick(["IDs", "Guard"]))),
      back: () => page.evaluate(() => navigation.canGoBack && navigation.back().finished.then(() => {})),
      reload: () => page.reload(),
      tab: () => (page = tabs.find((tab) => tab !== page)).bringToFront(),
    };
    for (let step = 0; step < 45; step++) {
      const move = pick([...Object.keys(moves), "type", "type", "back"]);
      taken.add(move);
      await moves[move]();
      await current(page);
    }
    await reload(page);
    const saved = await savedSources(page);
    assert.equal(taken.size, 6);
    assert.deepEqual(
      texts.filter((text) => !saved.some((source) => source.startsWith(text))),
      [],
    );
  });
}
