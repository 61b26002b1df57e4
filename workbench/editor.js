// CodeMirror, with C's colours and the compiler's remarks at their lines.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Hues belong to the concepts, so code gets only weight and greys.
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName, tags.meta], fontWeight: "600" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

/** @param {(source: string) => void} onEdit */
export function createEditor(onEdit) {
  let replacing = false;
  const view = new EditorView({
    extensions: [
      lineNumbers(),
      lintGutter(),
      EditorView.lineWrapping,
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define(c),
      syntaxHighlighting(colours),
      placeholder("Paste a kernel, or just its lines:\n\nint i = get_global_id(0);\nresult[i] = get_local_id(0);"),
      EditorView.contentAttributes.of({ "aria-label": "OpenCL C source" }),
      EditorView.updateListener.of((update) => update.docChanged && !replacing && onEdit(update.state.doc.toString())),
    ],
  });
  return {
    element: view.dom,

    /** @param {string} source */
    setSource(source) {
      if (view.state.toText(source).eq(view.state.doc)) return;
      replacing = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: source } });
      replacing = false;
    },

    /** @param {Remark[]} remarks */
    setRemarks(remarks) {
      const { doc } = view.state;
      const diagnostics = remarks.filter(({ line }) => line > 0).map(({ severity, line, message }) => {
        const { from, to, text } = doc.line(Math.min(line, doc.lines));
        return { severity, message, from: from + Math.max(text.search(/\S/), 0), to };
      });
      view.dispatch(setDiagnostics(view.state, diagnostics));
    },
  };
}
