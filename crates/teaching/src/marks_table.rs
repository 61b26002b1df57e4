//! A class's marks as a table, with one row for each file.

use ndrange_course::Course;
use ndrange_export::tables::line;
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

const FILE_HEADINGS: [&str; 6] = ["file", "student", "points", "out of", "remarks", "source"];
/// Each exercise has these columns, and then those of `COUNTS`.
const MARK_HEADINGS: [&str; 4] = ["points", "result", "reason", "launches passed"];

pub fn marks_csv(course: &Course, class: &[MarkedFile]) -> String {
    let headings = headings(course);
    // Without the byte-order mark, Excel garbles names with accents.
    let mut table = String::from('\u{feff}');
    table += &line(&headings);
    for file in class {
        let mut cells = cells_of_file(file, course);
        cells.resize(headings.len(), String::new());
        table += &line(&cells);
    }
    table
}

fn headings(course: &Course) -> Vec<String> {
    let mut headings = Vec::from(FILE_HEADINGS.map(String::from));
    for exercise in course.exercises_in_order() {
        for column in MARK_HEADINGS.into_iter().chain(COUNTS.map(|(name, _)| name)) {
            headings.push(format!("{} {column}", exercise.name));
        }
    }
    headings
}

fn cells_of_file(file: &MarkedFile, course: &Course) -> Vec<String> {
    // A file that could not be marked gets no points, which is not the same as 0.
    let points = text_of(file.points());
    let remarks = joined(file.trouble.iter().cloned().chain(file.remarks()), " ");
    let mut cells =
        vec![file.file.clone(), file.student.clone(), points, course.points().to_string(), remarks, "modelled".into()];
    cells.extend(file.marks.iter().flat_map(cells_of_mark));
    cells
}

fn text_of(points: Option<f64>) -> String {
    points.map(|points| points.to_string()).unwrap_or_default()
}

fn cells_of_mark(mark: &Mark) -> Vec<String> {
    let mut cells =
        vec![text_of(mark.given_points()), mark.kind().into(), mark.reason(), mark.launches_passed().to_string()];
    for (_, counters) in COUNTS {
        cells.push(mark.counts.map(|counts| counts.sum(counters).to_string()).unwrap_or_default());
    }
    cells
}
