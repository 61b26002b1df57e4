// CodeMirror, with C's colours, remarks at their lines, and lines that can be lit.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Hues belong to the concepts, so code gets only weight and greys.
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.meta], fontWeight: "600" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

/** @type {import("@codemirror/state").StateEffectType<number[]>} */
const lightAt = StateEffect.define();
const litLines = StateField.define({
  create: () => Decoration.none,
  update(lit, { effects, changes }) {
    const starts = effects.find((effect) => effect.is(lightAt))?.value;
    return starts
      ? Decoration.set(starts.map((/** @type {number} */ start) => Decoration.line({ class: "lit" }).range(start)))
      : lit.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Without `onEdit` it is read-only. @param {string} label @param {(line: number) => void} onLine @param {(source: string) => void} [onEdit] */
export function createEditor(label, onLine, onEdit) {
  let replacing = false;
  const undoable = new Compartment();
  const editing = [
    lintGutter(),
    undoable.of(history()),
    indentUnit.of("    "),
    placeholder("Paste a kernel, or just its lines:\n\nint i = get_global_id(0);\nresult[i] = get_local_id(0);"),
  ];
  const view = new EditorView({
    extensions: [
      lineNumbers(),
      onEdit ? editing : EditorState.readOnly.of(true),
      EditorView.lineWrapping,
      bracketMatching(),
      litLines,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define(c),
      syntaxHighlighting(colours),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
        if (replacing) return;
        if (docChanged) onEdit?.(state.doc.toString());
        // CodeMirror takes no changes while it tells of one.
        if (selectionSet) queueMicrotask(() => onLine(state.doc.lineAt(state.selection.main.head).number));
      }),
    ],
  });
  return {
    element: view.dom,
    source: () => view.state.doc.toString(),

    /** As if the visitor had typed it. @param {string} source */
    type: (source) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source } }),

    /** For another experiment's source, so Undo must not bring the last one's back. @param {string} source */
    setSource(source) {
      if (view.state.toText(source).eq(view.state.doc)) return;
      replacing = true;
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: source },
        effects: undoable.reconfigure([]),
      });
      view.dispatch({ effects: undoable.reconfigure(history()) });
      replacing = false;
    },

    /** @param {number[]} lines in rising order */
    light(lines) {
      const { doc } = view.state;
      const starts = lines.filter((line) => line > 0 && line <= doc.lines).map((line) => doc.line(line).from);
      view.dispatch({ effects: lightAt.of(starts) });
      // Only the editor scrolls, not the page around it.
      const { scrollDOM } = view;
      const top = starts.length && !view.hasFocus ? view.lineBlockAt(starts[0]).top : scrollDOM.scrollTop;
      if (top < scrollDOM.scrollTop || top > scrollDOM.scrollTop + scrollDOM.clientHeight - 40)
        scrollDOM.scrollTop = top - 60;
    },

    /** @param {Remark[]} remarks */
    setRemarks(remarks) {
      const { doc } = view.state;
      const diagnostics = remarks
        .filter(({ line }) => line > 0)
        .map(({ severity, line, column = 1, message }) => {
          const { from, to, text } = doc.line(Math.min(line, doc.lines));
          const start = column <= text.length ? Math.max(column - 1, text.search(/\S/)) : 0;
          return { severity, message, from: from + start, to };
        });
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
  };
}
