//! A class's marks as a table, with one row for each file.

use ndrange_course::Course;
use ndrange_export::tables::cell;
use ndrange_findings::Counter;
use ndrange_findings::Counter::*;
use ndrange_text::joined;

use crate::marks::{Mark, MarkedFile};

/// The counts that stand beside a mark, each a sum of counters.
pub const COUNTS: [(&str, &[Counter]); 3] = [
    ("global accesses", &[GlobalLoads, GlobalStores, GlobalAtomics]),
    ("sectors", &[GlobalLoadSectors, GlobalStoreSectors]),
    ("bank conflicts", &[LocalLoadConflicts, LocalStoreConflicts]),
];

fn cells_of(mark: &Mark) -> Vec<String> {
    let counts =
        COUNTS.map(|(_, counters)| mark.counts.map(|counts| counts.sum(counters).to_string()).unwrap_or_default());
    [
        [mark.points.to_string(), mark.kind().into(), mark.reason(), mark.launches_passed().to_string()].as_slice(),
        &counts,
    ]
    .concat()
}

pub fn marks_csv(course: &Course, class: &[MarkedFile]) -> String {
    let mut headings = Vec::from(["file", "student", "points", "out of", "remarks", "source"].map(String::from));
    for exercise in course.exercises_in_order() {
        let columns = ["points", "result", "reason", "launches passed"].into_iter().chain(COUNTS.map(|(name, _)| name));
        headings.extend(columns.map(|column| format!("{} {column}", exercise.name)));
    }
    let row = |own: &MarkedFile| {
        // A file that could not be marked gets no points, which is not the same as 0.
        let points = if own.trouble.is_some() { String::new() } else { own.points().to_string() };
        let remarks = joined(own.trouble.iter().cloned().chain(own.remarks()), " ");
        let mut cells = vec![
            own.file.clone(),
            own.student.clone(),
            points,
            course.points().to_string(),
            remarks,
            "modelled".into(),
        ];
        cells.extend(own.marks.iter().flat_map(cells_of));
        cells.resize(headings.len(), String::new());
        cells
    };
    let lines = [headings.clone()]
        .into_iter()
        .chain(class.iter().map(row))
        .map(|cells| joined(cells.iter().map(|text| cell(text)), ","));
    // Without the byte-order mark, Excel garbles names with accents.
    format!("\u{feff}{}\r\n", joined(lines, "\r\n"))
}
