use ndrange_cost::WaveModel;

use crate::support::computed;

#[test]
fn every_group_runs_once_and_each_enqueue_starts_a_wave() {
    let wave_model = WaveModel { range: computed("global=1031&local=40&fit=split").range, units: 16, width: 32 };
    let waves: Vec<_> = (0..=wave_model.wave_count()).map(|wave| wave_model.wave(wave)).collect();
    assert_eq!(
        waves.iter().map(|(done, groups)| (*done, groups.len())).collect::<Vec<_>>(),
        [(0, 16), (16, 9), (25, 1), (26, 0)]
    );
    let groups = waves.iter().flat_map(|(_, groups)| groups);
    assert_eq!(groups.clone().map(|group| group.items).sum::<u32>(), 1031);
    assert_eq!(groups.map(|group| wave_model.idle_lanes(group)).sum::<u32>(), 25 * 24 + 1);
    assert_eq!(wave_model.last_wave_groups(), 1);
}
