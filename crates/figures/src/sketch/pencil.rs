//! Puts cells, lines and labels on a panel.

use std::fmt::Write;

use ndrange_protocol::{Label, Panel, Path, Tone};

/// Around a cell, so that it does not touch its neighbours.
const CELL_MARGIN: f64 = 0.14;

/// The left, the top, the width and the height.
pub(super) type Area = [f64; 4];

pub(super) struct Pencil(pub Panel);

impl Pencil {
    pub fn new(caption: impl Into<String>, width: f64, height: f64) -> Self {
        let caption = caption.into();
        Self(Panel { caption, width, height, zoom: 1.0, stretches: false, paths: Vec::new(), labels: Vec::new() })
    }

    /// For rows of cells, which need not be square.
    pub fn for_rows(caption: impl Into<String>, columns: usize, height: f64) -> Self {
        Self(Panel { stretches: true, ..Self::new(caption, columns as f64, height).0 })
    }

    /// Lines lie on top of what is filled, and a stronger tone on top of a weaker one.
    fn path(&mut self, is_line: bool, tone: Tone) -> &mut String {
        let paths = &mut self.0.paths;
        let index = paths.partition_point(|path| (path.is_line, path.tone) < (is_line, tone));
        if paths.get(index).is_none_or(|path| (path.is_line, path.tone) != (is_line, tone)) {
            paths.insert(index, Path { is_line, tone, data: String::new() });
        }
        &mut paths[index].data
    }

    fn rectangle(&mut self, is_line: bool, tone: Tone, [x, y, width, height]: Area, margin: f64) {
        let [left, top] = [x, y].map(|start| start + margin);
        let [right, bottom] = [x + width, y + height].map(|end| end - margin);
        let _ = write!(self.path(is_line, tone), "M{left:.2} {top:.2}H{right:.2}V{bottom:.2}H{left:.2}z");
    }

    /// One shape, however many cells it covers. What is unknown is only outlined.
    pub fn fill(&mut self, tone: Tone, area: Area) {
        self.rectangle(tone == Tone::Unknown, tone, area, CELL_MARGIN);
    }

    pub fn cell(&mut self, tone: Tone, x: f64, y: f64) {
        self.fill(tone, [x, y, 1.0, 1.0]);
    }

    pub fn frame(&mut self, tone: Tone, area: Area) {
        self.rectangle(true, tone, area, 0.0);
    }

    /// From the foot of one row to the head of a lower one. Each end is a middle along x, and its row's top.
    pub fn curve(&mut self, tone: Tone, [from_x, from_row]: [f64; 2], [to_x, bottom]: [f64; 2]) {
        let top = from_row + 1.0;
        let middle = (top + bottom) / 2.0;
        let _ = write!(
            self.path(true, tone),
            "M{from_x:.2} {top:.2}C{from_x:.2} {middle:.2} {to_x:.2} {middle:.2} {to_x:.2} {bottom:.2}"
        );
    }

    /// Sized so that `letters` of them would fit the area. The page leaves out what would be too small to read.
    pub fn text(&mut self, tone: Tone, [x, y, width, height]: Area, text: String, letters: usize) {
        let letter_width = width / letters.max(1) as f64;
        self.0.labels.push(Label { text, x: x + width / 2.0, y: y + height / 2.0, letter_width, tone });
    }

    pub fn fill_with_text(&mut self, tone: Tone, area: Area, text: String) {
        let letters = text.chars().count();
        self.fill(tone, area);
        self.text(tone, area, text, letters);
    }

    /// Cells side by side from the left edge, with their texts in one size.
    pub fn row(&mut self, y: f64, cells: Vec<(Tone, String)>) {
        let letters = cells.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0);
        for (x, (tone, text)) in cells.into_iter().enumerate() {
            self.cell(tone, x as f64, y);
            if !text.is_empty() {
                self.text(tone, [x as f64, y, 1.0, 1.0], text, letters);
            }
        }
    }

    pub fn name_row(&mut self, y: f64, name: String) {
        self.0.labels.push(Label { text: name, x: 0.0, y: y + 0.5, letter_width: 0.0, tone: Tone::Blank });
    }
}
