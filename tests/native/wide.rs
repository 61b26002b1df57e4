//! 64-bit numbers on the GPU, which has them only in software, against the simulator, which has the processor's.
//!
//! `NUMBERS=1000000 cargo test --test native wide` tries a million for each operation.

use fastrand::Rng;
use ndrange_engine::Budgets;
use ndrange_experiment::Spec;
use ndrange_gpu_work::AdapterLimits;
use ndrange_protocol::Given;

use crate::common::{engine, refusal, request};
use crate::kernels::OnGpu;
use crate::support::gpu;

const FRACTION: u64 = (1 << 52) - 1;
const SIGN: u64 = 1 << 63;

fn count() -> usize {
    std::env::var("NUMBERS").map_or(8192, |count| count.parse::<usize>().unwrap().next_multiple_of(64))
}

/// It favours the edges of the format: zeros, tiny and huge values, infinities, NaNs, and runs of equal bits.
fn any_double(random: &mut Rng) -> u64 {
    let shift = random.u32(..53);
    let fraction = match random.u32(..8) {
        0 => 0,
        1 => random.u64(..=FRACTION) >> shift,
        2 => random.u64(..=FRACTION) >> shift << shift,
        3 => (FRACTION >> shift << random.u32(..53)) & FRACTION,
        _ => random.u64(..=FRACTION),
    };
    let field = match random.u32(..8) {
        0 => random.u64(..3),
        1 => random.u64(2045..2048),
        2..5 => random.u64(1000..1090),
        5 => random.u64(860..1170),
        _ => random.u64(..2048),
    };
    (u64::from(random.bool()) << 63) | (field << 52) | fraction
}

/// Often `b` is close to `a`, and `c` to minus their product, so that sums cancel.
fn any_doubles(random: &mut Rng) -> [u64; 3] {
    let a = any_double(random);
    let mut near = |bits: u64| match random.u32(..4) {
        0 => bits.wrapping_add(random.u64(..) >> random.u32(8..64) >> 1) ^ (u64::from(random.bool()) << 63),
        _ => any_double(random),
    };
    let b = near(a);
    [a, b, near((f64::from_bits(a) * f64::from_bits(b)).to_bits() ^ SIGN)]
}

fn any_integers(random: &mut Rng) -> [u64; 3] {
    [(); 3].map(|()| {
        let bits = (random.u64(..) >> random.u32(..64)) << (random.u32(..64) * u32::from(random.bool()));
        [bits, bits.wrapping_neg(), !bits, random.u64(..70)][random.usize(..4)]
    })
}

/// The bits of each formula for each three inputs, on the simulator and on the GPU. The inputs are `a`, `b` and `c`.
fn on_both(ty: &str, formulas: &[&str], inputs: &[[u64; 3]]) -> [Vec<u64>; 2] {
    let mut source = format!(
        "kernel void k(global {ty} *in, global ulong *out) {{ int i = get_global_id(0); {ty} a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];\n"
    );
    for (index, formula) in formulas.iter().enumerate() {
        source += &format!("out[{} * i + {index}] = {formula};\n", formulas.len());
    }
    source += "}";
    let gpu = gpu();
    ["simulator", "gpu"].map(|choice| {
        let link = format!("global={}&local=64&check=never&engine={choice}", inputs.len());
        let mut request = request(&link, &source, Some(AdapterLimits::webgpu_default()));
        let specs =
            [Spec::Bytes(bytemuck::cast_slice(inputs).into()), Spec::zeros((inputs.len() * formulas.len()) as u64)];
        request.launch.arguments = Ok(Some(specs.map(Given::Spec).into()));
        let report = pollster::block_on(engine(Budgets::default()).run(&request, &OnGpu(&gpu)));
        assert_eq!(refusal(&report), None, "{formulas:?}");
        report.run.buffers[1].as_ref().unwrap().chunks(8).map(bytemuck::pod_read_unaligned).collect()
    })
}

fn assert_alike(ty: &str, make: fn(&mut Rng) -> [u64; 3], formulas: &[&str]) {
    let mut random = Rng::with_seed(1);
    let inputs = Vec::from_iter((0..count()).map(|_| make(&mut random)));
    let mut differences = Vec::new();
    for formulas in formulas.chunks(8) {
        let [simulated, on_gpu] = on_both(ty, formulas, &inputs);
        for (column, formula) in formulas.iter().enumerate() {
            let mut indices = (column..simulated.len()).step_by(formulas.len());
            if let Some(index) = indices.find(|&index| simulated[index] != on_gpu[index]) {
                let input = inputs[index / formulas.len()];
                differences
                    .push(format!("{formula} of {input:x?}: {:x}, and not {:x}", on_gpu[index], simulated[index]));
            }
        }
    }
    assert_eq!(differences, [""; 0]);
}

#[test]
fn exact_operations_on_doubles_give_the_same_bits() {
    let doubles = "a + b; a - b; a * b; a / b; -a; sqrt(a); fma(a, b, c); fabs(a); copysign(a, b); floor(a); ceil(a); \
        trunc(a); round(a); rint(a); fmin(a, b); fmax(a, b); fmod(a, b); mix(a, b, c); step(a, b); ldexp(a, (int)as_long(b) % 2200); \
        (double)as_long(a); (double)as_ulong(a); (double)(int)as_long(a); (double)as_float((uint)(as_ulong(a) >> 32))";
    let integers = "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b) + 32 * (a >= b) + 64 * !a; \
        isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * signbit(a) + 16 * isnormal(a); as_uint((float)a); (long)a; \
        (ulong)a; (int)a; (uint)a; (uchar)a; convert_long_sat_rte(a); convert_int_sat_rtp(a); convert_char_sat_rtn(a)";
    let mut formulas = Vec::from_iter(doubles.split("; ").map(|formula| format!("as_ulong({formula})")));
    formulas.extend(integers.split("; ").map(String::from));
    assert_alike("double", any_doubles, &Vec::from_iter(formulas.iter().map(String::as_str)));
}

#[test]
fn operations_on_64_bit_integers_give_the_same_bits() {
    let formulas = "a + b; a - b; a * b; a / (b | !b); a % (b | !b); a << b; a >> b; a << 7; a >> 7; a << 32; a >> 32; a >> 45; \
        (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a > b) + 16 * (a && c); a & b | ~c; a ? b : c; min(a, b); max(a, b); \
        clamp(a, min(b, c), max(b, c)); abs(a); mul_hi(a, b); clz(a) + 99 * ctz(b); popcount(a); rotate(a, b); as_uint((float)a); \
        (short)a; convert_int_sat(a); convert_uchar_sat(a); convert_ulong_sat(a) - convert_long_sat(b); (long)(int)a * (int)b; \
        (ulong)(uint)a * (uint)b; (int)a < (ulong)(int)b; (long)(short)a / ((short)b | 1); abs_diff(a, b); add_sat(a, b); \
        sub_sat(a, b); hadd(a, b); rhadd(a, b); mad_hi(a, b, c)";
    for ty in ["long", "ulong"] {
        assert_alike(ty, any_integers, &Vec::from_iter(formulas.split("; ")));
    }
}

/// How many doubles lie from one to the other. Two NaNs are alike.
fn ulps_between(one: u64, other: u64) -> u64 {
    let rank = |bits: u64| if bits & SIGN == 0 { i128::from(bits) } else { -i128::from(bits ^ SIGN) - 1 };
    let is_nan = [one, other].map(|bits| f64::from_bits(bits).is_nan());
    match is_nan {
        [true, true] => 0,
        [false, false] => rank(one).abs_diff(rank(other)) as u64,
        _ => u64::MAX,
    }
}

#[test]
fn maths_on_doubles_is_within_the_error_that_cuda_states() {
    let mut random = Rng::with_seed(2);
    let mut inputs = Vec::new();
    for index in 0..count() {
        let mut within = |size: f64| (size * (2.0 * random.f64() - 1.0)).to_bits();
        inputs.push(match index % 4 {
            0 => [within(1.0), within(4.0), 0],
            1 => [within(750.0), within(100.0), 0],
            // The largest powers that are finite, which need every digit of their logarithm.
            2 => [(1.0 + f64::from_bits(within(0.4))).to_bits(), within(2000.0), 0],
            _ => any_doubles(&mut random),
        });
    }
    let mut excesses = Vec::new();
    // Each has the most units in the last place that CUDA's programming guide gives for it.
    for functions in [
        [("exp(a)", 1), ("exp2(a)", 1), ("exp10(a)", 1), ("expm1(a)", 1), ("pow(a, b)", 2)],
        [("log(a)", 1), ("log2(a)", 1), ("log10(a)", 1), ("log1p(a)", 1), ("cbrt(a)", 1)],
        [("sin(a)", 2), ("cos(a)", 2), ("tan(a)", 2), ("rsqrt(a)", 1), ("hypot(a, b)", 2)],
        [("asin(a)", 2), ("acos(a)", 2), ("atan(a)", 2), ("atan2(a, b)", 2), ("pown(a, (int)fmod(b, 99.0))", 2)],
        [("sinh(a)", 2), ("cosh(a)", 1), ("tanh(a)", 1), ("sin(a * 1e5)", 2), ("log(fabs(a))", 1)],
    ] {
        let formulas = functions.map(|(function, _)| format!("as_ulong({function})"));
        let [simulated, on_gpu] = on_both("double", &formulas.each_ref().map(String::as_str), &inputs);
        for (column, (function, allowed)) in functions.into_iter().enumerate() {
            let error_at = |&index: &usize| ulps_between(simulated[index], on_gpu[index]);
            let worst = (column..simulated.len()).step_by(functions.len()).max_by_key(error_at).unwrap();
            println!("{function}: {} units apart", error_at(&worst));
            if error_at(&worst) > allowed {
                let [a, b, _] = inputs[worst / functions.len()].map(f64::from_bits);
                let [ours, theirs] = [on_gpu[worst], simulated[worst]].map(f64::from_bits);
                excesses.push(format!("{function} of {a:e} and {b:e}: {ours:e}, and not {theirs:e}"));
            }
        }
    }
    assert_eq!(excesses, [""; 0]);
}
