// The built-in course, read from its files.
import { readFileSync, readdirSync } from "node:fs";

const folder = new URL("../../../content/lessons/", import.meta.url);
const fieldOf = (text, name) => text.match(new RegExp(`^${name}: (.*)`, "m"))?.[1];

// These figures time the visitor's own GPU, even a software one. Every other answer is the same for everyone.
const MEASURED_FIGURES = ["waves", "lanes", "uneven"];

function stepsOf(file) {
  const [header, ...sections] = readFileSync(new URL(file, folder), "utf8").split("\n## ");
  return sections.map((section) => {
    const name = section.split("\n")[0];
    const figure = fieldOf(section, "show") ?? "grid";
    const subject = /^source:/m.test(section) ? "a kernel" : "a launch";
    // Which count or element it asks for makes no other kind of step.
    const answer = fieldOf(section, "answer")
      .replace(/^count .*/, "count")
      .replace(/.*\[\d+\]/, "element");
    return {
      link: `lesson=${fieldOf(header, "name")}&step=${name}`,
      titles: `${fieldOf(header, "title")} ${fieldOf(section, "title")}`,
      right: section.match(/^choice: ([^|\n]*)$/m)[1],
      isMeasured: MEASURED_FIGURES.includes(figure),
      // Steps of one kind draw the same figure, and read the same thing off the run.
      kind: `${figure} of ${subject}: ${answer}`,
    };
  });
}

export const steps = readdirSync(folder).flatMap(stepsOf);

// Every step and exercise, in the order that Learn shows. An exercise has only its link.
export const path = [];
const outline = readFileSync(new URL("../course.txt", folder), "utf8");
for (const [, kind, name] of outline.matchAll(/(lesson|exercise) ([\w-]+)/g)) {
  if (kind === "lesson") path.push(...steps.filter(({ link }) => link.startsWith(`lesson=${name}&`)));
  else path.push({ link: `exercise=${name}` });
}
