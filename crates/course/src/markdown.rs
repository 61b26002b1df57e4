//! The Markdown of a course's texts, as a tree that can hold nothing but text and a few kinds of element.

use ndrange_figures::explain::Phrase;
use ndrange_text::unindented;
use pulldown_cmark::{Event, OffsetIter, Parser, Tag, TextMergeWithOffset};

/// What lies deeper stays plain, so that no text can exhaust the stack.
const MAX_DEPTH: usize = 8;

type Events<'a> = TextMergeWithOffset<'a, OffsetIter<'a>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Words(Phrase),
    Code(String),
    Listing(String),
    Break,
    Element(Element, Vec<Node>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    Paragraph,
    Heading,
    Quote,
    Bullets,
    /// With its first number.
    Numbers(u64),
    Item,
    Emphasis,
    Strong,
    Link(String),
}

fn words(text: &str) -> Node {
    Node::Words(Phrase::new(text.replace('\n', " ")))
}

pub fn read_markdown(text: &str) -> Vec<Node> {
    let text = unindented(text);
    let mut events = TextMergeWithOffset::new(Parser::new(&text).into_offset_iter());
    children(&mut events, &text, 0)
}

/// Reads up to the end of the element that it is in.
fn children(events: &mut Events, text: &str, depth: usize) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut sentence = String::new();
    while let Some((event, range)) = events.next() {
        let before = &text[..range.start];
        let written = &text[range];
        // Markup such as `«group:a group»` may run over the end of a line, so words are gathered first.
        let node = match event {
            Event::End(_) => break,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                sentence += &text;
                continue;
            }
            Event::SoftBreak => {
                sentence.push(' ');
                continue;
            }
            Event::Code(code) => Node::Code(code.to_string()),
            Event::Start(Tag::CodeBlock(_)) => Node::Listing(skip_element(events)),
            Event::Start(Tag::HtmlBlock) => Node::Element(Element::Paragraph, vec![words(&skip_element(events))]),
            Event::Start(tag) => match element(tag, before, written) {
                Some(element) if depth < MAX_DEPTH => Node::Element(element, children(events, text, depth + 1)),
                _ => {
                    skip_element(events);
                    sentence += written;
                    continue;
                }
            },
            _ => Node::Break,
        };
        end_sentence(&mut sentence, &mut nodes);
        nodes.push(node);
    }
    end_sentence(&mut sentence, &mut nodes);
    nodes
}

/// Moves the words that have been gathered, if there are any, into a node.
fn end_sentence(sentence: &mut String, nodes: &mut Vec<Node>) {
    if !sentence.is_empty() {
        nodes.push(words(sentence));
        sentence.clear();
    }
}

/// Reads past the end of the element that has just started, and gives the text within it.
fn skip_element(events: &mut Events) -> String {
    let mut depth = 1;
    let mut inner_text = String::new();
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 1 => break,
            Event::End(_) => depth -= 1,
            Event::Text(text) | Event::Html(text) => inner_text += &text,
            _ => {}
        }
    }
    inner_text
}

/// `written` is the element's own text, and `before` is all that comes before it.
/// `None` for what stays as it was written. That holds for a picture, which would be a request to another site.
fn element(tag: Tag, before: &str, written: &str) -> Option<Element> {
    // In a text on kernels, `i*n + j*m` is arithmetic and `__global__` is a keyword.
    let is_code =
        before.ends_with(|last: char| last.is_alphanumeric() || ")]".contains(last)) || written.starts_with("__");
    let is_safe =
        |address: &str| ["https://", "http://", "mailto:", "#"].iter().any(|start| address.starts_with(start));
    match tag {
        Tag::Paragraph => Some(Element::Paragraph),
        Tag::Heading { .. } => Some(Element::Heading),
        Tag::BlockQuote(_) => Some(Element::Quote),
        Tag::List(first) => Some(first.map_or(Element::Bullets, Element::Numbers)),
        Tag::Item => Some(Element::Item),
        Tag::Emphasis if !is_code => Some(Element::Emphasis),
        Tag::Strong if !is_code => Some(Element::Strong),
        Tag::Link { dest_url, .. } if is_safe(&dest_url) => Some(Element::Link(dest_url.to_string())),
        _ => None,
    }
}
