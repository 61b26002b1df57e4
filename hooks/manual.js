// Turns the pages of docs/ that the README lists for users into one page, which ships with the site.
import { readFileSync } from "node:fs";
import { Marked } from "marked";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");

/** As GitHub names a heading, so that one link serves in both places. */
const slug = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, "")
    .replaceAll(" ", "-");

/** `pages` are those that the manual has. A link to any other file of the project becomes plain text. */
function render(name, markdown, pages) {
  const renderer = {
    heading({ tokens, text, depth }) {
      const id = depth === 1 ? name : `${name}.${slug(text)}`;
      return `<h${depth + 1} id="${id}">${this.parser.parseInline(tokens)}</h${depth + 1}>`;
    },
    link({ href, tokens }) {
      const [, file, anchor] = /^(?:docs\/)?([^#]*)#?(.*)$/.exec(href);
      const page = file.replace(/\.md$/, "") || name;
      const text = this.parser.parseInline(tokens);
      if (file.endsWith(".txt")) return `<a href="${file}" download>${text}</a>`;
      return pages.includes(page) ? `<a href="#${page}${anchor && `.${anchor}`}">${text}</a>` : text;
    },
    // Here the site's own address is known, so a link into the page can be followed.
    codespan({ text }) {
      const isLink = /^#[a-z]+=[\w=&.-]+$/.test(text) && !text.includes("NAME");
      const escaped = text.replaceAll("&", "&amp;");
      return isLink && `<a href="./${escaped}"><code>${escaped}</code></a>`;
    },
  };
  const html = new Marked({ renderer }).parse(markdown);
  return html.replaceAll(/<(table|pre)>/g, '<$1 tabindex="0">');
}

export function manual() {
  const [contents] = /^\| Page \|.*?\n\n/ms.exec(read("README.md").replaceAll("\r", ""));
  const pages = Array.from(contents.matchAll(/\(docs\/([\w-]+)\.md\)/g), ([, name]) => name);
  const sections = pages.map((name) => render(name, read(`docs/${name}.md`), pages));
  const body = render("", contents, pages) + sections.join("");
  return read("public/manual.html").replace("<main></main>", () => `<main>${body}</main>`);
}
