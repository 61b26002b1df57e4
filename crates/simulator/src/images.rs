//! Reads and writes images, as section 8 of the OpenCL 1.2 specification defines it.

use ndrange_compiler::arithmetic::{from_real, real, saturated, whole, wrapped};
use ndrange_compiler::ir::ImageOperation;
use ndrange_compiler::types::Scalar;
use ndrange_findings::{Fault, Sink, Verb};
use ndrange_values::{ImageFormat, ImageShape, Sampler};

use crate::bytecode::{ImageCall, Value};
use crate::machine::Machine;
use crate::memory::Access;
use crate::runner::Runner;

/// Each channel as a number. A double holds every float, int and uint.
type Texel = [f64; 4];

/// One work-item's use of one image.
struct Use<'a> {
    pointer: u64,
    shape: ImageShape,
    site: usize,
    runner: &'a Runner<'a>,
}

/// Along one axis, the two texels that are mixed and the share of the second.
fn taps(sampler: Sampler, at: f32, extent: u32) -> ([i32; 2], f32) {
    let mut spot = match sampler.addressing() {
        Sampler::REPEAT => at - at.floor(),
        Sampler::MIRRORED_REPEAT => (at - 2.0 * (0.5 * at).round_ties_even()).abs(),
        _ => at,
    };
    spot *= if sampler.has(Sampler::NORMALIZED) { extent as f32 } else { 1.0 };
    spot = (spot - if sampler.has(Sampler::LINEAR) { 0.5 } else { 0.0 }).clamp(-1e9, 1e9);
    let near = spot.floor() as i32;
    let weight = if sampler.has(Sampler::LINEAR) { spot - spot.floor() } else { 0.0 };
    let addressed = |texel: i32| match sampler.addressing() {
        0 | Sampler::CLAMP => texel,
        Sampler::REPEAT => texel.rem_euclid(extent as i32),
        _ => texel.clamp(0, extent as i32 - 1),
    };
    ([near, near + i32::from(weight > 0.0)].map(addressed), weight)
}

fn decoded(format: ImageFormat, bits: u64) -> f64 {
    let stored = real(format.scalar, wrapped(format.scalar, bits));
    if format.is_normalized { (stored / f64::from(format.most())).max(-1.0) } else { stored }
}

/// A value that does not fit becomes the nearest that does.
fn encoded(format: ImageFormat, bits: u64) -> u64 {
    let least = if format.scalar.is_signed() { -1.0 } else { 0.0 };
    match (format.scalar, f32::from_bits(bits as u32)) {
        (Scalar::Float, _) => bits,
        (Scalar::Half, value) => from_real(Scalar::Half, value.into()),
        (_, value) if format.is_normalized => {
            (value.clamp(least, 1.0) * format.most() as f32).round_ties_even() as i64 as u64
        }
        (scalar, _) => saturated(scalar, whole(format.texel(), bits)) as u64,
    }
}

impl Machine<'_> {
    pub fn use_image(&mut self, call: &ImageCall, registers: &mut [Value], site: usize, runner: &Runner) {
        let pointer = registers[call.image as usize].bits;
        let input = |place: usize| registers[call.inputs[place] as usize];
        let Some(shape) = self.memory.object_behind(pointer).image else {
            return self.report_fault(Fault::NullPointer, site, runner);
        };
        let own = &Use { pointer, shape, site, runner };
        let (scalar, numbers) = match call.operation {
            ImageOperation::Size => (Scalar::Int, [shape.size[0].into(), shape.size[1].into(), 0.0, 0.0]),
            ImageOperation::Read(scalar) | ImageOperation::Write(scalar) if scalar != shape.format.texel() => {
                let image = self.memory.object_behind(pointer).name.clone();
                self.report_fault(Fault::ImageFormat { image, format: shape.format }, site, runner);
                (scalar, Texel::default())
            }
            ImageOperation::Read(scalar) => {
                self.require_set(input(1).unset.max(input(2).unset), Sink::Address, site, runner);
                let at = [1, 2].map(|place| {
                    real(if call.has_whole_coordinates { Scalar::Int } else { Scalar::Float }, input(place).bits) as f32
                });
                (
                    scalar,
                    self.sample(
                        own,
                        Sampler(input(0).bits as u32),
                        Sampler::refused_flags(call.has_whole_coordinates, scalar),
                        at,
                    ),
                )
            }
            ImageOperation::Write(_) => {
                self.require_set(input(0).unset.max(input(1).unset), Sink::Address, site, runner);
                return self.write_texel(own, [0, 1].map(|place| input(place).bits as i32), [2, 3, 4, 5].map(input));
            }
        };
        for (&to, number) in call.outputs.iter().zip(numbers) {
            let bits = if scalar.is_float() { from_real(scalar, number) } else { number as i64 as u64 };
            registers[to as usize] = Value { bits, ..Value::default() };
        }
    }

    fn sample(&mut self, own: &Use, given: Sampler, refused_flags: u32, at: [f32; 2]) -> Texel {
        let sampler = given.without(refused_flags);
        if sampler != given {
            self.report_fault(Fault::UndefinedSampler, own.site, own.runner);
        }
        let [(columns, across), (rows, down)] = [0, 1].map(|axis| taps(sampler, at[axis], own.shape.size[axis]));
        let mixed = |[near, far]: [Texel; 2], share: f32| -> Texel {
            std::array::from_fn(|channel| near[channel] * f64::from(1.0 - share) + far[channel] * f64::from(share))
        };
        let mut row = |y: i32| match across > 0.0 {
            true => mixed(columns.map(|x| self.read_texel(own, sampler, [x, y])), across),
            false => self.read_texel(own, sampler, [columns[0], y]),
        };
        if down > 0.0 { mixed(rows.map(row), down) } else { row(rows[0]) }
    }

    /// `None` outside the image.
    fn texel_at(&self, own: &Use, [x, y]: [i32; 2], verb: Verb) -> Option<Access> {
        let [width, height] = own.shape.size;
        let bytes = own.shape.format.texel_bytes();
        let offset = ((x as u32) < width && (y as u32) < height).then(|| (y as u32 * width + x as u32) * bytes)?;
        Some(Access { verb, site: own.site, ..self.memory.locate(own.pointer, offset, bytes).ok()? })
    }

    fn report_outside(&mut self, own: &Use, at: [i32; 2], writes: bool) {
        self.activity.note(own.runner.index, writes, true);
        let image = self.memory.object_behind(own.pointer).name.clone();
        self.report_fault(Fault::OutsideImage { image, at, size: own.shape.size, writes }, own.site, own.runner);
    }

    fn read_texel(&mut self, own: &Use, sampler: Sampler, at: [i32; 2]) -> Texel {
        let format = own.shape.format;
        // This is the border's colour too.
        let mut texel = [0.0, 0.0, 0.0, if format.channels < 4 { 1.0 } else { 0.0 }];
        match self.texel_at(own, at, Verb::Reads) {
            Some(access) => {
                self.observe(&access, false, own.runner);
                for (number, channel) in texel.iter_mut().zip(channels(access, format)) {
                    *number = decoded(format, self.memory.load(&channel).bits);
                }
            }
            None if sampler.addressing() == Sampler::CLAMP => {}
            None => self.report_outside(own, at, false),
        }
        texel
    }

    fn write_texel(&mut self, own: &Use, at: [i32; 2], texel: [Value; 4]) {
        let Some(access) = self.texel_at(own, at, Verb::Writes) else { return self.report_outside(own, at, true) };
        let mut changed = false;
        for (value, channel) in texel.into_iter().zip(channels(access, own.shape.format)) {
            self.require_set(value.unset, Sink::Result, own.site, own.runner);
            changed |= self.memory.store(&channel, Value { bits: encoded(own.shape.format, value.bits), ..value });
        }
        self.observe(&access, changed, own.runner);
    }
}

fn channels(texel: Access, format: ImageFormat) -> impl Iterator<Item = Access> {
    let bytes = format.scalar.size();
    (0..format.channels.into()).map(move |channel: u32| Access {
        offset: texel.offset + channel * bytes,
        bytes,
        ..texel
    })
}
