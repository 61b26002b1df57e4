//! After one mistake, the compiler reads on and reports the next.

use ndrange_compiler::{Dialect, compile_as};
use ndrange_source::{File, Headers, Line};

#[test]
fn a_semicolon_missing_at_the_end_of_a_header_hides_no_error_after_it() {
    let headers = Headers([("first.h".into(), "constant int first = 1".into())].into());
    let source = "#include \"first.h\"\nconstant int second = missing;";
    let errors = compile_as(Dialect::OpenCl, source, &headers, "", "").err().unwrap();
    let lines: Vec<Line> = errors.iter().map(|error| error.span.line).collect();
    assert_eq!(lines, [Line { file: File::Header(0), number: 1 }, Line::in_main(2)]);
}
