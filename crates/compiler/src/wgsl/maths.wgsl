//! OpenCL's functions where WGSL's differ or are missing. `cl_name` stands for the built-in `name` on one float.
//! A built-in that is neither here nor in wgsl/builtins.rs runs on the simulator.
//! A blank line must stand before each declaration, since that is how they are told apart.

const PI = 3.141592653589793;

// WGSL refuses infinity and NaN as constants.
fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }

fn magnitude_bits(a: f32) -> u32 { return bitcast<u32>(a) & 0x7fffffffu; }

fn cl_nan(a: f32) -> f32 { return from_bits(0x7fffffffu); }

fn cl_isnan(a: f32) -> bool { return magnitude_bits(a) > 0x7f800000u; }

fn cl_isinf(a: f32) -> bool { return magnitude_bits(a) == 0x7f800000u; }

fn cl_isfinite(a: f32) -> bool { return magnitude_bits(a) < 0x7f800000u; }

fn cl_isnormal_float(a: f32) -> bool { return cl_isfinite(a) && magnitude_bits(a) >= 0x00800000u; }

fn cl_signbit(a: f32) -> bool { return bitcast<i32>(a) < 0; }

fn cl_isunordered(a: f32, b: f32) -> bool { return cl_isnan(a) || cl_isnan(b); }

fn cl_isordered(a: f32, b: f32) -> bool { return !cl_isunordered(a, b); }

fn cl_isequal(a: f32, b: f32) -> bool { return cl_isordered(a, b) && a == b; }

fn cl_isnotequal(a: f32, b: f32) -> bool { return !cl_isequal(a, b); }

fn cl_isgreater(a: f32, b: f32) -> bool { return cl_isordered(a, b) && a > b; }

fn cl_isgreaterequal(a: f32, b: f32) -> bool { return cl_isordered(a, b) && a >= b; }

fn cl_isless(a: f32, b: f32) -> bool { return cl_isgreater(b, a); }

fn cl_islessequal(a: f32, b: f32) -> bool { return cl_isgreaterequal(b, a); }

fn cl_islessgreater(a: f32, b: f32) -> bool { return cl_isordered(a, b) && a != b; }

fn cl_copysign(a: f32, b: f32) -> f32 { return from_bits(magnitude_bits(a) | (bitcast<u32>(b) & 0x80000000u)); }

fn cl_bitselect(a: f32, b: f32, c: f32) -> f32 {
    return from_bits((bitcast<u32>(a) & ~bitcast<u32>(c)) | (bitcast<u32>(b) & bitcast<u32>(c)));
}

fn cl_fmax(a: f32, b: f32) -> f32 { return select(select(max(a, b), a, cl_isnan(b)), b, cl_isnan(a)); }

fn cl_fmin(a: f32, b: f32) -> f32 { return select(select(min(a, b), a, cl_isnan(b)), b, cl_isnan(a)); }

fn cl_maxmag(a: f32, b: f32) -> f32 { return select(select(cl_fmax(a, b), b, abs(b) > abs(a)), a, abs(a) > abs(b)); }

fn cl_minmag(a: f32, b: f32) -> f32 { return select(select(cl_fmin(a, b), b, abs(b) < abs(a)), a, abs(a) < abs(b)); }

fn cl_clamp(a: f32, b: f32, c: f32) -> f32 { return min(cl_fmax(a, b), c); }

fn cl_fdim(a: f32, b: f32) -> f32 { return select(a - b, 0.0f, a <= b); }

fn cl_mix(a: f32, b: f32, c: f32) -> f32 { return a + (b - a) * c; }

fn cl_smoothstep(a: f32, b: f32, c: f32) -> f32 {
    let t = clamp((c - a) / (b - a), 0.0f, 1.0f);
    return t * t * (3.0f - 2.0f * t);
}

fn cl_fast_divide(a: f32, b: f32) -> f32 { return a / b; }

fn cl_fast_recip(a: f32) -> f32 { return 1.0f / a; }

// OpenCL rounds halves away from zero, and WGSL to even.
fn cl_round(a: f32) -> f32 { return select(trunc(a), trunc(a) + sign(a), abs(a - trunc(a)) >= 0.5f); }

fn cl_fract_value(a: f32) -> f32 {
    return select(cl_modf_value(a), min(a - floor(a), from_bits(0x3f7fffffu)), cl_isfinite(a));
}

fn cl_modf_value(a: f32) -> f32 { return select(a - trunc(a), cl_copysign(0.0f, a), cl_isinf(a)); }

fn cl_frexp_value(a: f32) -> f32 { return select(a, frexp(a).fract, cl_isfinite(a)); }

fn cl_frexp_exponent(a: f32) -> f32 { return select(0.0f, f32(frexp(a).exp), cl_isfinite(a)); }

fn cl_logb(a: f32) -> f32 {
    if !cl_isfinite(a) { return cl_copysign(a, 1.0f); }
    return select(f32(frexp(a).exp - 1), from_bits(0xff800000u), a == 0.0f);
}

fn cl_ilogb(a: f32) -> f32 { return select(cl_logb(a), from_bits(0x7f800000u), cl_isnan(a)); }

fn cl_ldexp(a: f32, b: f32) -> f32 {
    let power = i32(clamp(b, -252.0f, 252.0f));
    return a * ldexp(1.0f, power / 2) * ldexp(1.0f, power - power / 2);
}

// Long division, which is exact where WGSL's % is not.
fn cl_fmod(a: f32, b: f32) -> f32 {
    if b == 0.0f || !cl_isfinite(a) || cl_isnan(b) { return cl_nan(a); }
    var rest = abs(a);
    if rest < abs(b) { return a; }
    for (var power = frexp(a).exp; power >= frexp(b).exp; power--) {
        let part = cl_ldexp(abs(frexp(b).fract), f32(power));
        if rest >= part { rest -= part; }
    }
    return cl_copysign(rest, a);
}

fn cl_remainder(a: f32, b: f32) -> f32 {
    if cl_isinf(b) { return cl_fmod(a, b); }
    let twice = abs(cl_fmod(a, 2.0f * b));
    let whole = select(select(0.0f, 1.0f, 2.0f * twice > abs(b)), 2.0f, twice - abs(b) >= 0.5f * abs(b));
    return (twice - whole * abs(b)) * cl_copysign(1.0f, a);
}

fn cl_hypot(a: f32, b: f32) -> f32 {
    let large = max(abs(a), abs(b));
    let ratio = min(abs(a), abs(b)) / large;
    return select(large * sqrt(1.0f + ratio * ratio), 0.0f, large == 0.0f);
}

// WGSL's pow is undefined below zero. Small whole powers are multiplied out, so that pow(3, 2) is 9.
fn cl_pow(a: f32, b: f32) -> f32 {
    if b == trunc(b) && abs(b) <= 16.0f {
        var power = 1.0f;
        var square = a;
        for (var rest = u32(abs(b)); rest > 0u; rest >>= 1u) {
            if (rest & 1u) == 1u { power *= square; }
            square *= square;
        }
        return select(power, 1.0f / power, b < 0.0f);
    }
    if a == 0.0f { return select(0.0f, from_bits(0x7f800000u), b < 0.0f); }
    if a < 0.0f && b != trunc(b) { return cl_nan(a); }
    let size = exp2(b * log2(abs(a)));
    return select(size, -size, a < 0.0f && trunc(0.5f * b) != 0.5f * b);
}

fn cl_pown(a: f32, b: f32) -> f32 { return cl_pow(a, b); }

fn cl_powr(a: f32, b: f32) -> f32 { return select(cl_pow(a, b), cl_nan(a), a < 0.0f); }

fn cl_rootn(a: f32, b: f32) -> f32 {
    if trunc(0.5f * b) == 0.5f * b { return cl_pow(a, 1.0f / b); }
    return cl_copysign(cl_pow(abs(a), 1.0f / b), a);
}

fn cl_cbrt(a: f32) -> f32 {
    let root = cl_rootn(a, 3.0f);
    return select(root + (a / (root * root) - root) / 3.0f, a, a == 0.0f || cl_isinf(a));
}

fn cl_exp10(a: f32) -> f32 { return cl_pow(10.0f, a); }

// Some adapters take the logarithm of the magnitude, which would hide a bug.
fn cl_log2(a: f32) -> f32 { return select(log2(a), cl_nan(a), a < 0.0f); }

fn cl_log(a: f32) -> f32 { return select(log(a), cl_nan(a), a < 0.0f); }

fn cl_log10(a: f32) -> f32 { return cl_log2(a) * 0.30102999566f; }

// A series near 0, and beyond it a continued fraction.
fn cl_erfc(a: f32) -> f32 {
    if abs(a) < 1.0f { return 1.0f - small_erf(a); }
    var rest = 0.0f;
    for (var term = 80; term > 0; term--) { rest = 0.5f * f32(term) / (abs(a) + rest); }
    let tail = exp(-a * a) * 0.5641895835f / (abs(a) + rest);
    return select(tail, 2.0f - tail, a < 0.0f);
}

fn small_erf(a: f32) -> f32 {
    var sum = 0.0f;
    for (var term = 10; term >= 0; term--) { sum = 1.0f / f32(2 * term + 1) - a * a * sum / f32(term + 1); }
    return 1.128379167f * a * sum;
}

fn cl_erf(a: f32) -> f32 { return select(1.0f - cl_erfc(a), small_erf(a), abs(a) < 1.0f); }

fn cl_expm1(a: f32) -> f32 {
    if abs(a) > 0.5f { return exp(a) - 1.0f; }
    var sum = 0.0f;
    for (var term = 9; term > 0; term--) { sum = (1.0f + sum) * a / f32(term); }
    return sum;
}

// a + a³s/3 + a⁵s²/5 + …: atanh for s = 1, and atan for s = −1.
fn odd_series(a: f32, s: f32) -> f32 {
    var sum = 0.0f;
    for (var term = 17; term > 0; term -= 2) { sum = 1.0f / f32(term) + s * a * a * sum; }
    return a * sum;
}

fn cl_log1p(a: f32) -> f32 { return select(2.0f * odd_series(a / (2.0f + a), 1.0f), cl_log(1.0f + a), abs(a) > 0.5f); }

fn cl_sinh(a: f32) -> f32 { return 0.5f * (cl_expm1(a) - cl_expm1(-a)); }

fn cl_cosh(a: f32) -> f32 { return 0.5f * (exp(a) + exp(-a)); }

fn cl_tanh(a: f32) -> f32 {
    let grown = cl_expm1(2.0f * clamp(a, -10.0f, 10.0f));
    return select(grown / (grown + 2.0f), a, cl_isnan(a));
}

fn cl_asinh(a: f32) -> f32 { return cl_copysign(cl_log1p(abs(a) + a * (a / (1.0f + cl_hypot(a, 1.0f)))), a); }

fn cl_acosh(a: f32) -> f32 { return cl_log1p(a - 1.0f + sqrt(a - 1.0f) * sqrt(a + 1.0f)); }

fn cl_atanh(a: f32) -> f32 { return 0.5f * (cl_log1p(a) - cl_log1p(-a)); }

// WGSL's sin and cos may be wrong in the fourth digit. This gives both, for quarter turns and a small rest.
fn turned(quarters: f32, rest: f32) -> vec2f {
    let q = rest * rest;
    let sine = rest + rest * q * (-1.0 / 6.0 + q * (1.0 / 120.0 + q * (-1.0 / 5040.0 + q * (1.0 / 362880.0))));
    let cosine = 1.0f + q * (-0.5 + q * (1.0 / 24.0 + q * (-1.0 / 720.0 + q * (1.0 / 40320.0))));
    let turn = i32(quarters - 4.0f * floor(quarters / 4.0f));
    let both = select(vec2f(sine, cosine), vec2f(cosine, -sine), (turn & 1) == 1);
    return select(both, -both, turn >= 2);
}

// π/2 is taken away in three parts, so that each product is exact.
fn sine_and_cosine(a: f32) -> vec2f {
    let quarters = round(a * (2.0 / PI));
    let rest = fma(quarters, -7.54979e-8f, fma(quarters, -4.837513e-4f, fma(quarters, -1.5703125f, a)));
    return turned(quarters, select(rest, rest - round(rest / (2.0 * PI)) * (2.0 * PI), abs(rest) > 4.0f));
}

fn half_turns(a: f32) -> vec2f { return turned(round(2.0f * a), (a - 0.5f * round(2.0f * a)) * PI); }

fn cl_sin(a: f32) -> f32 { return sine_and_cosine(a).x; }

fn cl_cos(a: f32) -> f32 { return sine_and_cosine(a).y; }

fn cl_tan(a: f32) -> f32 { return cl_sin(a) / cl_cos(a); }

fn cl_sinpi(a: f32) -> f32 { return half_turns(a).x; }

fn cl_cospi(a: f32) -> f32 { return half_turns(a).y; }

fn cl_tanpi(a: f32) -> f32 { return cl_sinpi(a) / cl_cospi(a); }

fn cl_atan2(a: f32, b: f32) -> f32 {
    if cl_isunordered(a, b) { return cl_nan(a); }
    let ratio = select(min(abs(a), abs(b)) / max(abs(a), abs(b)), 0.0f, a == 0.0f);
    let far = ratio > 0.41421356f;
    var angle = odd_series(select(ratio, (ratio - 1.0f) / (ratio + 1.0f), far), -1.0f) + select(0.0f, PI / 4.0, far);
    if abs(a) > abs(b) { angle = PI / 2.0 - angle; }
    return cl_copysign(select(angle, PI - angle, cl_signbit(b)), a);
}

fn cl_atan(a: f32) -> f32 { return cl_atan2(a, 1.0f); }

fn cl_asin(a: f32) -> f32 { return cl_atan2(a, sqrt((1.0f - a) * (1.0f + a))); }

fn cl_acos(a: f32) -> f32 { return cl_atan2(sqrt((1.0f - a) * (1.0f + a)), a); }

fn cl_atan2pi(a: f32, b: f32) -> f32 { return cl_atan2(a, b) / PI; }

fn cl_atanpi(a: f32) -> f32 { return cl_atan(a) / PI; }

fn cl_asinpi(a: f32) -> f32 { return cl_asin(a) / PI; }

fn cl_acospi(a: f32) -> f32 { return cl_acos(a) / PI; }

// The upper half of a 64-bit product, from 16-bit pieces.
fn high_product(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn signed_high_product(a: i32, b: i32) -> i32 {
    return i32(high_product(u32(a), u32(b))) - select(0, b, a < 0) - select(0, a, b < 0);
}

// Not extractBits: NVIDIA's driver takes its result for a small positive number when it divides without a sign.
fn cl_to_char(a: i32) -> i32 { return ((a & 0xff) ^ 0x80) - 0x80; }

fn cl_to_short(a: i32) -> i32 { return ((a & 0xffff) ^ 0x8000) - 0x8000; }
