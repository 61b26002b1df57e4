use ndrange_launch::{Driver, GroupLimits, read_sizes};
use proptest::array::uniform3;
use proptest::prop_assert;
use proptest::strategy::Strategy;

use crate::common::seeded;
use crate::support::plan;

#[test]
fn the_nvidia_model_matches_every_choice_of_the_real_driver() {
    let rows: Vec<_> = include_str!("../data/nvidia-null-local-size.csv").lines().skip(1).collect();
    assert!(rows.len() > 400);
    for row in rows {
        let (global, local) = row.split_once(',').unwrap();
        let chosen = plan(&format!("global={global}&device=h100")).local();
        assert_eq!(Some(chosen), read_sizes(local, None).unwrap().filled(1), "{row}");
    }
}

#[test]
fn models_give_the_known_choices() {
    let cases = [
        ("amd&global=991", [1, 1]),
        ("amd&global=651", [217, 1]),
        ("amd&global=1000", [250, 1]),
        ("amd&global=1920x1080", [240, 1]),
        ("amd&global=8x64", [8, 32]),
        ("amd&global=1000&nonUniform=true", [256, 1]),
        ("amd&global=10007&nonUniform=true", [256, 1]),
        ("amd&global=10x1000&nonUniform=true", [16, 16]),
        ("clvk&global=1000", [8, 1]),
        ("clvk&global=1024", [64, 1]),
        ("clvk&global=1920x1080", [8, 8]),
        ("nvidia&global=640x480", [160, 1]),
        ("nvidia&global=1009", [1, 1]),
        ("nvidia&global=1009&device=gtx-1650-ti", [1009, 1]),
    ];
    for (link, [x, y]) in cases {
        assert_eq!(plan(&format!("driver={link}")).local(), [x, y, 1], "{link}");
    }
}

#[test]
fn every_model_stays_within_any_limits() {
    // Small sizes are as likely as large ones.
    let size = |bits: u32| (0..=bits).prop_flat_map(|bits| 1..=1u64 << bits);
    let composite = (size(8), size(5)).prop_map(|(one, other)| one * other);
    let outcome =
        seeded::runner(5000).run(&(size(13), uniform3(size(13)), uniform3(composite)), |(items, sizes, global)| {
            let limits = GroupLimits { items, sizes };
            for driver in Driver::ALL {
                let uniform = driver.choose(global, &limits, false);
                prop_assert!(
                    limits.allow(uniform) && (0..3).all(|axis| global[axis] % uniform[axis] == 0),
                    "{driver:?}"
                );
                prop_assert!(limits.allow(driver.choose(global, &limits, true)), "{driver:?}");
            }
            Ok(())
        });
    outcome.unwrap();
}
