//! A course's text. It is built element by element, so that nothing in it can become markup.

use leptos::prelude::*;
use ndrange_course::{Element, Node, read_markdown};

use super::words::{Listing, Words};

/// A single paragraph runs on within its line.
#[component]
pub fn Markdown(#[prop(into)] text: String) -> impl IntoView {
    let mut nodes = read_markdown(&text);
    if let [Node::Element(Element::Paragraph, inner)] = &mut nodes[..] {
        return nodes_view(std::mem::take(inner));
    }
    view! { <span class="markdown">{nodes_view(nodes)}</span> }.into_any()
}

fn nodes_view(nodes: Vec<Node>) -> AnyView {
    nodes.into_iter().map(node_view).collect_view().into_any()
}

fn node_view(node: Node) -> AnyView {
    match node {
        Node::Words(phrase) => view! { <Words phrase /> }.into_any(),
        Node::Code(code) => view! { <span class="code">{code}</span> }.into_any(),
        Node::Listing(text) => view! { <Listing label="Code" text /> }.into_any(),
        Node::Break => view! { <br /> }.into_any(),
        Node::Element(element, nodes) => element_view(element, nodes_view(nodes)),
    }
}

fn element_view(element: Element, inner: AnyView) -> AnyView {
    match element {
        Element::Paragraph => view! { <p>{inner}</p> }.into_any(),
        Element::Heading => view! { <p class="strong">{inner}</p> }.into_any(),
        Element::Quote => view! { <blockquote>{inner}</blockquote> }.into_any(),
        Element::Bullets => view! { <ul>{inner}</ul> }.into_any(),
        Element::Numbers(first) => view! { <ol start=first.to_string()>{inner}</ol> }.into_any(),
        Element::Item => view! { <li>{inner}</li> }.into_any(),
        Element::Emphasis => view! { <em>{inner}</em> }.into_any(),
        Element::Strong => view! { <b>{inner}</b> }.into_any(),
        Element::Link(address) => {
            let target = (!address.starts_with('#')).then_some("_blank");
            view! { <a href=address target=target rel="noopener noreferrer">{inner}</a> }.into_any()
        }
    }
}
