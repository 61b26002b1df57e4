//! The model of a compute unit, against CUDA's own calculator.

use ndrange_cost::{CARDS, Demand, Limit, Occupancy};

#[test]
fn a_unit_holds_as_many_groups_as_cuda_says() {
    let rows = Vec::from_iter(include_str!("../../../tests/data/cuda-occupancy.csv").lines().skip(1));
    assert_eq!(rows.len(), 300);
    for row in rows {
        let (capability, numbers) = row.split_once(',').unwrap();
        let numbers: Vec<u32> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        let [items, registers, local_bytes, groups] = numbers[..] else { panic!("{row}") };
        let card = CARDS.into_iter().find(|card| card.capability == capability).unwrap();
        assert_eq!(Occupancy { card, demand: Demand { items, registers, local_bytes } }.groups(), groups, "{row}");
    }
}

#[test]
fn the_limit_that_binds_is_named() {
    let card = CARDS.into_iter().find(|card| card.key == "h100").unwrap();
    for (items, registers, local_bytes, limit) in [
        (1024, 16, 0, Limit::Items),
        (32, 16, 0, Limit::Groups),
        (128, 16, 40_000, Limit::LocalMemory),
        (256, 128, 0, Limit::Registers),
    ] {
        assert_eq!(Occupancy { card, demand: Demand { items, registers, local_bytes } }.binding_limits(), [limit]);
    }
}
