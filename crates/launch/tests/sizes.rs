//! Sizes as people type them.

#[path = "../../../tests/common/seeded.rs"]
mod seeded;

use std::cell::Cell;

use ndrange_launch::{SizeError, axis_at, read_sizes, write_sizes};
use proptest::collection::vec;
use proptest::prop_assert_eq;
use proptest::sample::select;

/// Each text is also tried with spaces, a semicolon and typographic spaces added.
#[track_caller]
fn check(texts: &[&str], dim: Option<u64>, axes: &[u64]) {
    for text in texts {
        for dressed in [text.to_string(), format!("  {text} ;"), format!("\u{a0}{}\t", text.replace(' ', "\u{a0}"))] {
            assert_eq!(read_sizes(&dressed, dim).map(|reading| reading.axes), Ok(axes.into()), "{dressed:?}");
        }
    }
}

#[test]
fn axes_with_any_separator() {
    check(&["640x480", "640 X 480", "640×480", "640, 480", "640 480", "640,480"], None, &[640, 480]);
    check(&["1,920 × 1,080", "1,920x1,080", "1,920, 1,080", "1920,1080", "1 920 x 1 080"], None, &[1920, 1080]);
    check(&["32 * 32 2 * 4", "1k x 8", "1kx8", "1<<10, 2^3", "0x400 x 0x8"], None, &[1024, 8]);
}

#[test]
fn axes_inside_brackets() {
    check(&["(8192,)", "((8192))"], None, &[8192]);
    check(&["[64, 1, 1]"], None, &[64, 1, 1]);
    check(&["{512,128}"], None, &[512, 128]);
    check(&["< 288 x 112 >"], None, &[288, 112]);
    check(&["cl::NDRange(16,16)", "{ 1<<4, (8+8) }"], None, &[16, 16]);
    check(&["dim3(32, 8)"], None, &[32, 8]);
    check(&["{4096,0,0}"], Some(1), &[4096, 0, 0]);
}

#[test]
fn arithmetic_and_literals() {
    check(&["1<<20", "2^20", "2**20", "1M", "1 << 10 + 10", "1,048,576"], None, &[1 << 20]);
    check(&["32 * 32", "(1000+255)/256*256", "(4+4)*(64+64)", "1,048,576/1024", "2^2^3*4"], None, &[1024]);
    check(&["1e6", "1_000_000", "1,000,000", "1 000 000", "1.000.000", "1'000'000", "1e+6"], None, &[1_000_000]);
    check(&["0x100", "256.0", "0.25k"], None, &[256]);
    check(&["20000L", "20000UL"], None, &[20_000]);
    check(&["12u", "25/2"], None, &[12]);
    check(&["64k", "64K", "64 Ki"], None, &[65_536]);
    check(&["1.5k", "1.500k"], None, &[1536]);
    check(&["4,194,240"], None, &[4_194_240]);
    check(&["1,761,303,164"], Some(3), &[1_761_303_164]);
}

#[test]
fn null_in_any_language() {
    check(&["NULL", "null", "None", "nullptr", "cl::NullRange", "", "{}"], None, &[]);
}

#[test]
fn commas_that_could_be_thousands() {
    check(&["128,128"], None, &[128, 128]);
    check(&["64,512"], None, &[64, 512]);
    check(&["100,100"], None, &[100, 100]);
    check(&["100,100"], Some(1), &[100, 100]);
    check(&["(1,256)", "1, 256"], None, &[1, 256]);
    check(&["65,536"], Some(1), &[65_536]);
    check(&["65,536"], None, &[65, 536]);
    check(&["65,536"], Some(3), &[65, 536]);
    check(&["8,128"], Some(2), &[8, 128]);
    check(&["8,128"], None, &[8128]);
    check(&["1,024"], Some(2), &[1024]);
    check(&["4,194,240"], Some(3), &[4, 194, 240]);
    check(&["0,128"], None, &[0, 128]);
}

#[test]
fn hexadecimal_only_at_the_start_and_no_octal() {
    check(&["0x16"], None, &[22]);
    check(&["4x0x4"], None, &[4, 0, 4]);
    check(&["010"], None, &[10]);
}

#[test]
fn the_other_reading_is_offered() {
    let other = |text| read_sizes(text, None).unwrap().other;
    assert_eq!(other("65,536"), Some(vec![65_536]));
    assert_eq!(other("8,128"), Some(vec![8, 128]));
    assert_eq!(other("0x16"), Some(vec![0, 16]));
    for plain in ["640x480", "1024", "1,761,303,164", "1.000.000", "640, 480", "10,000"] {
        assert_eq!(other(plain), None, "{plain}");
    }
}

#[test]
fn the_caret_finds_its_axis() {
    // The bar marks the caret.
    for (text, axis) in [
        ("|64x9", 0),
        ("1,024| x 768", 0),
        ("1,0|24 x 768", 0),
        ("32 * 3|2 x 8", 0),
        ("0x10|, 8", 0),
        ("dim3(3|2, 8)", 0),
        ("64x|9", 1),
        ("1,024 x 7|68", 1),
        ("{4, 8|}", 1),
    ] {
        assert_eq!(axis_at(&text.replace('|', ""), text.find('|').unwrap(), 2), axis, "{text}");
    }
}

#[test]
fn refusals_name_the_cause() {
    let cases = [
        ("-4", SizeError::Negative(-4)),
        ("8x−4", SizeError::Negative(-4)),
        ("3.5", SizeError::Fraction("“3.5”".into())),
        ("1e-3", SizeError::Fraction("“1e-3”".into())),
        ("N/2", SizeError::Name("“N”".into())),
        ("1x2x3x4", SizeError::TooManyAxes(4)),
        ("1<<70", SizeError::TooLarge),
        ("9^9^9", SizeError::TooLarge),
        ("4/0", SizeError::DivisionByZero),
        ("2^-1", SizeError::NegativeCount),
        ("640x", SizeError::Unfinished),
        ("(3", SizeError::Unfinished),
        ("4$", SizeError::Character('$')),
        (&"(".repeat(5000), SizeError::TooLong),
    ];
    for (text, cause) in cases {
        assert_eq!(read_sizes(text, None), Err(cause), "{text}");
    }
}

#[test]
fn any_text_is_read_or_refused_and_written_sizes_have_one_reading() {
    let pieces: Vec<_> =
        "0|1|8|016|128|999|4294967296|x|×|,|, | |.|(|)|{|}|<|>|<<|^|*|/|%|-|+|e|k|u|0x|_|é|;".split('|').collect();
    let texts_read = Cell::new(0);
    let outcome =
        seeded::runner(200_000).run(&(vec(select(pieces), 1..8), 0..4u64, 0..4u64), |(text, dim, later_dim)| {
            if let Ok(reading) = read_sizes(&text.concat(), Some(dim)) {
                let again = read_sizes(&write_sizes(&reading.axes), Some(later_dim)).unwrap();
                prop_assert_eq!((again.axes, again.other), (reading.axes, None));
                texts_read.update(|count| count + 1);
            }
            Ok(())
        });
    outcome.unwrap();
    assert!(texts_read.get() > 5000);
}

#[test]
fn a_number_with_one_space_too_few_is_still_one_number() {
    assert_eq!(read_sizes("1000 000", None).unwrap().axes, [1_000_000]);
}

#[test]
fn an_argument_takes_the_arithmetic_of_a_size_with_reals_as_in_c() {
    use ndrange_launch::Amount::{Real, Whole};
    use ndrange_launch::evaluate;
    for (text, amount) in [
        ("0.5 * 3 % 2", Real(1.5)),
        ("1e-3 * 2", Real(0.002)),
        ("2 / 1e3", Real(0.002)),
        ("(1 << 3) * 0.25f - 7 / 2", Real(-1.0)),
        ("-.5 ** 2 + 2.^-1", Real(0.25)),
        ("1.5k / 7", Whole(219)),
        ("1e3 >> 1", Whole(500)),
        ("0x1e - 3", Whole(27)),
        ("2^63 + 1", Whole((1 << 63) + 1)),
    ] {
        assert_eq!(evaluate(text), Ok(amount), "{text}");
    }
    for (text, words) in
        [("1 << 0.5", "0.5 is not a whole"), ("1.5 % 0", "zero"), ("1.2.3", "whole"), (".", "expected")]
    {
        assert!(evaluate(text).unwrap_err().to_string().contains(words), "{text}");
    }
}
