//! The built-in functions that only compute: their signatures, and their value in one lane.
//!
//! # Adding a built-in function
//!
//! 1. Add a row to `BUILTINS` below, with its name, its number of arguments and its formula. That is all that OpenCL C
//!    needs: the row gives the call its type checks, constant folding, and its value in the simulator.
//! 2. If CUDA has it too, add its name to `CUDA_MATHS`, after the table. Every row can be called from OpenCL C, so a
//!    function that only CUDA has goes into `prelude/cuda_macros.h` or `prelude/cuda_library.h` instead.
//! 3. To run it on the GPU, add it to `same_in_wgsl` or to the integer functions in `wgsl/builtins.rs`, or write it as
//!    `fn cl_<name>` in `wgsl/maths.wgsl`. For doubles, write `double_<name>` in `wgsl/legalise/`. Until then, a kernel
//!    that calls it runs in the simulator, and the page says why.
//! 4. Give it a line of help in `content/builtins.txt`, if students are likely to type it.
//! 5. Call it from a kernel in `tests/data/kernels.txt`. `cargo test --test native kernels` then compares the simulator
//!    with PoCL and with a GPU. CUDA's functions go into `cuda-kernels.txt`, whose results `scripts/record-cuda-kernels`
//!    takes from a real card.
//!
//! A result has the type of the arguments, unless `typed_call` in `lowering/formulas.rs` says otherwise.
//!
//! A function that is more than a formula is lowered by hand. `builtin_call` in `lowering/builtin_calls.rs` lists the
//! families of those in OpenCL C, such as atomics and images, and `lowering/cuda/library.rs` has CUDA's. One that can
//! be written in CUDA itself goes into `prelude/cuda_library.h`.

use std::cmp::Ordering;
use std::f64::consts::PI;

use Formula::{Bits, Geometric, OnFloats, OnIntegers, Predicate};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::arithmetic::{from_real, from_result, real, saturated, whole, wrapped};
use crate::types::Scalar;

/// How a function computes its value from its arguments, which the table calls `x[0]`, `x[1]` and `x[2]`.
#[derive(Clone, Copy)]
pub enum Formula {
    /// On floats, lane by lane.
    OnFloats(fn(&[f64]) -> f64),
    /// On floats, lane by lane, giving 0 or 1.
    Predicate(fn(&[f64]) -> bool),
    /// On integers, lane by lane. The result wraps.
    OnIntegers(fn(Scalar, &[i128]) -> i128),
    /// On floats: the result's lane, and all lanes of the first argument and of the second.
    Geometric(fn(usize, &[f64], &[f64]) -> f64),
    /// On the bits of any type, lane by lane.
    Bits(fn(Scalar, &[u64]) -> u64),
}

pub struct Builtin {
    pub name: &'static str,
    pub arity: usize,
    pub formula: Formula,
}

impl Builtin {
    /// Of two with one name, the one for floats or for integers.
    pub fn named(name: &str, for_floats: bool) -> Option<&'static Self> {
        let mut overloads = BUILTINS.iter().filter(|builtin| builtin.name == name);
        let matching = overloads.clone().find(|builtin| builtin.takes_floats() == for_floats);
        matching.or_else(|| overloads.next())
    }

    fn takes_floats(&self) -> bool {
        !matches!(self.formula, OnIntegers(_))
    }

    /// `inputs` has one value for each argument; for a geometric function, every lane of each.
    pub fn evaluate(&self, scalar: Scalar, lane: usize, inputs: &[u64]) -> u64 {
        let input = |index: usize| inputs.get(index).copied().unwrap_or(0);
        let reals = || -> [f64; 3] { std::array::from_fn(|index| real(scalar, input(index))) };
        match self.formula {
            // A float's product is exact in a double, but the sum would be rounded twice.
            OnFloats(_) if scalar == Scalar::Float && self.name == "fma" => {
                let [a, b, c] = reals().map(|value| value as f32);
                libm::fmaf(a, b, c).to_bits().into()
            }
            // These two only set a sign, even a NaN's.
            OnFloats(formula) if matches!(self.name, "fabs" | "copysign") => from_real(scalar, formula(&reals())),
            OnFloats(formula) => from_result(scalar, formula(&reals())),
            Predicate(formula) => formula(&reals()).into(),
            OnIntegers(formula) => {
                wrapped(scalar, formula(scalar, &[0, 1, 2].map(|index| whole(scalar, input(index)))) as u64)
            }
            Geometric(formula) => {
                // These take at most two vectors of four lanes.
                let lanes: [f64; 8] = std::array::from_fn(|index| real(scalar, input(index)));
                let (first, second) = lanes[..inputs.len()].split_at(inputs.len() / self.arity);
                from_real(scalar, formula(lane, first, second))
            }
            Bits(formula) => wrapped(scalar, formula(scalar, inputs)),
        }
    }
}

/// A built-in travels as its name, and whether it is the one for floats.
impl Serialize for Builtin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.name, self.takes_floats()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static Builtin {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (name, for_floats) = <(String, bool)>::deserialize(from)?;
        let outside_the_table = [&PICK, &GROUP_VALUE].into_iter().find(|builtin| builtin.name == name);
        outside_the_table
            .or(Builtin::named(&name, for_floats))
            .ok_or_else(|| serde::de::Error::custom("no such built-in"))
    }
}

fn width(scalar: Scalar) -> u32 {
    8 * scalar.size()
}

fn unsigned(scalar: Scalar, value: i128) -> u128 {
    value as u128 & ((1 << width(scalar)) - 1)
}

fn high_product(scalar: Scalar, x: &[i128]) -> i128 {
    x[0].wrapping_mul(x[1]) >> width(scalar)
}

// The simulator calls these five by their names, for many lanes at once.

#[inline(always)]
pub fn fabs(x: &[f64]) -> f64 {
    x[0].abs()
}

#[inline(always)]
pub fn fma(x: &[f64]) -> f64 {
    libm::fma(x[0], x[1], x[2])
}

#[inline(always)]
pub fn mad(x: &[f64]) -> f64 {
    x[0] * x[1] + x[2]
}

#[inline(always)]
pub fn sqrt(x: &[f64]) -> f64 {
    x[0].sqrt()
}

#[inline(always)]
pub fn rsqrt(x: &[f64]) -> f64 {
    1.0 / x[0].sqrt()
}

/// It passes over a NaN. Of two zeros, the negative one counts as the less, as on a card.
fn lesser(a: f64, b: f64) -> f64 {
    if a.is_nan() || b < a || (b == a && b.is_sign_negative()) { b } else { a }
}

fn greater(a: f64, b: f64) -> f64 {
    -lesser(-a, -b)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn next_after(scalar: Scalar, x: &[u64]) -> u64 {
    let from = real(scalar, x[0]);
    let to = real(scalar, x[1]);
    let next = match scalar {
        Scalar::Float => libm::nextafterf(from as f32, to as f32).into(),
        _ => libm::nextafter(from, to),
    };
    from_real(scalar, next)
}

fn max_magnitude(x: &[f64]) -> f64 {
    match x[0].abs().partial_cmp(&x[1].abs()) {
        Some(Ordering::Greater) => x[0],
        Some(Ordering::Less) => x[1],
        _ => x[0].max(x[1]),
    }
}

fn min_magnitude(x: &[f64]) -> f64 {
    match x[0].abs().partial_cmp(&x[1].abs()) {
        Some(Ordering::Less) => x[0],
        Some(Ordering::Greater) => x[1],
        _ => x[0].min(x[1]),
    }
}

/// The exponent of a number, as `logb` gives it.
fn exponent(x: &[f64]) -> f64 {
    if x[0].is_normal() { libm::ilogb(x[0]).into() } else { libm::log2(x[0].abs()).floor() }
}

/// libm's can be off by two units in the last place, and CUDA's by only one. Here the rounded part is small.
fn tanh(x: f64) -> f64 {
    if x.abs() >= 1.0 {
        return (1.0 - 2.0 / (libm::exp(2.0 * x.abs()) + 1.0)).copysign(x);
    }
    // Lambert's continued fraction, without its first term.
    let rest = (1..12).rfold(0.0, |rest, term| x * x / (f64::from(2 * term + 1) + rest));
    (x - x * rest / (1.0 + rest)).copysign(x)
}

fn nth_root(x: &[f64]) -> f64 {
    let power = 1.0 / x[1];
    // Only an odd root of a negative number is real.
    if x[1] % 2.0 == 0.0 { libm::pow(x[0], power) } else { libm::pow(x[0].abs(), power).copysign(x[0]) }
}

fn cross(lane: usize, a: &[f64], b: &[f64]) -> f64 {
    if lane == 3 {
        return 0.0;
    }
    let next = (lane + 1) % 3;
    let last = (lane + 2) % 3;
    a[next] * b[last] - a[last] * b[next]
}

macro_rules! table {
    ($($name:literal $arity:literal $formula:expr;)*) => {
        &[$(Builtin { name: $name, arity: $arity, formula: $formula }),*]
    };
}

/// The second argument where the third is not 0, and otherwise the first.
pub static PICK: Builtin = Builtin { name: "select", arity: 3, formula: Bits(|_, x| x[usize::from(x[2] != 0)]) };

/// Its argument, which a whole group is known to share. WGSL lets a barrier depend only on such values.
pub static GROUP_VALUE: Builtin = Builtin { name: "group value", arity: 1, formula: Bits(|_, x| x[0]) };

/// Each row is a name, a number of arguments and a formula. A name may have one row for floats and one for integers.
///
/// A name with a space in it is a part of another function, and cannot be called.
static BUILTINS: &[Builtin] = table! {
    // Maths.
    "acos" 1 OnFloats(|x| libm::acos(x[0]));
    "acosh" 1 OnFloats(|x| libm::acosh(x[0]));
    "acospi" 1 OnFloats(|x| libm::acos(x[0]) / PI);
    "asin" 1 OnFloats(|x| libm::asin(x[0]));
    "asinh" 1 OnFloats(|x| libm::asinh(x[0]));
    "asinpi" 1 OnFloats(|x| libm::asin(x[0]) / PI);
    "atan" 1 OnFloats(|x| libm::atan(x[0]));
    "atan2" 2 OnFloats(|x| libm::atan2(x[0], x[1]));
    "atanh" 1 OnFloats(|x| libm::atanh(x[0]));
    "atanpi" 1 OnFloats(|x| libm::atan(x[0]) / PI);
    "atan2pi" 2 OnFloats(|x| libm::atan2(x[0], x[1]) / PI);
    "cbrt" 1 OnFloats(|x| libm::cbrt(x[0]));
    "ceil" 1 OnFloats(|x| x[0].ceil());
    "copysign" 2 OnFloats(|x| x[0].copysign(x[1]));
    "cos" 1 OnFloats(|x| libm::cos(x[0]));
    "cosh" 1 OnFloats(|x| libm::cosh(x[0]));
    "cospi" 1 OnFloats(|x| if x[0].abs() % 1.0 == 0.5 { 0.0 } else { libm::cos(x[0] % 2.0 * PI) });
    "erf" 1 OnFloats(|x| libm::erf(x[0]));
    "erfc" 1 OnFloats(|x| libm::erfc(x[0]));
    "exp" 1 OnFloats(|x| libm::exp(x[0]));
    "exp2" 1 OnFloats(|x| libm::exp2(x[0]));
    "exp10" 1 OnFloats(|x| libm::pow(10.0, x[0]));
    "expm1" 1 OnFloats(|x| libm::expm1(x[0]));
    "fabs" 1 OnFloats(fabs);
    "fdim" 2 OnFloats(|x| libm::fdim(x[0], x[1]));
    "floor" 1 OnFloats(|x| x[0].floor());
    "fma" 3 OnFloats(fma);
    "fmax" 2 OnFloats(|x| greater(x[0], x[1]));
    "fmin" 2 OnFloats(|x| lesser(x[0], x[1]));
    "fmod" 2 OnFloats(|x| x[0] % x[1]);
    "hypot" 2 OnFloats(|x| libm::hypot(x[0], x[1]));
    "ilogb" 1 OnFloats(|x| if x[0].is_nan() { f64::INFINITY } else { exponent(x) });
    "ldexp" 2 OnFloats(|x| libm::ldexp(x[0], x[1] as i32));
    "lgamma" 1 OnFloats(|x| libm::lgamma(x[0]));
    "log" 1 OnFloats(|x| libm::log(x[0]));
    "log2" 1 OnFloats(|x| libm::log2(x[0]));
    "log10" 1 OnFloats(|x| libm::log10(x[0]));
    "log1p" 1 OnFloats(|x| libm::log1p(x[0]));
    "logb" 1 OnFloats(exponent);
    "mad" 3 OnFloats(mad);
    "maxmag" 2 OnFloats(max_magnitude);
    "minmag" 2 OnFloats(min_magnitude);
    "nan" 1 OnFloats(|_| f64::NAN);
    "nextafter" 2 Bits(next_after);
    "pow" 2 OnFloats(|x| libm::pow(x[0], x[1]));
    "pown" 2 OnFloats(|x| libm::pow(x[0], x[1]));
    "powr" 2 OnFloats(|x| if x[0] < 0.0 { f64::NAN } else { libm::pow(x[0], x[1]) });
    "remainder" 2 OnFloats(|x| libm::remainder(x[0], x[1]));
    "rint" 1 OnFloats(|x| x[0].round_ties_even());
    "rootn" 2 OnFloats(nth_root);
    "round" 1 OnFloats(|x| x[0].round());
    "rsqrt" 1 OnFloats(rsqrt);
    "sin" 1 OnFloats(|x| libm::sin(x[0]));
    "sinh" 1 OnFloats(|x| libm::sinh(x[0]));
    "sinpi" 1 OnFloats(|x| if x[0] % 1.0 == 0.0 { 0.0 } else { libm::sin(x[0] % 2.0 * PI) });
    "sqrt" 1 OnFloats(sqrt);
    "tan" 1 OnFloats(|x| libm::tan(x[0]));
    "tanh" 1 OnFloats(|x| tanh(x[0]));
    "tanpi" 1 OnFloats(|x| libm::tan(x[0] % 1.0 * PI));
    "tgamma" 1 OnFloats(|x| libm::tgamma(x[0]));
    "trunc" 1 OnFloats(|x| x[0].trunc());
    "fast divide" 2 OnFloats(|x| x[0] / x[1]);
    "fast recip" 1 OnFloats(|x| 1.0 / x[0]);
    "fract value" 1 Bits(|scalar, x| {
        let value = real(scalar, x[0]);
        let below_one = real(scalar, from_real(scalar, 1.0) - 1);
        from_real(scalar, if value.is_infinite() { 0.0 } else { (value - value.floor()).clamp(0.0, below_one) })
    });
    "modf value" 1 OnFloats(|x| libm::modf(x[0]).0);
    "frexp value" 1 OnFloats(|x| libm::frexp(x[0]).0);
    "frexp exponent" 1 OnFloats(|x| libm::frexp(x[0]).1.into());
    "lgamma sign" 1 OnFloats(|x| libm::lgamma_r(x[0]).1.into());
    "remquo quotient" 2 OnFloats(|x| (libm::remquo(x[0], x[1]).1 % 128).into());

    // What the specification calls the common functions.
    "clamp" 3 OnFloats(|x| lesser(greater(x[0], x[1]), x[2]));
    "degrees" 1 OnFloats(|x| x[0].to_degrees());
    "max" 2 OnFloats(|x| greater(x[0], x[1]));
    "min" 2 OnFloats(|x| lesser(x[0], x[1]));
    "mix" 3 OnFloats(|x| x[0] + (x[1] - x[0]) * x[2]);
    "radians" 1 OnFloats(|x| x[0].to_radians());
    "sign" 1 OnFloats(|x| if x[0].is_nan() { 0.0 } else if x[0] == 0.0 { x[0] } else { x[0].signum() });
    "smoothstep" 3 OnFloats(|x| {
        let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    });
    "step" 2 OnFloats(|x| if x[1] < x[0] { 0.0 } else { 1.0 });

    // Geometry.
    "cross" 2 Geometric(cross);
    "distance" 2 Geometric(|_, a, b| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt());
    "dot" 2 Geometric(|_, a, b| dot(a, b));
    "length" 1 Geometric(|_, a, _| dot(a, a).sqrt());
    "normalize" 1 Geometric(|lane, a, _| if dot(a, a) == 0.0 { a[lane] } else { a[lane] / dot(a, a).sqrt() });

    // Integers.
    "abs" 1 OnIntegers(|_, x| x[0].abs());
    "abs_diff" 2 OnIntegers(|_, x| (x[0] - x[1]).abs());
    "add_sat" 2 OnIntegers(|scalar, x| saturated(scalar, x[0] + x[1]));
    "clamp" 3 OnIntegers(|_, x| x[0].max(x[1]).min(x[2]));
    "clz" 1 OnIntegers(|scalar, x| (unsigned(scalar, x[0]).leading_zeros() + width(scalar) - 128).into());
    "ctz" 1 OnIntegers(|scalar, x| x[0].trailing_zeros().min(width(scalar)).into());
    "hadd" 2 OnIntegers(|_, x| (x[0] + x[1]) >> 1);
    "mad24" 3 OnIntegers(|_, x| x[0].wrapping_mul(x[1]).wrapping_add(x[2]));
    "mad_hi" 3 OnIntegers(|scalar, x| high_product(scalar, x) + x[2]);
    "mad_sat" 3 OnIntegers(|scalar, x| saturated(scalar, x[0].saturating_mul(x[1]).saturating_add(x[2])));
    "max" 2 OnIntegers(|_, x| x[0].max(x[1]));
    "min" 2 OnIntegers(|_, x| x[0].min(x[1]));
    "mul24" 2 OnIntegers(|_, x| x[0].wrapping_mul(x[1]));
    "mul_hi" 2 OnIntegers(high_product);
    "popcount" 1 OnIntegers(|scalar, x| unsigned(scalar, x[0]).count_ones().into());
    "rhadd" 2 OnIntegers(|_, x| (x[0] + x[1] + 1) >> 1);
    "rotate" 2 OnIntegers(|scalar, x| {
        let shifted = unsigned(scalar, x[0]) << (x[1] as u32 % width(scalar));
        (shifted | shifted >> width(scalar)) as i128
    });
    "sub_sat" 2 OnIntegers(|scalar, x| saturated(scalar, x[0] - x[1]));

    // Comparisons and tests.
    "isequal" 2 Predicate(|x| x[0] == x[1]);
    "isnotequal" 2 Predicate(|x| x[0] != x[1]);
    "isgreater" 2 Predicate(|x| x[0] > x[1]);
    "isgreaterequal" 2 Predicate(|x| x[0] >= x[1]);
    "isless" 2 Predicate(|x| x[0] < x[1]);
    "islessequal" 2 Predicate(|x| x[0] <= x[1]);
    "islessgreater" 2 Predicate(|x| x[0].partial_cmp(&x[1]).is_some_and(|order| order.is_ne()));
    "isfinite" 1 Predicate(|x| x[0].is_finite());
    "isinf" 1 Predicate(|x| x[0].is_infinite());
    "isnan" 1 Predicate(|x| x[0].is_nan());
    "isnormal" 1 Predicate(|x| x[0].is_normal());
    "isnormal float" 1 Predicate(|x| (x[0] as f32).is_normal());
    "isordered" 2 Predicate(|x| !x[0].is_nan() && !x[1].is_nan());
    "isunordered" 2 Predicate(|x| x[0].is_nan() || x[1].is_nan());
    "signbit" 1 Predicate(|x| x[0].is_sign_negative());
    "bitselect" 3 Bits(|_, x| x[0] & !x[2] | x[1] & x[2]);
};

/// The maths functions that CUDA has under OpenCL's names. With an `f` after it, each takes floats.
pub(crate) const CUDA_MATHS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc \
    exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log2 log10 log1p logb \
    modf nextafter pow remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc isfinite isinf isnan signbit";
