import { readFileSync, readdirSync } from "node:fs";

const folder = new URL("../../../content/lessons/", import.meta.url);
export const lessonCount = readdirSync(folder).length;
export const steps = readdirSync(folder).flatMap((file) => {
  const [header, ...sections] = readFileSync(new URL(file, folder), "utf8").split("\n## ");
  return sections.map((section) => ({
    link: `lesson=${header.match(/^name: (.*)/m)[1]}&step=${section.split("\n")[0]}`,
    right: section.match(/^choice: ([^|\n]*)$/m)[1],
    timed: /^show: (?!schedule)/m.test(section),
  }));
});
