//! What a cell's colour and number stand for.

use ndrange_experiment::Colouring;
use ndrange_launch::{Ids, Part, linear, volume};
use ndrange_text::{joined, point};
use ndrange_trace::{Provenance, Record, Trace};

pub type Rgb = [u8; 3];

/// A ramp is worked out as so many shades.
const SHADES: usize = 256;

/// Light to dark in the concept's own hue, so that the order survives colour blindness.
pub fn ramp(colouring: Colouring) -> [Rgb; 3] {
    match colouring {
        Colouring::Global => [[212, 231, 250], [88, 150, 220], [20, 56, 138]],
        Colouring::Local => [[219, 243, 208], [62, 174, 150], [10, 84, 92]],
        Colouring::Group => [[254, 232, 190], [240, 150, 60], [146, 56, 10]],
        Colouring::Subgroup => [[241, 224, 247], [180, 124, 208], [88, 36, 134]],
        Colouring::Arrival => [[253, 238, 160], [222, 104, 104], [70, 32, 84]],
    }
}

/// From the ramp's first colour, through its second, to its third.
fn shades_of(ramp: [Rgb; 3]) -> Vec<Rgb> {
    let half = SHADES / 2;
    let mut shades = Vec::new();
    for ends in ramp.windows(2) {
        for step in 0..half {
            let share = step as f32 / (half - 1) as f32;
            let mix =
                |channel: usize| f32::from(ends[0][channel]) * (1.0 - share) + f32::from(ends[1][channel]) * share;
            shades.push([0, 1, 2].map(|channel| mix(channel) as u8));
        }
    }
    shades
}

/// The factor that takes 0 to the lightest shade, and `largest` to the darkest.
fn shades_per_value(largest: u32) -> f32 {
    (SHADES - 1) as f32 / largest.max(1) as f32
}

/// A colouring applied to one trace.
pub struct Shading<'a> {
    trace: &'a Trace,
    pub colouring: Colouring,
    groups: Ids,
    /// The value that gets the darkest shade.
    largest: u32,
    shades: Vec<Rgb>,
    shades_per_value: f32,
    /// A number for each item of the launch, which then takes the place of the colouring's.
    values: &'a [u32],
}

impl<'a> Shading<'a> {
    /// Falls back to the local ID if arrival was not recorded.
    pub fn new(trace: &'a Trace, colouring: Colouring) -> Self {
        let range = &trace.range;
        let colouring =
            if colouring == Colouring::Arrival && !trace.has_arrival() { Colouring::Local } else { colouring };
        let groups = range.parts.first().map_or([1; 3], Part::groups);
        let value_count = match (colouring, trace.item_at([0; 3])) {
            (Colouring::Global | Colouring::Arrival, _) => range.item_count(),
            (Colouring::Local, _) => volume(range.group),
            (Colouring::Group, _) => volume(groups),
            (Colouring::Subgroup, Some(first)) => trace.lanes_in_group([0; 3]) / first.record.lane.width,
            (Colouring::Subgroup, None) => 1,
        };
        let largest = value_count.saturating_sub(1);
        let shades = shades_of(ramp(colouring));
        Self { trace, colouring, groups, largest, shades, shades_per_value: shades_per_value(largest), values: &[] }
    }

    /// By a number for each item, in the order of the launch, of which `largest` is the greatest.
    pub fn of_values(trace: &'a Trace, values: &'a [u32], largest: u32) -> Self {
        Self { values, largest, shades_per_value: shades_per_value(largest), ..Self::new(trace, Colouring::Group) }
    }

    /// The item's number in `values`, if there are any.
    #[inline]
    fn given_value(&self, enqueue: usize, record: &Record) -> Option<u32> {
        if self.values.is_empty() {
            return None;
        }
        let part = self.trace.range.parts.get(enqueue)?;
        self.values.get((part.first_index + linear(record.ids.global, part.size)) as usize).copied()
    }

    pub fn provenance(&self) -> Provenance {
        match self.colouring {
            Colouring::Global => {
                self.trace.global_id_provenance(self.trace.range.parts.last().map_or([0; 3], |part| part.offset))
            }
            Colouring::Subgroup => self.trace.subgroup_provenance(),
            _ => self.trace.id_provenance(),
        }
    }

    /// What the two ends of the ramp stand for.
    pub fn ends(&self) -> [String; 2] {
        let range = &self.trace.range;
        let dim = self.trace.range.dim();
        let ids = |first: Ids, count: Ids| {
            let last = [0, 1, 2].map(|axis| first[axis].saturating_add(count[axis].saturating_sub(1)));
            [point(&first[..dim]), point(&last[..dim])]
        };
        let plain_numbers = || ["0".into(), self.largest.to_string()];
        if !self.values.is_empty() {
            return plain_numbers();
        }
        match self.colouring {
            Colouring::Global => ids(range.offset, range.extent),
            Colouring::Local => ids([0; 3], range.group),
            Colouring::Group => ids([0; 3], self.groups),
            Colouring::Subgroup | Colouring::Arrival => plain_numbers(),
        }
    }

    /// Whether every item has the same value, so that there is no ramp.
    pub fn is_flat(&self) -> bool {
        self.largest == 0
    }

    /// The characters in the longest number.
    pub fn longest_number(&self) -> usize {
        // A cell shows `(3, 4)` as `3,4`.
        let [_, last] = self.ends();
        last.chars().filter(|&character| !"() ".contains(character)).count()
    }

    #[inline]
    pub fn colour(&self, enqueue: usize, record: &Record) -> Rgb {
        let range = &self.trace.range;
        let ids = &record.ids;
        let value = match self.colouring {
            Colouring::Global => linear(ids.global, range.extent) + linear(range.parts[enqueue].start, range.extent),
            Colouring::Local => linear(ids.local, range.group),
            Colouring::Group => linear(ids.group, self.groups),
            Colouring::Subgroup => record.lane.subgroup,
            Colouring::Arrival => record.arrival.unwrap_or(0),
        };
        let value = self.given_value(enqueue, record).unwrap_or(value);
        self.shades[((value as f32 * self.shades_per_value) as usize).min(SHADES - 1)]
    }

    pub fn number(&self, enqueue: usize, record: &Record) -> String {
        if let Some(value) = self.given_value(enqueue, record) {
            return value.to_string();
        }
        let id = match self.colouring {
            Colouring::Global => self.trace.range.parts[enqueue].global_id(&record.ids),
            Colouring::Local => record.ids.local,
            Colouring::Group => record.ids.group,
            Colouring::Subgroup => return record.lane.subgroup.to_string(),
            Colouring::Arrival => return record.arrival.unwrap_or(0).to_string(),
        };
        joined(&id[..self.trace.range.dim()], ",")
    }
}
