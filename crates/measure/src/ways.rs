//! What the study of uneven sizes compares: the size, and the four ways to launch it.

use ndrange_launch::{Driver, Launch, read_sizes};
use ndrange_text::{grouped, quoted};

use crate::bench::TimedLaunch;

pub const MAX_UNEVEN_ITEMS: u32 = 1 << 22;
/// The local size of every way but NULL, if the device allows it.
pub(crate) const LOCAL_SIZE: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnevenSetup {
    pub items: u32,
    pub heavy: bool,
    pub driver: Driver,
}

impl Default for UnevenSetup {
    /// The largest prime below 2¹⁶.
    fn default() -> Self {
        Self { items: 65_521, heavy: false, driver: Driver::Nvidia }
    }
}

impl UnevenSetup {
    /// With no size typed, takes the explorer's if that is a 1D size that `LOCAL_SIZE` does not divide.
    pub fn read(size: &str, kernel: &str, explorer: Option<&Launch>) -> Result<Self, String> {
        let default = Self::default();
        let explorers_size = explorer.filter(|launch| launch.dim == 1).map(|launch| launch.global[0]);
        let uneven_size = explorers_size.filter(|&items| items % LOCAL_SIZE != 0 && items <= MAX_UNEVEN_ITEMS.into());
        let items = match read_sizes(size, Some(1)).map_err(|cause| cause.to_string())?.axes[..] {
            [] => uneven_size.unwrap_or(default.items.into()),
            [items] if (1..=MAX_UNEVEN_ITEMS.into()).contains(&items) => items,
            _ => return Err(format!("Type one number from 1 to {}.", grouped(MAX_UNEVEN_ITEMS))),
        };
        let heavy = match kernel.trim().to_ascii_lowercase().as_str() {
            "heavy" => true,
            "light" | "" => false,
            _ => return Err(format!("The kernel is light or heavy, not {}.", quoted(kernel))),
        };
        Ok(Self { items: items as u32, heavy, driver: explorer.map_or(default.driver, |launch| launch.driver) })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Null,
    Guarded,
    Split,
    Unguarded,
}

impl Way {
    pub const ALL: [Self; 4] = [Self::Null, Self::Guarded, Self::Split, Self::Unguarded];

    /// The x of its point in a measurement, which is its index in `ALL`.
    pub(crate) fn x(self) -> u32 {
        self as u32
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "NULL",
            Self::Guarded => "Pad and guard",
            Self::Split => "Two launches",
            Self::Unguarded => "Padded, no guard",
        }
    }

    pub(crate) fn launches(self, items: u32, local: u32, null_local: u32) -> Vec<TimedLaunch> {
        let covering =
            |items: u32, local: u32| TimedLaunch { local, groups: items.div_ceil(local), offset: 0, guard: None };
        let rest = items % local;
        let launches = match self {
            Self::Null => vec![covering(items, null_local)],
            Self::Guarded => vec![TimedLaunch { guard: Some(items), ..covering(items, local) }],
            Self::Split => {
                vec![covering(items - rest, local), TimedLaunch { offset: items - rest, ..covering(rest, rest.max(1)) }]
            }
            Self::Unguarded => vec![covering(items, local)],
        };
        launches.into_iter().filter(|launch| launch.groups > 0).collect()
    }
}
