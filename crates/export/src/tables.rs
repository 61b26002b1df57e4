//! The tables that the page exports, as CSV.
//!
//! They are written by hand, since even `csv-core` would add a kilobyte to the first download.

use ndrange_measure::Measurement;
use ndrange_protocol::Buffer;
use ndrange_text::{joined, printable};
use ndrange_trace::Trace;

/// The most rows that a table is exported with, which is about what a spreadsheet holds.
pub const MAX_ROWS: u32 = 1 << 20;

/// One line of cells that may hold any text.
pub fn line(cells: &[String]) -> String {
    joined(cells.iter().map(|text| cell(text)), ",") + "\r\n"
}

/// Text that starts like a formula gets an apostrophe, or a spreadsheet would run it.
fn cell(text: &str) -> String {
    let text = printable(text);
    let starts_like_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t');
    let text = if starts_like_formula { format!("'{text}") } else { text };
    if text.contains(['"', ',', ';', '\t', '\n']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// So many rows from `start`, with the headings above the first.
pub fn records(trace: &Trace, start: u32, count: u32) -> String {
    let mut text = String::new();
    if start == 0 {
        let ids = joined(["global", "local", "group", "local_size"].map(|id| format!("{id}_x,{id}_y,{id}_z")), ",");
        text = format!("enqueue,{ids},padding,{}source\r\n", if trace.has_arrival() { "arrival," } else { "" });
    }
    let source = if trace.recording.is_some() { "recorded" } else { "computed" };
    for item in trace.items(start, count) {
        let ids = joined([item.global_id, item.record.ids.local, item.record.ids.group, item.local_size].concat(), ",");
        let arrival = item.record.arrival.map(|arrival| format!("{arrival},")).unwrap_or_default();
        text += &format!("{},{ids},{},{arrival}{source}\r\n", item.enqueue, item.padding);
    }
    text
}

/// So many rows from `start`, with the headings above the first.
pub fn buffers(buffers: &[Buffer], source: &str, start: u32, count: u32) -> String {
    let mut text = String::new();
    if start == 0 {
        text = format!("index,{},source\r\n", joined(buffers.iter().map(|buffer| cell(&buffer.name)), ","));
    }
    let columns = Vec::from_iter(buffers.iter().map(|buffer| buffer.after.scalars(start..start + count)));
    for row in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
        let cells = columns.iter().map(|column| column.get(row).map(ToString::to_string).unwrap_or_default());
        text += &format!("{},{},{source}\r\n", start as usize + row, joined(cells, ","));
    }
    text
}

pub fn measurements(measurements: &[Measurement]) -> String {
    let mut text = String::from("experiment,adapter,source,varied,value,nanoseconds\r\n");
    for row in measurements.iter().flat_map(Measurement::samples) {
        text += &line(&row);
    }
    text
}
