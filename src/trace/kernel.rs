//! What an engine takes to run a visitor's kernel, and what it gives back.

use crate::launch::Ids;
use crate::text::{counted, point};

const MAX_FINDINGS: usize = 50;
const ITEMS_NAMED: usize = 16;

/// In OpenCL's layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Value(Vec<u8>),
    Buffer(Vec<u8>),
    /// Its size in bytes.
    Local(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `index` and `length` count elements.
    OutOfBounds {
        buffer: String,
        index: i64,
        length: u32,
        writes: bool,
    },
    NullPointer,
    DivisionByZero,
    BarrierDivergence,
}

/// The first fault of its kind on a line, and how often it recurred.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub line: u32,
    pub fault: Fault,
    pub count: u64,
    /// The global IDs of the first few.
    pub items: Vec<Ids>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelRun {
    /// For each parameter, its buffer afterwards.
    pub buffers: Vec<Option<Vec<u8>>>,
    pub printed: String,
    pub findings: Vec<Finding>,
}

impl Fault {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::OutOfBounds { .. } | Self::NullPointer => "out-of-bounds",
            Self::DivisionByZero => "division-by-zero",
            Self::BarrierDivergence => "barrier-divergence",
        }
    }

    fn repeats(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OutOfBounds { buffer, writes, .. }, Self::OutOfBounds { buffer: other, writes: also, .. }) => {
                (buffer, writes) == (other, also)
            }
            _ => self == other,
        }
    }
}

impl KernelRun {
    pub fn report(&mut self, line: u32, fault: Fault, item: Ids) {
        self.add(Finding { line, fault, count: 1, items: vec![item] });
    }

    /// Folds it into an earlier one that it repeats.
    pub fn add(&mut self, Finding { line, fault, count, items }: Finding) {
        let place = self.findings.iter().position(|known| known.line == line && known.fault.repeats(&fault));
        let place = place.unwrap_or(self.findings.len());
        if place == self.findings.len() && place < MAX_FINDINGS {
            self.findings.push(Finding { line, fault, count: 0, items: Vec::new() });
        }
        let Some(known) = self.findings.get_mut(place) else { return };
        known.count += count;
        for item in items {
            if known.items.len() < ITEMS_NAMED && !known.items.contains(&item) {
                known.items.push(item);
            }
        }
    }
}

impl Finding {
    pub fn message(&self, dim: usize) -> String {
        let what = match &self.fault {
            Fault::OutOfBounds { buffer, index, length, writes } => {
                let (verb, fate) =
                    if *writes { ("writes", "The write was dropped") } else { ("reads", "The read gave 0") };
                format!(
                    "{verb} {buffer}[{index}], but {buffer} has {}. {fate}; a guard such as if (i < n) prevents it",
                    counted(*length, "element")
                )
            }
            Fault::NullPointer => "uses a null pointer".into(),
            Fault::DivisionByZero => "divides an integer by zero, which gives no defined value".into(),
            Fault::BarrierDivergence => {
                "does not reach this barrier with the rest of its group. All must reach it, or none".into()
            }
        };
        let repeats =
            if self.count > 1 { format!(" It happened {}.", counted(self.count, "time")) } else { String::new() };
        format!("Item {} {what}.{repeats}", point(&self.items[0][..dim]))
    }
}
