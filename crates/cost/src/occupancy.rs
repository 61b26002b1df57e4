//! How many groups a compute unit holds at once, by the rules of CUDA's occupancy calculator.

use ndrange_text::{Terms, capitalised};
use ndrange_trace::MODELLED_SUBGROUP_WIDTH as WIDTH;

const KIB: u32 = 1024;
const REGISTERS_IN_A_UNIT: u32 = 65_536;
/// A unit's registers lie in four equal files, and each subgroup takes its own from one, in blocks.
const REGISTER_FILES: u32 = 4;
const REGISTER_BLOCK: u32 = 256;
const MOST_REGISTERS: u32 = 255;
const MOST_GROUP_ITEMS: u32 = 1024;

/// The limits of one unit are those of the card's compute capability, as NVIDIA's libcu++ lists them in
/// `cuda/__device/arch_traits.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    pub key: &'static str,
    pub name: &'static str,
    pub capability: &'static str,
    pub units: u32,
    /// The most items, groups and local memory that one unit holds.
    pub items: u32,
    pub groups: u32,
    pub local_bytes: u32,
    /// What the driver keeps for itself in each group.
    pub reserved_bytes: u32,
    /// Local memory is handed out in blocks of this size.
    block_bytes: u32,
}

pub const CARDS: [Card; 5] = [
    Card {
        key: "gtx-1650-ti",
        name: "GTX 1650 Ti",
        capability: "7.5",
        units: 16,
        items: 1024,
        groups: 16,
        local_bytes: 64 * KIB,
        reserved_bytes: 0,
        block_bytes: 256,
    },
    Card {
        key: "rtx-3060",
        name: "RTX 3060",
        capability: "8.6",
        units: 28,
        items: 1536,
        groups: 16,
        local_bytes: 100 * KIB,
        reserved_bytes: 1024,
        block_bytes: 128,
    },
    Card {
        key: "rtx-4090",
        name: "RTX 4090",
        capability: "8.9",
        units: 128,
        items: 1536,
        groups: 24,
        local_bytes: 100 * KIB,
        reserved_bytes: 1024,
        block_bytes: 128,
    },
    Card {
        key: "a100",
        name: "A100",
        capability: "8.0",
        units: 108,
        items: 2048,
        groups: 32,
        local_bytes: 164 * KIB,
        reserved_bytes: 1024,
        block_bytes: 128,
    },
    Card {
        key: "h100",
        name: "H100",
        capability: "9.0",
        units: 132,
        items: 2048,
        groups: 32,
        local_bytes: 228 * KIB,
        reserved_bytes: 1024,
        block_bytes: 128,
    },
];

/// What one group needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    pub items: u32,
    /// For each item.
    pub registers: u32,
    pub local_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Items,
    Groups,
    LocalMemory,
    Registers,
}

impl Limit {
    pub const ALL: [Self; 4] = [Self::Items, Self::Groups, Self::LocalMemory, Self::Registers];

    pub fn name(self, terms: &Terms) -> String {
        match self {
            Self::Items => format!("Room for {}s", terms.item),
            Self::Groups => format!("Slots for {}s", terms.group),
            Self::LocalMemory => capitalised(terms.local_memory),
            Self::Registers => "Registers".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    pub card: Card,
    pub demand: Demand,
}

impl Occupancy {
    /// The groups that this limit alone would allow. `None` if they need nothing of it.
    pub fn allowed_by(&self, limit: Limit) -> Option<u32> {
        let card = self.card;
        let Demand { items, registers, local_bytes } = self.demand;
        let subgroups = items.div_ceil(WIDTH).max(1);
        match limit {
            Limit::Items if items > MOST_GROUP_ITEMS => Some(0),
            Limit::Items => Some(card.items / WIDTH / subgroups),
            Limit::Groups => Some(card.groups),
            Limit::LocalMemory => {
                let needed = local_bytes.saturating_add(card.reserved_bytes);
                let handed_out = needed.checked_next_multiple_of(card.block_bytes).unwrap_or(u32::MAX);
                card.local_bytes.checked_div(handed_out)
            }
            Limit::Registers if registers > MOST_REGISTERS => Some(0),
            Limit::Registers => {
                let for_a_subgroup = (registers * WIDTH).next_multiple_of(REGISTER_BLOCK);
                let subgroups_in_a_file = (REGISTERS_IN_A_UNIT / REGISTER_FILES).checked_div(for_a_subgroup)?;
                Some(subgroups_in_a_file * REGISTER_FILES / subgroups)
            }
        }
    }

    /// How much of what the unit has one group asks for.
    pub fn share_of_one_group(&self, limit: Limit) -> f64 {
        let card = self.card;
        let Demand { items, registers, local_bytes } = self.demand;
        let (asked, held) = match limit {
            Limit::Items => (f64::from(items.next_multiple_of(WIDTH)), card.items),
            Limit::Groups => (1.0, card.groups),
            Limit::LocalMemory => (f64::from(local_bytes) + f64::from(card.reserved_bytes), card.local_bytes),
            Limit::Registers => (f64::from(registers) * f64::from(items), REGISTERS_IN_A_UNIT),
        };
        asked / f64::from(held)
    }

    pub fn groups(&self) -> u32 {
        Limit::ALL.into_iter().filter_map(|limit| self.allowed_by(limit)).min().unwrap_or(0)
    }

    /// Those that allow no more than the unit holds.
    pub fn binding_limits(&self) -> Vec<Limit> {
        Limit::ALL.into_iter().filter(|&limit| self.allowed_by(limit) == Some(self.groups())).collect()
    }

    /// The subgroups on a unit, as a share of all that it could hold.
    pub fn share(&self) -> f64 {
        f64::from(self.groups() * self.demand.items.div_ceil(WIDTH)) / f64::from(self.card.items / WIDTH)
    }
}
