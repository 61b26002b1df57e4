//! Lists of numbers, as people and spreadsheets write them.

use ndrange_experiment::{read_numbers, write_numbers};

/// The numbers, or a question mark, and then each other meaning. A refusal gives its message.
fn read(text: &str, are_whole: bool, is_single: bool) -> String {
    let numbers = match read_numbers(text, are_whole, is_single) {
        Ok(numbers) => numbers,
        Err(message) => return message,
    };
    let mut meanings = vec![numbers.values.map_or("?".into(), |values| write_numbers(&values))];
    meanings.extend(numbers.others.iter().map(|other| write_numbers(other)));
    meanings.join(" or ")
}

#[test]
fn floats_are_read_as_they_are_written() {
    for (text, expected) in [
        ("1,5;2,25;3,75", "1.5, 2.25, 3.75 or 1, 5, 2, 25, 3, 75"),
        ("\u{feff}1,5\r\n2,25\r\n3,75\r\n", "1.5, 2.25, 3.75 or 1, 5, 2, 25, 3, 75"),
        ("1,000\n2,500", "? or 1, 2.5 or 1000, 2500"),
        ("1.234,5\t2", "1234.5, 2 or 1.234, 5, 2"),
        ("1.000 2.500", "1, 2.5"),
        ("1,2,3", "1, 2, 3"),
        ("1\u{a0}234\n2\u{202f}500\n7\u{a0}8", "1234, 2500, 7, 8"),
        ("{1.0f, 2.0f,\n\n3e-1}", "1, 2, 0.3"),
        ("array([1., 2.], dtype=float32)", "1, 2"),
        ("[[1,2],[3,4]]", "1, 2, 3, 4"),
        ("−1.5 NaN -inf", "-1.5, nan, -inf"),
        ("1\n\n3", "Cell 2 is empty. Give it a number, or take it out."),
        ("\n3\n4", "Cell 1 is empty. Give it a number, or take it out."),
        ("1.5\n(3)", "In accounts, “(3)” is negative. Write a minus sign, or leave the brackets out."),
        ("1,,3", "A number is missing between two commas."),
        ("height\n1", "“height” is not a number."),
    ] {
        assert_eq!(read(text, false, false), expected, "{text}");
    }
    assert_eq!(read("0,5", false, true), "0.5");
}

#[test]
fn whole_numbers_are_read_as_they_are_written() {
    for (text, expected) in [
        ("1,000\n2,500", "1000, 2500 or 1, 0, 2, 500"),
        ("1.000 2.000", "? or 1000, 2000 or 1, 2"),
        ("0x10, 1u, 7UL", "16, 1, 7"),
        ("1,2\n3,4", "1, 2, 3, 4"),
        ("100,200,300", "100, 200, 300 or 100200300"),
        ("18446744073709551615", "18446744073709551615"),
    ] {
        assert_eq!(read(text, true, false), expected, "{text}");
    }
}
