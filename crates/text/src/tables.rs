//! Tells a table of numbers from other text, without reading it.

/// So many lines at the end decide, since the first may be titles and headings.
const LINES_TO_LOOK_AT: usize = 20;

/// Whether it is rows of numbers, as `np.savetxt` or a program's `printf` writes them, with perhaps a heading above.
pub fn looks_like_table(text: &str) -> bool {
    let mut rows = 0;
    let mut other_lines = 0;
    let lines = text.trim_start_matches('\u{feff}').rsplit(['\n', '\r']).map(str::trim);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')).take(LINES_TO_LOOK_AT) {
        if line.split([' ', '\t', ',', ';', '|', '"']).all(|cell| cell.is_empty() || is_number(cell)) {
            rows += 1;
        } else if rows == 0 {
            return false;
        } else {
            other_lines += 1;
        }
    }
    rows > 0 && other_lines <= 1
}

/// Whether it can be read is left to the reader of tables.
fn is_number(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['-', '+']);
    let is_numeral = unsigned.starts_with(|next: char| next.is_ascii_digit() || next == '.')
        && unsigned.chars().all(|next| next.is_ascii_digit() || ".eE+-".contains(next));
    is_numeral || ["nan", "inf"].iter().any(|name| unsigned.eq_ignore_ascii_case(name))
}
