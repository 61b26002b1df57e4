//! Tables of numbers in text, as programs and spreadsheets save them: which rows and columns are data.

use ndrange_experiment::{Parameter, ReadChoice};

use super::array::Array;
use super::cells::{Cell, is_number, numbers_in, why_unreadable};
use super::errors::FileError;
use super::remarks::Remark;
use super::rows::{Row, Rows, SEPARATORS, is_spreadsheet_error, split_rows};

/// The headings that pandas and the page give to a column that numbers the rows.
const INDEX_HEADINGS: [&str; 3] = ["", "index", "unnamed: 0"];

/// A column with the parameter's name is taken by itself. Otherwise all columns are taken, row by row.
pub fn read_table(
    text: &str,
    parameter: &Parameter,
    choices: &[ReadChoice],
    remarks: &mut Vec<Remark>,
) -> Result<Array, FileError> {
    if text.contains('\0') {
        return Err(FileError::UnknownFormat);
    }
    let rows = split_rows(text)?;
    let separator = rows.separator;
    let table = Table::new(&rows, choices)?;
    let wants_integers = parameter.image.is_none() && !parameter.shown_as().is_float();
    table.check_rows()?;
    remarks.extend(table.check_counting_row()?);
    table.check_comma(wants_integers)?;
    remarks.extend(table.check_empty_rows(&rows.empty)?);

    let mut columns = table.data_columns();
    if let Some(column) = table.column_named(&parameter.name) {
        if columns.len() > 1 {
            remarks.push(Remark::OneColumn(table.headings[column].into()));
        }
        columns = vec![column];
    } else if let Some(heading) = table.heading_of_empty_column() {
        remarks.push(Remark::ColumnLeftOut(heading.into()));
    }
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
    Ok(Array { scalar, shape, white: None, bytes: scalar.bytes_of(&bits) })
}

struct Table<'a> {
    separator: char,
    choices: &'a [ReadChoice],
    /// The last row above the data. Any before it are titles.
    heading_row: Option<&'a Row>,
    /// The cells of that row, or else the names in a comment above the data. It is empty if there are neither.
    headings: Vec<&'a str>,
    /// It has at least one row.
    body: &'a [Row],
}

impl<'a> Table<'a> {
    fn new(rows: &'a Rows, choices: &'a [ReadChoice]) -> Result<Self, FileError> {
        let Rows { filled, comments, separator, .. } = rows;
        let first_numbers = filled.iter().position(|row| !is_heading(row, *separator)).ok_or(FileError::NoNumbers)?;
        let start = first_numbers + usize::from(choices.contains(&ReadChoice::FirstRowIsHeadings));
        let first = filled.get(start).ok_or(FileError::NoNumbers)?;
        let heading_row = filled[..start].last();
        let headings = match heading_row {
            Some(row) => row.cells.iter().collect(),
            None => headings_in_comment(comments, first).unwrap_or_default(),
        };
        Ok(Self { separator: *separator, choices, heading_row, headings, body: &filled[start..] })
    }

    fn width(&self) -> usize {
        self.body[0].cells.len()
    }

    // Each check refuses a table that could be misread, since a wrong guess would go unnoticed.

    fn check_rows(&self) -> Result<(), FileError> {
        let width = self.width();
        if let Some(row) = self.heading_row
            && width == 1
            && !self.choices.contains(&ReadChoice::FirstRowIsHeadings)
        {
            let text = self.headings.join(" ");
            if may_be_value(&text) {
                return Err(FileError::HeadingOrValue { line: row.line, text });
            }
        }
        if let Some(Row { line, cells }) = self.body.iter().find(|row| row.cells.len() != width) {
            let first_line = self.body[0].line;
            return Err(FileError::UnevenRows { line: *line, width: cells.len(), first_line, first_width: width });
        }
        if let Some(row) = self.body.iter().find(|row| row.cells.iter().any(names_a_total)) {
            return Err(FileError::Total { line: row.line });
        }
        Ok(())
    }

    /// pandas heads columns that have no names with 0, 1, 2 and so on.
    fn check_counting_row(&self) -> Result<Option<Remark>, FileError> {
        let [first, rest @ ..] = self.body else { return Ok(None) };
        let is_settled = !self.headings.is_empty() || self.choices.contains(&ReadChoice::FirstRowIsData);
        if is_settled || rest.is_empty() || !counts_up(&Vec::from_iter(&first.cells)) {
            return Ok(None);
        }
        let has_fraction = |row: &&Row| row.cells.iter().any(|cell| cell.contains('.'));
        let rows_with_fractions = rest.iter().filter(has_fraction).count();
        let counts_on = rest[0].cells[0].parse() == Ok(self.width());
        let is_likely_data = if rows_with_fractions == 0 {
            // Spaces are NumPy's separator, and not that of pandas.
            counts_on || (self.separator == ' ' && self.width() > 1)
        } else {
            // In a column of floats, pandas gives whole numbers a point too.
            self.width() == 1 && rest.iter().any(|row| row.cells[0].parse::<i64>().is_ok())
        };
        if is_likely_data {
            Ok(Some(Remark::CountingRowIsData(first.line)))
        } else {
            Err(FileError::HeadingsOrData { line: first.line })
        }
    }

    fn check_comma(&self, wants_integers: bool) -> Result<(), FileError> {
        let is_settled = self.headings.len() > 1 || self.choices.contains(&ReadChoice::TwoColumns);
        let may_be_one_column = !is_settled && self.separator == ',' && self.width() == 2 && self.body.len() > 1;
        if may_be_one_column && self.body.iter().all(|row| may_be_one_number(row, wants_integers)) {
            let Row { line, cells } = &self.body[0];
            return Err(FileError::OneNumberOrTwo { line: *line, text: format!("{},{}", &cells[0], &cells[1]) });
        }
        Ok(())
    }

    /// A row with no number may be missing values. Spreadsheets also leave such rows above and below their data.
    fn check_empty_rows(&self, empty_rows: &[Row]) -> Result<Option<Remark>, FileError> {
        if self.choices.contains(&ReadChoice::SkipEmptyRows) {
            return Ok(None);
        }
        let lines_of_data = self.body[0].line..self.body[self.body.len() - 1].line;
        let heading_line = self.heading_row.map_or(0, |row| row.line);
        let mut left_out = None;
        for &Row { line, .. } in empty_rows.iter().filter(|row| row.line > heading_line) {
            if self.width() == 1 || lines_of_data.contains(&line) {
                return Err(FileError::EmptyRow { line });
            }
            left_out.get_or_insert(line);
        }
        // In a single column, a spreadsheet writes an empty cell as a blank line.
        if self.width() == 1
            && let Some(pair) = self.body.windows(2).find(|pair| pair[1].line > pair[0].line + 1)
        {
            left_out = Some(pair[0].line + 1);
        }
        Ok(left_out.map(Remark::LineLeftOut))
    }

    /// One for each column. A row with fewer cells than the data has is a title, and gives none.
    fn column_headings(&self) -> &[&str] {
        self.headings.get(..self.width()).unwrap_or_default()
    }

    fn column_named(&self, name: &str) -> Option<usize> {
        if self.choices.contains(&ReadChoice::AllColumns) {
            return None;
        }
        self.column_headings().iter().position(|heading| heading.eq_ignore_ascii_case(name))
    }

    /// All but the empty ones, and one that numbers the rows.
    fn data_columns(&self) -> Vec<usize> {
        let is_named_index =
            matches!(self.column_headings(), [first, _, ..] if INDEX_HEADINGS.contains(&&*first.to_lowercase()));
        // A comment may be prose that only happens to start with such a word.
        let first_column = Vec::from_iter(self.body.iter().map(|row| &row.cells[0]));
        let has_index = is_named_index && (self.heading_row.is_some() || counts_up(&first_column));
        (usize::from(has_index)..self.width()).filter(|&column| !self.is_empty(column)).collect()
    }

    fn heading_of_empty_column(&self) -> Option<&str> {
        let mut headings = self.column_headings().iter().enumerate();
        headings.find(|(column, heading)| !heading.is_empty() && self.is_empty(*column)).map(|(_, heading)| *heading)
    }

    fn is_empty(&self, column: usize) -> bool {
        self.body.iter().all(|row| row.cells[column].is_empty())
    }
}

/// NumPy writes its headings as a comment above the data, with whatever separator it was given for them.
fn headings_in_comment<'a>(comments: &'a [Row], first: &Row) -> Option<Vec<&'a str>> {
    let comment = comments.iter().find(|comment| comment.line + 1 == first.line)?;
    let mut names = Vec::new();
    for cell in &comment.cells {
        names.extend(cell.split(SEPARATORS).map(|name| name.trim_matches(['#', ' '])));
    }
    names.retain(|name| !name.is_empty());
    if let [words] = names[..] {
        names = words.split_whitespace().collect();
    }
    (names.len() == first.cells.len()).then_some(names)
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
