//! How many groups a compute unit holds at once, by the rules of CUDA's occupancy calculator.

use ndrange_trace::MODELLED_SUBGROUP_WIDTH as WIDTH;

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
    pub items: u32,
    pub groups: u32,
    pub local_bytes: u32,
    /// What the driver keeps for itself in each group, and the block in which local memory is handed out.
    pub reserved_bytes: u32,
    block_bytes: u32,
}

const fn card(
    key: &'static str,
    name: &'static str,
    capability: &'static str,
    [units, items, groups, kib, reserved_bytes, block_bytes]: [u32; 6],
) -> Card {
    Card { key, name, capability, units, items, groups, local_bytes: kib << 10, reserved_bytes, block_bytes }
}

pub const CARDS: [Card; 5] = [
    card("gtx-1650-ti", "GTX 1650 Ti", "7.5", [16, 1024, 16, 64, 0, 256]),
    card("rtx-3060", "RTX 3060", "8.6", [28, 1536, 16, 100, 1024, 128]),
    card("rtx-4090", "RTX 4090", "8.9", [128, 1536, 24, 100, 1024, 128]),
    card("a100", "A100", "8.0", [108, 2048, 32, 164, 1024, 128]),
    card("h100", "H100", "9.0", [132, 2048, 32, 228, 1024, 128]),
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

    pub fn name(self) -> &'static str {
        ["Room for items", "Slots for groups", "Local memory", "Registers"][self as usize]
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
            Limit::LocalMemory => card.local_bytes.checked_div(
                local_bytes
                    .saturating_add(card.reserved_bytes)
                    .checked_next_multiple_of(card.block_bytes)
                    .unwrap_or(u32::MAX),
            ),
            Limit::Registers if registers > MOST_REGISTERS => Some(0),
            Limit::Registers => {
                let in_a_file = (REGISTERS_IN_A_UNIT / REGISTER_FILES)
                    .checked_div((registers * WIDTH).next_multiple_of(REGISTER_BLOCK))?;
                Some(in_a_file * REGISTER_FILES / subgroups)
            }
        }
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
