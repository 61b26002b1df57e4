// How the time to mark a class in the page grows with the class. `docs/measurements.md` explains.
import { readFileSync } from "node:fs";
import { bench } from "./support.js";

const SIZES = [200, 2000];
const course = readFileSync("docs/example-course.txt", "utf8");
const handIn = readFileSync("tests/data/hand-in-1.json", "utf8");

/** Runs in the page. It gives the seconds from the drop until the last row is drawn. */
async function markClass([course, handIn, size]) {
  await ndrangeLab.current();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([course], "course.txt"));
  for (let student = 0; student < size; student++) {
    const file = { ...JSON.parse(handIn), student: `Student ${student}` };
    // No two sources are the same, so none is compiled only once for the class.
    for (const answer of file.answers) answer.source += `// ${student}\n`;
    dataTransfer.items.add(new File([JSON.stringify(file)], `${student}.json`));
  }
  const started = performance.now();
  document.querySelector("main").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  const progress = () => document.querySelector(".marks-page [role=status]")?.textContent ?? "";
  while (!/^Marked [\d,]+ files\.$/.test(progress())) await new Promise((resolve) => setTimeout(resolve, 20));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - started) / 1000;
}

await bench(async (inNewPage, report) => {
  const seconds = [];
  for (const size of SIZES) {
    await inNewPage(async (page) => seconds.push(await page.evaluate(markClass, [course, handIn, size])));
    report(`marking ${size} files, s`, seconds.at(-1));
  }
  report("ten times the files ÷ the first", seconds[1] / seconds[0], "≤ 12");
});
