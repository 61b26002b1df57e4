//! 64-bit integers that fit into an i32, as `wide.rs` describes. Each function gives the run up if its result does not.

// The line is marked, so that it is not taken for that of an endless loop.
fn long_needed(line: u32) { give_up(line | 0x80000000u); }

fn long_positive(a: i32, line: u32) -> i32 {
    if a < 0 { long_needed(line); }
    return a;
}

fn long_from_float(a: f32, line: u32) -> i32 {
    if !(abs(a) < 2147483648.0f) { long_needed(line); }
    return i32(a);
}

fn long_add(a: i32, b: i32, line: u32) -> i32 {
    let sum = a + b;
    if ((a ^ sum) & (b ^ sum)) < 0 { long_needed(line); }
    return sum;
}

fn long_subtract(a: i32, b: i32, line: u32) -> i32 {
    let difference = a - b;
    if ((a ^ b) & (a ^ difference)) < 0 { long_needed(line); }
    return difference;
}

// The bound is a little short of the largest i32, by more than a float's rounding.
fn long_multiply(a: i32, b: i32, line: u32) -> i32 {
    if abs(f32(a) * f32(b)) > 2147000000.0f { long_needed(line); }
    return a * b;
}

// A division by zero is left for the simulator to report.
fn long_divide(a: i32, b: i32, line: u32) -> i32 {
    if b == 0 || (b == -1 && a < -2147483647) { long_needed(line); }
    return a / b;
}

fn long_modulo(a: i32, b: i32, line: u32) -> i32 {
    if b == 0 { long_needed(line); }
    return a % b;
}

fn long_shift_left(a: i32, b: i32, line: u32) -> i32 {
    let shifted = a << (u32(b) & 31u);
    if u32(b) > 31u || shifted >> (u32(b) & 31u) != a { long_needed(line); }
    return shifted;
}

fn long_shift_right(a: i32, b: i32, line: u32) -> i32 { return a >> min(u32(b) & 63u, 31u); }
