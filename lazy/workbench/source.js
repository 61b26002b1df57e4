// The left half: the editor with its toolbar, and the generated WGSL that can stand beside it.
import { button, link, located, make } from "../dom.js";
import { keysOf, linkWith } from "../link.js";
import { createEditor } from "./editor.js";
import { save, workOn } from "./saved.js";
import { page, state, update, watch } from "./state.js";

export const editor = createEditor(
  "OpenCL C source",
  (line) => update({ line }),
  (source) => {
    if (state.keys.has("sourceZ")) page.change("sourceZ", "");
    page.change("source", source);
    editor.element.dispatchEvent(new Event("edit"));
  },
);

const gallery = make("select", { ariaLabel: "Gallery" }, new Option("Gallery…", ""));
export const fillGallery = () => gallery.append(...page.gallery().map(({ title, link }) => new Option(title, link)));
gallery.onchange = () => {
  const chosen = gallery.value;
  gallery.value = "";
  page.change("open", chosen);
};
const kernels = make("select", { ariaLabel: "Kernel", hidden: true });
kernels.onchange = () => {
  page.change("args", "");
  page.change("kernel", kernels.value);
};
const engines = Object.entries({ auto: "GPU if it can", gpu: "GPU only", simulator: "Simulator" }).map(
  ([value, label]) => new Option(label, value),
);
const engine = make("select", { ariaLabel: "Engine", onchange: () => page.change("engine", engine.value) }, ...engines);
const options = make("input", {
  type: "text",
  ariaLabel: "Build options",
  placeholder: "-D N=4",
  oninput: () => page.change("options", options.value),
});

const close = () =>
  page.change(
    "open",
    linkWith(
      "",
      keysOf(location.hash, ["source", "sourceZ", "kernel", "options", "args", "check", "exercise", "lesson", "step"]),
    ),
  );

// The link holds the source. The draft is for when the link is gone, as after a click on an example.
export const draftOffer = make(
  "p",
  { hidden: true },
  link("Restore your last draft", () => page.change("open", workOn("draft").link)),
);
function saveDraft() {
  if (state.keys.has("exercise") || !editor.source().trim()) return;
  const keys = Object.fromEntries([...state.keys].filter(([key]) => !["mode", "sourceZ"].includes(key)));
  save("draft", { link: linkWith("", { ...keys, source: editor.source() }) });
}
editor.element.addEventListener("edit", saveDraft);
watch(["keys"], () => keysOf(workOn("draft").link).source === editor.source() && saveDraft());
watch(
  ["keys"],
  () => (draftOffer.hidden = Boolean(editor.source().trim()) || state.keys.has("exercise") || !workOn("draft").link),
);

const wgsl = createEditor("Generated WGSL", (line) => update({ line: state.answer?.wgsl?.lines[line - 1] ?? 0 }));
const wgslNote = make("p", { className: "faint" });
export const wgslView = make("div", { className: "wgsl", hidden: true }, wgslNote, wgsl.element);
const wgslToggle = button(
  "WGSL",
  () => {
    wgslView.hidden = !wgslView.hidden;
    wgslToggle.ariaPressed = String(!wgslView.hidden);
    showWgsl();
  },
  { ariaPressed: "false" },
);

export const toolbar = make(
  "div",
  { className: "toolbar" },
  gallery,
  kernels,
  engine,
  make("label", {}, "Options", options),
  wgslToggle,
  button("×", close, { className: "symbol", ariaLabel: "Close the editor" }),
);

function showWgsl() {
  if (wgslView.hidden) return;
  const { wgsl: shader, notOnGpu, errors = [] } = state.answer ?? {};
  const obstacle = notOnGpu ?? errors[0];
  const missing = `There is no WGSL. ${obstacle ? located(obstacle) : ""}`;
  wgslNote.textContent = shader
    ? "Generated for this launch and these arguments. Click a line on either side to light its counterpart."
    : missing;
  wgsl.element.hidden = !shader;
  wgsl.setSource(shader?.text ?? "");
  wgsl.light(shader?.lines.flatMap((line, place) => (line && line === state.line ? [place + 1] : [])) ?? []);
}

watch(["answer", "line"], showWgsl);
watch(["line"], () => editor.light([state.line]));
watch(["keys"], () => {
  options.value = state.keys.get("options") ?? "";
  engine.value = state.keys.get("engine") ?? "auto";
});
watch(["answer"], () => {
  const { kernels: names, kernel } = state.answer ?? { kernels: [] };
  if (!names || (state.answer && !names.length)) return;
  kernels.replaceChildren(...names.map((name) => new Option(name, name, false, name === kernel)));
  kernels.hidden = names.length < 2;
});
