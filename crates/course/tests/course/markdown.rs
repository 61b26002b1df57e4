//! The Markdown of a course's texts.

use ndrange_course::{Node, read_markdown};

/// The tree on one line, with each element as its name and its children in braces.
fn tree(nodes: &[Node]) -> String {
    let text_of = |node: &Node| match node {
        Node::Words(phrase) => phrase.plain(),
        Node::Element(element, nodes) => format!("{element:?}{{{}}}", tree(nodes)),
        other => format!("{other:?}"),
    };
    nodes.iter().map(text_of).collect()
}

#[test]
fn markdown_gives_its_elements() {
    for (text, expected) in [
        ("A **b** *c* `d`", r#"Paragraph{A Strong{b} Emphasis{c} Code("d")}"#),
        ("One\n\n  - a\n  - b", "Paragraph{One}Bullets{Item{a}Item{b}}"),
        ("See\n  ```\n  a < b\n  ```", r#"Paragraph{See}Listing("a < b\n")"#),
        ("[a](https://example.org/b)", r#"Paragraph{Link("https://example.org/b"){a}}"#),
        ("a «group:b\n  c» d", "Paragraph{a b c d}"),
    ] {
        assert_eq!(tree(&read_markdown(text)), expected);
    }
}

#[test]
fn markup_pictures_scripts_and_arithmetic_stay_as_they_were_written() {
    for text in [
        "a <b onclick=x>b</b>",
        "<script>alert(1)</script>",
        "![a](https://example.org/a.png)",
        "[a](javascript:alert(1))",
        "[a](data:text/html,b)",
        "i*n + j*m, and (a+b)*c*d",
        "__global__ void, __shared__ and get_local_id",
        "sum<float, 256> and m[2][5]",
    ] {
        assert_eq!(tree(&read_markdown(text)), format!("Paragraph{{{text}}}"));
    }
}

#[test]
fn deep_nesting_loses_no_text_and_needs_no_deep_stack() {
    assert!(tree(&read_markdown(&format!("{}end", "> ".repeat(100_000)))).contains("end"));
}
