// The paste box: shows how a text or a file was read, and sets it up.
import { button, make } from "../dom.js";
import { keysOf } from "../link.js";
import { experimentIn, textOf } from "./files.js";

const EXAMPLE =
  "size_t global[2] = {640, 480};\nclEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL);";

/** @param {Pasted} reading @param {Bridge} bridge @param {() => void} done */
function readingView({ title, rows, keys, unresolved }, bridge, done) {
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) =>
    make(
      "tr",
      {},
      ...cells.map((text, place) => make(tag, { className: tag === "td" && place === 1 ? "code" : "" }, text)),
    );
  const setUp = () => {
    const kept = keysOf(bridge.link(), ["exercise"]);
    const experiment = Object.entries({ ...kept, ...Object.fromEntries(keys) }).filter(([, text]) => text);
    ndrangeLab.run(Object.fromEntries(experiment));
    done();
  };
  return make(
    "div",
    { className: "reading" },
    make("h3", {}, title),
    rows.length
      ? make("table", {}, row("th", ["Setting", "Written", "Read as"]), ...rows.map((cells) => row("td", cells)))
      : "",
    ...unresolved.map((sentence) => make("p", { className: "wrong" }, sentence)),
    unresolved.length
      ? make("p", { className: "faint" }, "Add what is missing to the text above, such as N = 1024;")
      : "",
    rows.length
      ? make("p", {}, button(unresolved.length ? "Set up the rest" : "Set it up", setUp, { className: "fix" }))
      : "",
  );
}

/** @param {Bridge} bridge @param {() => void} done */
export function pasteBox(bridge, done) {
  const box = make("textarea", {
    ariaLabel: "Text to read",
    placeholder: EXAMPLE,
    rows: 6,
    spellcheck: false,
    autofocus: true,
  });
  const readings = make("div", { className: "readings", role: "status" });
  const complain = (/** @type {{ message: string }} */ { message }) =>
    readings.replaceChildren(make("p", { className: "wrong" }, message));
  /** @param {Record<string, unknown>} experiment */
  const openExperiment = (experiment) => {
    ndrangeLab.run(experiment);
    done();
  };

  let isReading = false;
  async function read() {
    const text = box.value;
    const experiment = experimentIn(text);
    if (experiment)
      return readings.replaceChildren(
        make(
          "p",
          {},
          "A saved experiment. ",
          button("Open it", () => openExperiment(experiment), { className: "fix" }),
        ),
      );
    if (!text.trim()) return readings.replaceChildren();
    if (isReading) return;
    isReading = true;
    const [outcome] = await Promise.allSettled([bridge.readPasted(text)]);
    isReading = false;
    if (text !== box.value) return read();
    if (outcome.status === "rejected") throw outcome.reason;
    readings.replaceChildren(...outcome.value.map((reading) => readingView(reading, bridge, done)));
  }
  box.oninput = () => read().catch(complain);

  const file = make("input", { type: "file" });
  async function openFile() {
    const text = await textOf(/** @type {FileList} */ (file.files)[0]);
    const experiment = experimentIn(text);
    if (experiment) return openExperiment(experiment);
    if (!text.trim()) throw new Error("This file is empty.");
    box.value = text;
    await read();
  }
  file.onchange = () => file.files?.length && openFile().catch(complain);
  const invitation =
    "Paste host code, a CUDA or WebGPU launch, a log line, the output of clinfo, or a kernel. Nothing leaves your browser.";
  return [
    make("p", {}, invitation),
    box,
    make("label", { className: "setting" }, make("span", {}, "Or open a file"), file),
    readings,
  ];
}
