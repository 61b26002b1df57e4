import { readFileSync, readdirSync } from "node:fs";

const folder = new URL("../../../content/lessons/", import.meta.url);

export const steps = readdirSync(folder).flatMap((file) => {
  const [header, ...sections] = readFileSync(new URL(file, folder), "utf8").split("\n## ");
  return sections.map((section) => ({
    link: `lesson=${header.match(/^name: (.*)/m)[1]}&step=${section.split("\n")[0]}`,
    titles: [header, section].map((part) => part.match(/^title: (.*)/m)[1]).join(" "),
    right: section.match(/^choice: ([^|\n]*)$/m)[1],
    timed: /^show: (?!schedule)/m.test(section),
  }));
});

// The link of every step and exercise, in the order of the path.
export const path = [
  ...readFileSync(new URL("../course.txt", folder), "utf8").matchAll(/(lesson|exercise) ([\w-]+)/g),
].flatMap(([, kind, name]) =>
  kind === "lesson" ? steps.filter(({ link }) => link.startsWith(`lesson=${name}&`)) : [{ link: `exercise=${name}` }],
);
