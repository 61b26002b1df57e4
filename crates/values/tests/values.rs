//! Buffers read as numbers: their text, their summaries and their differences.

use ndrange_values::{Number, Scalar, Summary, Values};

fn floats(numbers: &[f32], lanes: u32, stride: u32) -> Values {
    let bytes = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes())).into();
    Values { bytes, scalar: Scalar::Float, lanes, stride }
}

#[test]
fn a_float_is_written_with_the_fewest_digits_that_read_back_the_same() {
    for (number, text) in [(12_698_512.0, "12698512"), (0.1, "0.1"), (1e-7, "1e-7"), (f32::MAX, "3.4028235e38")] {
        assert_eq!(floats(&[number], 1, 1).element_text(0), text);
    }
}

#[test]
fn a_summary_leaves_out_what_is_not_finite_and_the_gap_in_a_vector_of_three() {
    let values = floats(&[1.0, f32::NAN, 2.5, 99.0, -4.0, f32::INFINITY, 0.0, 99.0], 3, 4);
    let expected =
        Summary { least: Number::Float(-4.0), most: Number::Float(2.5), sum: Number::Float(-0.5), not_finite: 2 };
    assert_eq!(values.summary(), Some(expected));
    assert_eq!(floats(&[f32::NAN], 1, 1).summary(), None);
}

#[test]
fn a_sum_of_longs_is_exact() {
    let values = Values { bytes: vec![0xff; 16].into(), scalar: Scalar::ULong, lanes: 1, stride: 1 };
    assert_eq!(values.summary().unwrap().sum.to_string(), "36893488147419103230");
}

#[test]
fn differences_are_found_in_every_chunk_of_a_large_buffer() {
    let zeros = vec![0.0; 3_000_000];
    let mut edited = vec![0.0; 3_000_000];
    edited[3] = 1.0;
    edited[2_999_999] = -0.0;
    let zeros = floats(&zeros, 2, 2);
    let edited = floats(&edited, 2, 2);
    assert_eq!(Vec::from_iter(edited.differences(&zeros)), [1, 1_499_999]);
}
