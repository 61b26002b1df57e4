// A thin adapter for CodeMirror, which src/ui/code/codemirror.rs drives. It keeps no state of the page's.
import { autocompletion, completeAnyWord, completeFromList, ifNotIn } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  WidgetType,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** @typedef {{ severity: "error" | "warning" | "info", line: number, column: number, label: string, message: string }} Remark */

/** @typedef {{ line: number | null, label: string, rating: string, isChosen: boolean }} Chip */

/** @param {string} list */
const words = (list) => Object.fromEntries(list.split(" ").map((word) => [word, true]));
const SCALARS = "char uchar short ushort int uint long ulong half float double".split(" ");
const QUALIFIERS = "kernel global local constant private".replace(/\w+/g, "$& __$&");
const CUDA_WORDS =
  "__global__ __device__ __host__ __shared__ __constant__ __restrict__ extern template typename class namespace using auto constexpr operator";
const WGSL_VECTORS = "2 3 4".replace(/\d/g, "vec$& vec$&i vec$&u vec$&f mat$&x$& mat$&x$&f");

// CUDA and WGSL share C's rules, with their few keywords added.
const language = StreamLanguage.define(
  clike({
    name: "opencl",
    keywords: words(
      `${QUALIFIERS} ${CUDA_WORDS} if else for while do switch case default break continue return goto const static inline volatile restrict struct union enum typedef sizeof fn let var loop continuing override alias`,
    ),
    types: words(
      `void bool image2d_t sampler_t size_t unsigned signed i32 u32 f32 array atomic ptr ${WGSL_VECTORS} ${SCALARS.flatMap((name) => ["", 2, 3, 4, 8, 16].map((lanes) => name + lanes)).join(" ")}`,
    ),
    blockKeywords: words("if else for while do switch struct"),
    hooks: {
      "#": (/** @type {import("@codemirror/language").StringStream} */ stream) => (stream.eatWhile(/\w/), "meta"),
      "@": (/** @type {import("@codemirror/language").StringStream} */ stream) => (stream.eatWhile(/\w/), "meta"),
    },
  }),
);

// In a course's file, only what starts a line has a colour.
const courseLanguage = StreamLanguage.define({
  name: "course",
  token(stream) {
    if (stream.sol() && stream.match(/^(## .*|[a-z][a-z ]*:)/i)) return "keyword";
    const isComment = stream.sol() && stream.match(/^#( |$)/);
    stream.skipToEnd();
    return isComment ? "comment" : null;
  },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.meta], class: "keyword" },
  { tag: [tags.number, tags.string], class: "literal" },
  { tag: tags.comment, class: "comment" },
]);

// A work-item function has its concept's colour, as everywhere else on the page.
const conceptMatcher = new MatchDecorator({
  regexp:
    /\b(?:get_(?:enqueued_|num_)?(global|local|group)\w*|(global|local)_invocation_\w+|(threadIdx|blockDim)\b|(?:blockIdx|gridDim|workgroup_id|num_workgroups)\b)/g,
  decoration: ([, opencl, wgsl, ofBlock]) =>
    Decoration.mark({ class: opencl ?? wgsl ?? (ofBlock ? "local" : "group") }),
});
const concepts = ViewPlugin.define(
  (view) => ({
    marks: conceptMatcher.createDeco(view),
    update(update) {
      this.marks = conceptMatcher.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

/** Decorations of whole lines, which an effect replaces and an edit moves. */
function lineMarks() {
  /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (marks, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? marks.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  return { replace, field };
}
const lit = lineMarks();
const labelled = lineMarks();
const chipped = lineMarks();

/** The chips of one line. The Cost view offers the same choices to the keyboard and to screen readers. */
class ChipRow extends WidgetType {
  /** @param {Chip[]} chips @param {number} line @param {(place: number) => void} onChip */
  constructor(chips, line, onChip) {
    super();
    this.chips = chips;
    this.line = line;
    this.onChip = onChip;
  }

  /** @override */
  toDOM() {
    const row = Object.assign(document.createElement("div"), { className: "chips", ariaHidden: "true" });
    for (const [place, { line, label, rating, isChosen }] of this.chips.entries()) {
      if (line !== this.line) continue;
      const className = `${rating} ${isChosen ? "chosen" : ""}`;
      const onclick = () => this.onChip(place);
      row.append(Object.assign(document.createElement("span"), { className, textContent: label, onclick }));
    }
    return row;
  }
}

const fromPage = Annotation.define();

/** The name that the cursor is in, or else that of the call around it. @param {EditorState} state */
function nameAtCursor(state) {
  const { head } = state.selection.main;
  const [word, { from, text }] = [state.wordAt(head), state.doc.lineAt(head)];
  const call = /(\w+)\s*\([^()]*$/.exec(text.slice(Math.max(head - from - 200, 0), head - from))?.[1];
  return [word ? state.sliceDoc(word.from, word.to) : "", call ?? ""];
}

/**
 * Without `onEdit` it is read-only.
 * @param {Element} parent
 * @param {{ maxLength: number, isCourse: boolean, builtins: string[][] }} options
 * @param {(line: number, name: string) => void} onCursor
 * @param {((text: string, remains: string | undefined, isUndo: boolean) => void) | undefined} onEdit
 * @param {() => void} onRefusal
 * @param {(place: number) => void} onChip
 */
export function createEditor(parent, { maxLength, isCourse, builtins }, onCursor, onEdit, onRefusal, onChip) {
  const undoable = new Compartment();
  const named = new Compartment();
  const isBuiltin = (/** @type {string} */ word) => builtins.some(([name]) => name === word || name === `__${word}`);
  const completions = builtins.map(([name, call, help]) => ({
    label: name,
    detail: call.slice(name.length),
    info: help,
  }));
  const forKernels = [
    indentUnit.of("    "),
    autocompletion({
      icons: false,
      override: [ifNotIn(["comment", "string"], completeFromList(completions)), ifNotIn(["number"], completeAnyWord)],
    }),
    placeholder(
      "Type or paste a kernel, or just its lines:\n\nint i = get_global_id(0);\nresult[i] = get_local_id(0);",
    ),
  ];
  const editing = [
    undoable.of(history()),
    isCourse ? [] : forKernels,
    // Escape and then Tab leaves the editor.
    keymap.of([indentWithTab]),
    EditorState.changeFilter.of((change) => {
      const fits = !change.docChanged || change.newDoc.length <= maxLength || Boolean(change.annotation(fromPage));
      if (!fits) onRefusal();
      return fits;
    }),
    // The page opens a dropped file, so that it never lands in the middle of a kernel.
    EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
  ];
  const view = new EditorView({
    parent,
    extensions: [
      lineNumbers(),
      onEdit ? editing : EditorState.readOnly.of(true),
      EditorView.lineWrapping,
      bracketMatching(),
      [
        lit.field,
        labelled.field,
        chipped.field,
        isCourse ? courseLanguage : language,
        syntaxHighlighting(colours),
        concepts,
      ],
      keymap.of([...defaultKeymap, ...historyKeymap]),
      named.of([]),
      EditorView.updateListener.of(({ docChanged, selectionSet, state, changes, transactions }) => {
        if (transactions.some((change) => change.annotation(fromPage))) return;
        const isUndo = transactions.some((change) => change.isUserEvent("undo") || change.isUserEvent("redo"));
        if (docChanged) onEdit?.(state.doc.toString(), remainsOfReplacement(changes, state.doc), isUndo);
        if (selectionSet)
          onCursor(state.doc.lineAt(state.selection.main.head).number, nameAtCursor(state).find(isBuiltin) ?? "");
      }),
    ],
  });
  /** What was last asked for, so that typing does not put old marks back at their old lines. */
  const shown = { label: "", remarks: "", lines: "", chips: "" };
  const lineAt = (/** @type {number} */ line) => view.state.doc.line(Math.min(line, view.state.doc.lines));

  return {
    destroy: () => view.destroy(),

    /** @param {string} label */
    setLabel(label) {
      if (shown.label === label) return;
      shown.label = label;
      view.dispatch({
        effects: named.reconfigure(EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" })),
      });
    },

    /** Another kernel's text, so Undo must not bring the last one's back. @param {string} text */
    setText(text) {
      if (view.state.toText(text).eq(view.state.doc)) return;
      const changes = { from: 0, to: view.state.doc.length, insert: text };
      view.dispatch({ changes, effects: undoable.reconfigure([]), annotations: fromPage.of(true) });
      view.dispatch({ effects: undoable.reconfigure(history()) });
      shown.remarks = shown.lines = shown.chips = "";
    },

    /** @param {Uint32Array} lines in rising order */
    light(lines) {
      if (shown.lines === `${lines}.`) return;
      shown.lines = `${lines}.`;
      const starts = [...lines].filter((line) => line > 0).map((line) => lineAt(line).from);
      view.dispatch({
        effects: lit.replace.of(Decoration.set(starts.map((start) => Decoration.line({ class: "lit" }).range(start)))),
      });
      // Only the editor scrolls, not the page around it.
      const { scrollDOM } = view;
      const top = starts.length && !view.hasFocus ? view.lineBlockAt(starts[0]).top : scrollDOM.scrollTop;
      if (top < scrollDOM.scrollTop || top > scrollDOM.scrollTop + scrollDOM.clientHeight - 40)
        scrollDOM.scrollTop = top - 60;
    },

    /** @param {Chip[]} chips in the order of their lines */
    setChips(chips) {
      if (shown.chips === JSON.stringify(chips)) return;
      shown.chips = JSON.stringify(chips);
      const lines = new Set(chips.flatMap((chip) => chip.line ?? []));
      const rows = [...lines].map((line) =>
        Decoration.widget({ widget: new ChipRow(chips, line, onChip), block: true, side: 1 }).range(lineAt(line).to),
      );
      view.dispatch({ effects: chipped.replace.of(Decoration.set(rows, true)) });
    },

    /** @param {Remark[]} remarks */
    setRemarks(remarks) {
      if (shown.remarks === JSON.stringify(remarks)) return;
      shown.remarks = JSON.stringify(remarks);
      const diagnostics = remarks.map(({ severity, line, column, message }) => {
        const { from, to, text } = lineAt(line);
        return {
          severity,
          message,
          from: from + (column <= text.length ? Math.max(column - 1, text.search(/\S/)) : 0),
          to,
        };
      });
      const labelsOn = (/** @type {number} */ line) =>
        new Set(remarks.filter((remark) => remark.line === line && remark.label).map((remark) => remark.label));
      const labels = [...new Set(remarks.filter((remark) => remark.label).map((remark) => remark.line))].map((line) =>
        Decoration.line({ attributes: { "data-label": [...labelsOn(line)].join(", ") } }).range(lineAt(line).from),
      );
      view.dispatch(setDiagnostics(view.state, diagnostics), {
        effects: labelled.replace.of(Decoration.set(labels, true)),
      });
    },
  };
}

/**
 * What is left of the old text, if a change takes most of it away.
 * @param {import("@codemirror/state").ChangeSet} changes
 * @param {import("@codemirror/state").Text} text The text after the change.
 */
function remainsOfReplacement(changes, text) {
  let length = 0;
  changes.iterGaps((_from, _to, kept) => (length += kept));
  if (length >= changes.length / 2) return undefined;
  let remains = "";
  changes.iterGaps((_from, to, kept) => (remains += text.sliceString(to, to + kept)));
  return remains;
}
