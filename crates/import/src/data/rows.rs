//! Splits the text of a table into rows and cells, whatever separates them.

use ndrange_experiment::MAX_DATA_ELEMENTS;

use super::errors::FileError;

/// In the order in which they are looked for. A table with none of them is separated by spaces.
pub const SEPARATORS: [char; 4] = ['\t', ';', '|', ','];
/// A table may hold headings and other columns beside the numbers that are taken.
const MAX_CELLS: u64 = 2 * MAX_DATA_ELEMENTS;
const BYTE_ORDER_MARK: char = '\u{feff}';
const DOS_END_OF_FILE: char = '\u{1a}';

pub struct Row {
    /// Counted from 1.
    pub line: usize,
    pub cells: csv::StringRecord,
}

pub struct Rows {
    /// Those that are neither empty nor comments.
    pub filled: Vec<Row>,
    /// Those that are written out, as `,,` or `""`, but have nothing in any cell. A blank line is no row.
    pub empty: Vec<Row>,
    pub comments: Vec<Row>,
    pub separator: char,
}

/// A spreadsheet's errors, such as `#N/A` and `#DIV/0!`, start as a comment does.
pub fn is_spreadsheet_error(cell: &str) -> bool {
    let is_shouted = cell.ends_with(['!', '?']) && !cell.contains(|next: char| next.is_lowercase() || next == ' ');
    cell.starts_with('#') && (is_shouted || ["#N/A", "#NV"].contains(&cell))
}

pub fn split_rows(text: &str) -> Result<Rows, FileError> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK).trim_end_matches(DOS_END_OF_FILE);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let declared = declared_separator(&text);
    let separator = declared.unwrap_or_else(|| guessed_separator(&text));
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes());
    let declaring_rows = usize::from(declared.is_some());
    let mut rows = Rows { filled: Vec::new(), empty: Vec::new(), comments: Vec::new(), separator };
    let mut cell_count = 0;
    for record in reader.records().skip(declaring_rows) {
        let mut cells = record.map_err(FileError::Csv)?;
        let line = cells.position().map_or(0, |start| line_of(start, &text));
        let start = cells.position().map_or(0, |start| start.byte() as usize);
        if separator == ' ' {
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        cell_count += cells.len().max(1) as u64;
        if cell_count > MAX_CELLS {
            return Err(FileError::TooLarge);
        }
        if cells.iter().all(str::is_empty) {
            let is_quoted = text.as_bytes()[start..].iter().find(|&&byte| byte != b'\n') == Some(&b'"');
            if is_quoted || cells.len() > 1 {
                rows.empty.push(Row { line, cells });
            }
        } else if cells[0].starts_with('#') && !is_spreadsheet_error(&cells[0]) {
            rows.comments.push(Row { line, cells });
        } else {
            rows.filled.push(Row { line, cells });
        }
    }
    Ok(rows)
}

/// Excel's files may start with a line such as `sep=;`.
fn declared_separator(text: &str) -> Option<char> {
    let rest = text.trim_start_matches('"').strip_prefix("sep=")?;
    rest.chars().next().filter(char::is_ascii)
}

/// It goes by the last two rows, since the first may be titles.
fn guessed_separator(text: &str) -> char {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start_matches([' ', '"']).starts_with('#');
    let last_lines: String = text.lines().rev().filter(is_content).take(2).collect();
    let outside_quotes: String = last_lines.split('"').step_by(2).collect();
    SEPARATORS.into_iter().find(|&separator| outside_quotes.contains(separator)).unwrap_or(' ')
}

/// The `csv` crate has a record start at the empty lines before it.
fn line_of(start: &csv::Position, text: &str) -> usize {
    let empty_lines = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
    start.line() as usize + empty_lines
}
