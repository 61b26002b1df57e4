//! Tables of numbers in text, as programs and spreadsheets save them.

use ndrange_experiment::{MAX_DATA_ELEMENTS, Parameter, TOO_MUCH_DATA, read_numbers};
use ndrange_text::{counted, joined, quoted};
use ndrange_values::Scalar;

use super::array::Array;

struct Row {
    line: usize,
    cells: csv::StringRecord,
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
        || (cell.contains(|next: char| next.is_ascii_digit()) && read_numbers(cell, false, true).is_ok())
}

/// A spreadsheet's errors, such as `#N/A` and `#DIV/0!`, start as a comment does.
fn is_spreadsheet_error(cell: &str) -> bool {
    let is_shouted = cell.ends_with(['!', '?']) && !cell.contains(|next: char| next.is_lowercase() || next == ' ');
    cell.starts_with('#') && (is_shouted || ["#N/A", "#NV"].contains(&cell))
}

/// Whether text at the top of a column may be a spoilt or missing value, and not its heading.
fn may_be_value(text: &str) -> bool {
    let is_fraction = |word: &str| word.contains(['.', ',']) && is_number(word.trim_end_matches(['.', ',']));
    is_spreadsheet_error(text)
        || ["n/a", "na", "null", "none"].contains(&&*text.to_lowercase())
        || text.starts_with(char::is_numeric)
        || text.split(' ').any(is_fraction)
}

/// Without comments and empty rows. Also gives the separator.
fn rows(text: &str) -> Result<(Vec<Row>, char), String> {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    let hint =
        text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.chars().next()).filter(char::is_ascii);
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start_matches([' ', '"']).starts_with('#');
    let last_lines = String::from_iter(text.lines().rev().filter(is_content).take(2));
    let unquoted = String::from_iter(last_lines.split('"').step_by(2));
    let separator = hint.or(['\t', ';', '|', ','].into_iter().find(|&mark| unquoted.contains(mark))).unwrap_or(' ');
    let mut rows = Vec::new();
    let mut cell_count = 0;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(separator as u8)
        .from_reader(text.as_bytes());
    for record in reader.records().skip(hint.is_some().into()) {
        let record = record.map_err(|cause| format!("This table cannot be read: {cause}."))?;
        let skipped =
            |start: &csv::Position| text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let line = record.position().map_or(0, |start| start.line() as usize + skipped(start));
        let cells = if separator == ' ' { record.iter().filter(|cell| !cell.is_empty()).collect() } else { record };
        cell_count += cells.len() as u64;
        if cell_count > 2 * MAX_DATA_ELEMENTS {
            return Err(TOO_MUCH_DATA.into());
        }
        if cells.iter().any(|cell| !cell.is_empty()) && (!cells[0].starts_with('#') || is_spreadsheet_error(&cells[0]))
        {
            rows.push(Row { line, cells });
        }
    }
    Ok((rows, separator))
}

/// A column with the parameter's name is taken by itself. Otherwise all are, row by row, but for one that numbers the rows.
pub fn read_table(text: &str, parameter: &Parameter) -> Result<Array, String> {
    if text.contains('\0') {
        return Err("NDRange Lab cannot read this file. It takes a picture, PPM, PGM, CSV or .npy.".into());
    }
    let (rows, separator) = rows(text)?;
    let are_whole = parameter.image.is_none() && !parameter.shown_as().is_float();
    let counts_up = |cells: &[&str]| cells.iter().zip(0_u32..).all(|(cell, number)| cell.parse() == Ok(number));
    // pandas names the columns 0, 1, 2, and leaves the heading of its index empty.
    let is_heading = |row: &&Row| {
        let cells = Vec::from_iter(&row.cells);
        (cells[0].is_empty() && counts_up(&cells[1..]))
            || !is_number(cells.iter().find(|cell| !cell.is_empty()).unwrap_or(&""))
                && (separator == ' ' || !cells.iter().any(|cell| is_number(cell)))
    };
    let (above, body) = rows.split_at(rows.iter().take_while(is_heading).count());
    let first = body.first().ok_or("This file holds no numbers.")?;
    let headings = Vec::from_iter(above.last().iter().flat_map(|row| &row.cells));
    let width = first.cells.len();
    if let Some(Row { line, .. }) = above.last().filter(|_| width == 1 && may_be_value(&headings.join(" "))) {
        return Err(format!(
            "On line {line}, {} may be a heading or a value. Write a number or a plain name there.",
            quoted(&headings.join(" "))
        ));
    }
    if let Some(Row { line, cells }) = body.iter().find(|row| row.cells.len() != width) {
        return Err(format!(
            "Line {line} has {}, and line {} has {width}. Every row needs as many. If a comma is a decimal mark, save the file with semicolons.",
            counted(cells.len() as u32, "cell"),
            first.line
        ));
    }
    if let Some(row) = body.iter().find(|row| {
        row.cells.iter().any(|cell| ["total", "sum"].iter().any(|word| cell.to_lowercase().starts_with(word)))
    }) {
        return Err(format!("Line {} looks like a total, and not like data. Delete it.", row.line));
    }
    let is_digits = |cell: &str| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    let may_be_one_number = |Row { cells, .. }: &Row| {
        is_digits(cells[0].trim_start_matches('-')) && is_digits(&cells[1]) && (!are_whole || cells[1].len() == 3)
    };
    if separator == ',' && width == 2 && headings.len() < 2 && body.len() > 1 && body.iter().all(may_be_one_number) {
        return Err(format!(
            "On line {}, {},{} may be one number or two. Put a heading such as x,y above two columns, or write one column without commas.",
            first.line, &first.cells[0], &first.cells[1]
        ));
    }
    if above.is_empty()
        && width > 1
        && counts_up(&Vec::from_iter(&first.cells))
        && body.iter().any(|row| row.cells.iter().any(|cell| cell.contains('.')))
    {
        return Err(format!(
            "Line {} counts 0, 1, …, so it may be headings or data. Delete it, or put a line of names above it.",
            first.line
        ));
    }
    let headings = if headings.len() >= width { headings } else { Vec::new() };
    let is_index = |column: usize| {
        column == 0
            && width > 1
            && headings.first().is_some_and(|own| ["", "index", "unnamed: 0"].contains(&&*own.to_lowercase()))
    };
    let columns = match headings.iter().take(width).position(|heading| heading.eq_ignore_ascii_case(&parameter.name)) {
        Some(named) => vec![named],
        None => Vec::from_iter(
            (0..width).filter(|&column| !is_index(column) && body.iter().any(|row| !row.cells[column].is_empty())),
        ),
    };
    let cells =
        Vec::from_iter(body.iter().flat_map(|row| columns.iter().map(|&column| (row.line, &row.cells[column]))));
    let advice = if columns.len() > 1 {
        format!(" To take one column, give it the heading {}.", parameter.name)
    } else {
        String::new()
    };
    // Spreadsheets that save with semicolons group thousands with a point, and only a decimal comma would show it.
    let may_be_grouped = separator == ';' && !cells.iter().any(|(_, cell)| cell.contains(','));
    let (scalar, bits) = match numbers(&cells, are_whole || may_be_grouped) {
        Some(found) => found,
        None => return Err(complaint(&cells, &advice)),
    };
    let shape =
        if columns.len() == 1 { vec![body.len() as u32] } else { vec![body.len() as u32, columns.len() as u32] };
    Ok(Array { scalar, shape, is_picture: false, bytes: scalar.bytes_of(&bits) })
}

/// In the smallest type that holds them all exactly. `None` if a cell is no number, or the marks have two readings.
fn numbers(cells: &[(usize, &str)], point_may_group: bool) -> Option<(Scalar, Vec<u64>)> {
    let is_plain = |(_, cell): &(usize, &str)| cell.parse::<f64>().is_ok() && !(point_may_group && cell.contains('.'));
    let respelled: Vec<String>;
    let words = if cells.iter().all(is_plain) {
        Vec::from_iter(cells.iter().map(|cell| cell.1))
    } else {
        let values = read_numbers(&joined(cells.iter().map(|cell| cell.1), "\n"), point_may_group, true).ok()?.values?;
        respelled = values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), String::from)).collect();
        Some(Vec::from_iter(respelled.iter().map(String::as_str))).filter(|words| words.len() == cells.len())?
    };
    if let Ok(wholes) = words.iter().map(|word| word.parse::<i64>()).collect::<Result<Vec<_>, _>>() {
        let scalar = if wholes.iter().all(|&whole| i32::try_from(whole).is_ok()) { Scalar::Int } else { Scalar::Long };
        return Some((scalar, wholes.into_iter().map(|whole| whole as u64).collect()));
    }
    if let Ok(wholes) = words.iter().map(|word| word.parse()).collect() {
        return Some((Scalar::ULong, wholes));
    }
    Some((Scalar::Double, words.iter().map(|word| word.parse().map(f64::to_bits).ok()).collect::<Option<_>>()?))
}

fn complaint(cells: &[(usize, &str)], advice: &str) -> String {
    let is_one = |cell: &str| {
        read_numbers(cell, false, true).is_ok_and(|read| read.values.is_none_or(|values| values.len() == 1))
            && !cell.starts_with('(')
    };
    match cells.iter().find(|(_, cell)| cell.parse::<f64>().is_err() && !is_one(cell)) {
        Some((line, "")) => format!("Line {line} has an empty cell. Give it a number.{advice}"),
        Some((line, cell)) => format!("On line {line}, {} is not a number.{advice}", quoted(cell)),
        None => {
            let (line, cell) = cells
                .iter()
                .find(|cell| cell.1.contains(','))
                .or(cells.iter().find(|cell| cell.1.contains('.')))
                .unwrap_or(&cells[0]);
            format!(
                "On line {line}, the mark in {} may start a fraction or group thousands. Save the file with decimal points, and no marks for thousands.",
                quoted(cell)
            )
        }
    }
}
