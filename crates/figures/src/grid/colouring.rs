//! What a cell's colour and number stand for.

use ndrange_experiment::Colouring;
use ndrange_launch::{Ids, Part, linear, volume};
use ndrange_text::{joined, point};
use ndrange_trace::{Record, Trace, Truth};

pub type Rgb = [u8; 3];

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

/// A colouring applied to one trace.
pub struct Shading<'a> {
    trace: &'a Trace,
    pub colouring: Colouring,
    groups: Ids,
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
        let values = match (colouring, trace.item_at([0; 3])) {
            (Colouring::Global | Colouring::Arrival, _) => range.item_count(),
            (Colouring::Local, _) => volume(range.group),
            (Colouring::Group, _) => volume(groups),
            (Colouring::Subgroup, Some(first)) => trace.lanes_in_group([0; 3]) / first.record.lane.width,
            (Colouring::Subgroup, None) => 1,
        };
        let largest = values.saturating_sub(1);
        let ramp = ramp(colouring);
        let shade = |level: usize| {
            let from = ramp[level / 128];
            let to = ramp[level / 128 + 1];
            let part = (level % 128) as f32 / 127.0;
            [0, 1, 2].map(|channel| (f32::from(from[channel]) * (1.0 - part) + f32::from(to[channel]) * part) as u8)
        };
        let shades = (0..256).map(shade).collect();
        Self { trace, colouring, groups, largest, shades, shades_per_value: 255.0 / largest.max(1) as f32, values: &[] }
    }

    /// By a number for each item, in the order of the launch, of which `largest` is the greatest.
    pub fn of_values(trace: &'a Trace, values: &'a [u32], largest: u32) -> Self {
        Self { values, largest, shades_per_value: 255.0 / largest.max(1) as f32, ..Self::new(trace, Colouring::Group) }
    }

    #[inline]
    fn own_value(&self, enqueue: usize, record: &Record) -> Option<u32> {
        let part = self.trace.range.parts.get(enqueue).filter(|_| !self.values.is_empty())?;
        self.values.get((part.first_index + linear(record.ids.global, part.size)) as usize).copied()
    }

    pub fn truth(&self) -> Truth {
        match self.colouring {
            Colouring::Global => {
                self.trace.global_id_truth(self.trace.range.parts.last().map_or([0; 3], |part| part.offset))
            }
            Colouring::Subgroup => self.trace.subgroup_truth(),
            _ => self.trace.id_truth(),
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
        match self.colouring {
            _ if !self.values.is_empty() => ["0".into(), self.largest.to_string()],
            Colouring::Global => ids(range.offset, range.extent),
            Colouring::Local => ids([0; 3], range.group),
            Colouring::Group => ids([0; 3], self.groups),
            Colouring::Subgroup | Colouring::Arrival => ["0".into(), self.largest.to_string()],
        }
    }

    /// Whether every item has the same value, so that there is no ramp.
    pub fn is_flat(&self) -> bool {
        self.largest == 0
    }

    /// The characters in the longest number.
    pub fn longest_number(&self) -> usize {
        self.ends()[1].chars().filter(|next| !"() ".contains(*next)).count()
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
        let value = self.own_value(enqueue, record).unwrap_or(value);
        self.shades[((value as f32 * self.shades_per_value) as usize).min(255)]
    }

    pub fn number(&self, enqueue: usize, record: &Record) -> String {
        if let Some(value) = self.own_value(enqueue, record) {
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
