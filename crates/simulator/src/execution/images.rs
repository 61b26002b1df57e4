//! Reads and writes images, as section 8 of the OpenCL 1.2 specification defines it.

use ndrange_compiler::arithmetic::{from_real, real, saturated, whole, wrapped};
use ndrange_compiler::ir::ImageOperation;
use ndrange_compiler::types::{Scalar, Space};
use ndrange_findings::{Fault, Sink, Verb};
use ndrange_values::{ImageFormat, ImageShape, Sampler};

use super::batch::Batch;
use super::machine::Machine;
use crate::bytecode::{ImageCall, Site};
use crate::lanes::{Mask, Row};
use crate::memory::{Accesses, Operation};
use crate::value::Value;

/// A coordinate is cut off here, so that it and its neighbour fit an `i32`.
const MAX_COORDINATE: f32 = 1e9;

/// Each channel as a number. A double holds every float, int and uint.
type Texel = [f64; 4];

/// One work-item's use of one image.
struct ImageUse<'a> {
    object: usize,
    shape: ImageShape,
    site: Site,
    /// The work-item's local index.
    item: u32,
    lane: usize,
    /// All its lanes point to the start of the image.
    pointers: &'a Row<u64>,
}

/// The two texels along one axis that a read mixes.
struct Neighbours {
    near: i32,
    far: i32,
    /// The share of `far`. It is 0 without linear filtering.
    weight: f32,
}

impl Machine<'_> {
    #[inline(never)]
    pub fn use_image(&mut self, batch: &mut Batch, call: &ImageCall, site: Site, lanes: Mask) {
        for lane in lanes {
            let Some((scalar, numbers)) = self.use_image_in_lane(batch, call, site, lane) else { continue };
            for (&to, number) in call.outputs.iter().zip(numbers) {
                let bits = if scalar.is_float() { from_real(scalar, number) } else { number as i64 as u64 };
                batch.registers.set(to, lane, Value::new(bits));
            }
        }
    }

    /// Gives the result and the type of its numbers, if there is one.
    fn use_image_in_lane(
        &mut self,
        batch: &Batch,
        call: &ImageCall,
        site: Site,
        lane: usize,
    ) -> Option<(Scalar, Texel)> {
        let item = batch.first_item + lane as u32;
        let pointers = batch.registers.row(call.image);
        let object = self.memory.number_behind(pointers[lane]);
        let Some(shape) = self.memory.object(object).image else {
            self.report_fault(Fault::NullPointer, site, item);
            return None;
        };
        let image = &ImageUse { object, shape, site, item, lane, pointers };
        let input = |index: usize| batch.registers.get(call.inputs[index], lane);
        Some(match call.operation {
            ImageOperation::Size => {
                let [width, height] = shape.size;
                (Scalar::Int, [width.into(), height.into(), 0.0, 0.0])
            }
            ImageOperation::Read(scalar) | ImageOperation::Write(scalar) if scalar != shape.format.texel() => {
                let name = self.memory.object(object).name.clone();
                self.report_fault(Fault::ImageFormat { image: name, format: shape.format }, site, item);
                (scalar, Texel::default())
            }
            ImageOperation::Read(scalar) => {
                let [sampler, x, y] = std::array::from_fn(input);
                self.require_value_set(x.depending_on(y), Sink::Address, site, item);
                let coordinate_type = if call.has_whole_coordinates { Scalar::Int } else { Scalar::Float };
                let at = [x, y].map(|coordinate| real(coordinate_type, coordinate.bits) as f32);
                let given = Sampler(sampler.bits as u32);
                let sampler = given.without(Sampler::refused_flags(call.has_whole_coordinates, scalar));
                if sampler != given {
                    self.report_fault(Fault::UndefinedSampler, site, item);
                }
                (scalar, self.sample(image, sampler, at))
            }
            ImageOperation::Write(_) => {
                let [x, y, red, green, blue, alpha] = std::array::from_fn(input);
                self.require_value_set(x.depending_on(y), Sink::Address, site, item);
                self.write_texel(image, [x.bits as i32, y.bits as i32], [red, green, blue, alpha]);
                return None;
            }
        })
    }

    /// A texel that has no share is not read, so it can cause no finding.
    fn sample(&mut self, image: &ImageUse, sampler: Sampler, [x, y]: [f32; 2]) -> Texel {
        let [width, height] = image.shape.size;
        let columns = Neighbours::new(sampler, x, width);
        let rows = Neighbours::new(sampler, y, height);
        let near = self.sample_row(image, sampler, &columns, rows.near);
        if rows.weight > 0.0 {
            let far = self.sample_row(image, sampler, &columns, rows.far);
            return mixed(near, far, rows.weight);
        }
        near
    }

    fn sample_row(&mut self, image: &ImageUse, sampler: Sampler, columns: &Neighbours, y: i32) -> Texel {
        let near = self.read_texel(image, sampler, [columns.near, y]);
        if columns.weight > 0.0 {
            let far = self.read_texel(image, sampler, [columns.far, y]);
            return mixed(near, far, columns.weight);
        }
        near
    }

    fn read_texel(&mut self, image: &ImageUse, sampler: Sampler, at: [i32; 2]) -> Texel {
        let format = image.shape.format;
        // A channel that the format lacks has this value, which is the border's colour too.
        let alpha = if format.channels < 4 { 1.0 } else { 0.0 };
        let mut texel = [0.0, 0.0, 0.0, alpha];
        match image.texel_at(at, Verb::Reads) {
            Some(access) => {
                self.observe(&access, Mask::NONE);
                let allocation = &self.memory.allocations[image.object];
                for (number, channel) in texel.iter_mut().zip(image.channels(&access)) {
                    *number = decoded(format, allocation.load(channel, format.scalar.size()).bits);
                }
            }
            None if sampler.addressing() == Sampler::CLAMP => {}
            None => self.report_outside(image, at, false),
        }
        texel
    }

    fn write_texel(&mut self, image: &ImageUse, at: [i32; 2], texel: [Value; 4]) {
        let format = image.shape.format;
        let Some(access) = image.texel_at(at, Verb::Writes) else {
            self.report_outside(image, at, true);
            return;
        };
        self.prepare(&access);
        let mut changed = false;
        for (value, channel) in texel.into_iter().zip(image.channels(&access)) {
            self.require_value_set(value, Sink::Result, image.site, image.item);
            let stored = Value::new(encoded(format, value.bits));
            changed |= self.memory.allocations[image.object].store(channel, format.scalar.size(), stored);
        }
        self.observe(&access, if changed { access.lanes } else { Mask::NONE });
    }

    fn report_outside(&mut self, image: &ImageUse, at: [i32; 2], writes: bool) {
        self.running.busy_lanes |= Mask::of_lane(image.lane);
        self.activity.note_writes(writes.into(), writes);
        let name = self.memory.object(image.object).name.clone();
        let fault = Fault::OutsideImage { image: name, at, size: image.shape.size, writes };
        self.report_fault(fault, image.site, image.item);
    }
}

impl<'a> ImageUse<'a> {
    /// `None` outside the image.
    fn texel_at(&self, at: [i32; 2], verb: Verb) -> Option<Accesses<'a>> {
        // A negative coordinate becomes a large one.
        let [x, y] = at.map(|coordinate| coordinate as u32);
        let [width, height] = self.shape.size;
        let bytes = self.shape.format.texel_bytes();
        (x < width && y < height).then(|| Accesses {
            operation: Operation { object: self.object, space: Space::Global, bytes, verb, site: self.site },
            lanes: Mask::of_lane(self.lane),
            first_item: self.item - self.lane as u32,
            pointers: self.pointers,
            displacement: (y * width + x) * bytes,
            all_offsets: 0,
        })
    }

    /// The first byte of each channel of a texel.
    fn channels(&self, texel: &Accesses) -> impl Iterator<Item = usize> + use<> {
        let ImageFormat { scalar, channels, .. } = self.shape.format;
        (texel.displacement as usize..).step_by(scalar.size() as usize).take(channels.into())
    }
}

impl Neighbours {
    /// `extent` is the image's size along this axis.
    fn new(sampler: Sampler, given: f32, extent: u32) -> Self {
        let is_linear = sampler.has(Sampler::LINEAR);
        let mut coordinate = match sampler.addressing() {
            Sampler::REPEAT => given - given.floor(),
            Sampler::MIRRORED_REPEAT => (given - 2.0 * (0.5 * given).round_ties_even()).abs(),
            _ => given,
        };
        if sampler.has(Sampler::NORMALIZED) {
            coordinate *= extent as f32;
        }
        if is_linear {
            // A texel's value holds at its centre.
            coordinate -= 0.5;
        }
        let coordinate = coordinate.clamp(-MAX_COORDINATE, MAX_COORDINATE);
        let near = coordinate.floor() as i32;
        let weight = if is_linear { coordinate - coordinate.floor() } else { 0.0 };
        Self { near: addressed(sampler, near, extent), far: addressed(sampler, near + 1, extent), weight }
    }
}

/// Brings a texel's coordinate into the image, if the sampler's addressing mode does so.
fn addressed(sampler: Sampler, coordinate: i32, extent: u32) -> i32 {
    match sampler.addressing() {
        Sampler::NO_ADDRESSING | Sampler::CLAMP => coordinate,
        Sampler::REPEAT => coordinate.rem_euclid(extent as i32),
        _ => coordinate.clamp(0, extent as i32 - 1),
    }
}

fn mixed(near: Texel, far: Texel, weight: f32) -> Texel {
    std::array::from_fn(|channel| near[channel] * f64::from(1.0 - weight) + far[channel] * f64::from(weight))
}

/// The number that a kernel reads from a stored channel.
fn decoded(format: ImageFormat, bits: u64) -> f64 {
    let stored = real(format.scalar, wrapped(format.scalar, bits));
    if format.is_normalized { (stored / f64::from(format.most())).max(-1.0) } else { stored }
}

/// What is stored for a channel that a kernel writes. A value that does not fit becomes the nearest that does.
fn encoded(format: ImageFormat, bits: u64) -> u64 {
    let float = f32::from_bits(bits as u32);
    match format.scalar {
        Scalar::Float => bits,
        Scalar::Half => from_real(Scalar::Half, float.into()),
        scalar if format.is_normalized => {
            let least = if scalar.is_signed() { -1.0 } else { 0.0 };
            (float.clamp(least, 1.0) * format.most() as f32).round_ties_even() as i64 as u64
        }
        scalar => saturated(scalar, whole(format.texel(), bits)) as u64,
    }
}
