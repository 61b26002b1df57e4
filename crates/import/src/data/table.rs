//! Tables of numbers in text, as programs and spreadsheets save them: which rows and columns are data.

use ndrange_experiment::Parameter;

use super::array::Array;
use super::cells::{Cell, is_number, numbers_in, why_unreadable};
use super::errors::FileError;
use super::rows::{Row, is_spreadsheet_error, split_rows};

/// The headings that pandas and the page give to a column that numbers the rows.
const INDEX_HEADINGS: [&str; 3] = ["", "index", "unnamed: 0"];

/// A column with the parameter's name is taken by itself. Otherwise all columns are taken, row by row.
pub fn read_table(text: &str, parameter: &Parameter) -> Result<Array, FileError> {
    if text.contains('\0') {
        return Err(FileError::UnknownFormat);
    }
    let (rows, separator) = split_rows(text)?;
    let table = Table::new(&rows, separator)?;
    let wants_integers = parameter.image.is_none() && !parameter.shown_as().is_float();
    table.check(wants_integers)?;

    let columns = table.columns_for(&parameter.name);
    let mut cells = Vec::new();
    for row in table.body {
        cells.extend(columns.iter().map(|&column| Cell { line: row.line, text: &row.cells[column] }));
    }
    // Spreadsheets that save with semicolons group thousands with a point, and only a decimal comma would show it.
    let may_be_grouped = separator == ';' && !cells.iter().any(|cell| cell.text.contains(','));
    let Some((scalar, bits)) = numbers_in(&cells, wants_integers || may_be_grouped) else {
        let heading = (columns.len() > 1).then(|| parameter.name.clone());
        return Err(why_unreadable(&cells, heading));
    };
    let mut shape = vec![table.body.len() as u32];
    if columns.len() != 1 {
        shape.push(columns.len() as u32);
    }
    Ok(Array { scalar, shape, is_picture: false, bytes: scalar.bytes_of(&bits) })
}

struct Table<'a> {
    separator: char,
    /// The last row above the data. Any before it are titles.
    heading_row: Option<&'a Row>,
    /// It has at least one row.
    body: &'a [Row],
}

impl<'a> Table<'a> {
    fn new(rows: &'a [Row], separator: char) -> Result<Self, FileError> {
        let start = rows.iter().position(|row| !is_heading(row, separator)).ok_or(FileError::NoNumbers)?;
        Ok(Self { separator, heading_row: rows[..start].last(), body: &rows[start..] })
    }

    fn width(&self) -> usize {
        self.body[0].cells.len()
    }

    fn headings(&self) -> Vec<&'a str> {
        match self.heading_row {
            Some(row) => row.cells.iter().collect(),
            None => Vec::new(),
        }
    }

    /// Refuses a table that could be misread, since a wrong guess would go unnoticed.
    fn check(&self, wants_integers: bool) -> Result<(), FileError> {
        let first = &self.body[0];
        let width = self.width();
        let headings = self.headings();
        if let Some(row) = self.heading_row
            && width == 1
        {
            let text = headings.join(" ");
            if may_be_value(&text) {
                return Err(FileError::HeadingOrValue { line: row.line, text });
            }
        }
        if let Some(Row { line, cells }) = self.body.iter().find(|row| row.cells.len() != width) {
            let first_line = first.line;
            return Err(FileError::UnevenRows { line: *line, width: cells.len(), first_line, first_width: width });
        }
        if let Some(row) = self.body.iter().find(|row| row.cells.iter().any(names_a_total)) {
            return Err(FileError::Total { line: row.line });
        }
        let may_be_one_column = self.separator == ',' && width == 2 && headings.len() < 2 && self.body.len() > 1;
        if may_be_one_column && self.body.iter().all(|row| may_be_one_number(row, wants_integers)) {
            let text = format!("{},{}", &first.cells[0], &first.cells[1]);
            return Err(FileError::OneNumberOrTwo { line: first.line, text });
        }
        let may_be_headings = self.heading_row.is_none() && width > 1 && counts_up(&Vec::from_iter(&first.cells));
        if may_be_headings && self.body.iter().any(|row| row.cells.iter().any(|cell| cell.contains('.'))) {
            return Err(FileError::HeadingsOrData { line: first.line });
        }
        Ok(())
    }

    /// The column with this heading, or else all but the empty ones and one that numbers the rows.
    fn columns_for(&self, name: &str) -> Vec<usize> {
        let width = self.width();
        let mut first_column = 0;
        // A row with fewer cells than the data has is a title.
        if let Some(headings) = self.headings().get(..width) {
            if let Some(column) = headings.iter().position(|heading| heading.eq_ignore_ascii_case(name)) {
                return vec![column];
            }
            if width > 1 && INDEX_HEADINGS.contains(&&*headings[0].to_lowercase()) {
                first_column = 1;
            }
        }
        (first_column..width).filter(|&column| self.body.iter().any(|row| !row.cells[column].is_empty())).collect()
    }
}

fn is_heading(row: &Row, separator: char) -> bool {
    let cells = Vec::from_iter(&row.cells);
    // pandas names the columns 0, 1, 2, and leaves the heading of its index empty.
    if cells[0].is_empty() && counts_up(&cells[1..]) {
        return true;
    }
    // Spaces also part the words of a title, and any word but its first may be a number.
    if separator == ' ' { !is_number(cells[0]) } else { !cells.into_iter().any(is_number) }
}

/// Whether the cells are 0, 1, 2 and so on.
fn counts_up(cells: &[&str]) -> bool {
    cells.iter().zip(0_u32..).all(|(cell, number)| cell.parse() == Ok(number))
}

/// Whether text at the top of a column may be a spoilt or missing value, and not its heading.
fn may_be_value(text: &str) -> bool {
    let is_fraction = |word: &str| word.contains(['.', ',']) && is_number(word.trim_end_matches(['.', ',']));
    is_spreadsheet_error(text)
        || ["n/a", "na", "null", "none"].contains(&&*text.to_lowercase())
        || text.starts_with(char::is_numeric)
        || text.split(' ').any(is_fraction)
}

fn names_a_total(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    cell.starts_with("total") || cell.starts_with("sum")
}

/// Whether the comma between a row's two cells may start a fraction, as in `1,5`, or group thousands, as in `1,234`.
fn may_be_one_number(row: &Row, wants_integers: bool) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let before = row.cells[0].trim_start_matches('-');
    let after = &row.cells[1];
    is_digits(before) && is_digits(after) && (!wants_integers || after.len() == 3)
}
