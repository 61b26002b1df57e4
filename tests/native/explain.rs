use ndrange_experiment::{Experiment, Language};
use ndrange_figures::explain::limits::{Demand, rows};
use ndrange_figures::explain::{Phrase, item, summary};
use ndrange_launch::GroupLimits;
use ndrange_text::Terms;
use ndrange_trace::Provenance;

use crate::support::{computed, plan};

#[test]
fn functions_in_a_short_group_with_an_offset() {
    let rows = item::functions(&computed("global=10x3&local=4x2&offset=100x7&nonUniform=true"), [9, 1, 0]);
    let expected: [(&str, &[u32]); 11] = [
        ("get_global_id(d)", &[109, 8, 0]),
        ("get_group_id(d)", &[2, 0, 0]),
        ("get_local_id(d)", &[1, 1, 0]),
        ("get_global_size(d)", &[10, 3, 1]),
        ("get_num_groups(d)", &[3, 2, 1]),
        ("get_local_size(d)", &[2, 2, 1]),
        ("get_enqueued_local_size(d)", &[4, 2, 1]),
        ("get_global_offset(d)", &[100, 7, 0]),
        ("get_work_dim()", &[2]),
        ("get_global_linear_id()", &[19]),
        ("get_local_linear_id()", &[3]),
    ];
    for (name, values) in expected {
        assert_eq!(rows.iter().find(|row| row.opencl == name).unwrap().values, values, "{name}");
    }
    assert_eq!(rows[0].arithmetic[0].plain(), "x: 109 = 2 × 4 + 1 + 100");
    assert_eq!(rows[2].arithmetic[0].plain(), "x: (109 − 100) mod 4");
    assert!(rows.iter().all(|row| matches!(row.provenance, Provenance::Computed | Provenance::Modelled)));
}

#[test]
fn the_summary_says_what_is_unusual() {
    let said = |link| summary::remarks(&plan(link), Language::OpenCl).iter().map(Phrase::plain).collect::<String>();
    assert_eq!(
        summary::headline(&plan(""), "ran", &Terms::OPENCL).plain(),
        "1,024 work-items ran as 4 groups of 256, so local IDs go 0 to 255, 4 times over."
    );
    assert_eq!(said(""), "");
    let all_alike = summary::headline(&plan("global=10x10&local=256x1&nonUniform=true"), "ran", &Terms::OPENCL).plain();
    assert!(all_alike.contains("10 groups of 10 × 1, each"), "{all_alike}");
    assert!(said("global=0").contains("−63"));
    assert!(said("global=1000&local=256&fit=pad").contains("24 padding items"));
    assert!(said("global=1000&local=256&nonUniform=true").contains("-cl-std=CL3.0"));
}

#[test]
fn another_api_says_what_it_lacks() {
    let said = |link: &str| {
        let experiment = Experiment::from_link(link).in_api(Language::Cuda);
        let plan = plan(&experiment.link());
        let phrases = [summary::api_gaps(&experiment, &plan), summary::remarks(&plan, Language::Cuda)].concat();
        phrases.iter().map(Phrase::plain).collect::<String>()
    };
    assert_eq!(said("global=1024&local=256"), "");
    assert!(said("global=1920x1080&local=16x16&fit=pad").contains("needs a guard to keep 15,360 padding threads"));
    assert!(said("global=1000&local=256&fit=split").contains("is not split"));
    assert!(said("global=1000&local=256&nonUniform=true").contains("only whole blocks"));
    assert!(said("global=40&local=8&offset=960").contains("CUDA has no global offset"));
    assert!(said("global=1024").contains("CUDA has no NULL"));
}

#[test]
fn the_limit_with_the_largest_share_binds() {
    let binding = |dim, group| {
        let rows = rows(
            None,
            &GroupLimits::NVIDIA,
            &Demand { dim, group: Some(group), groups: None, most_groups: None, plan: None, arrival: false },
            &Terms::OPENCL,
        );
        rows.into_iter().filter(|row| row.binds).map(|row| row.webgpu).collect::<Vec<_>>()
    };
    assert_eq!(binding(1, [1, 1, 1]), ["maxComputeInvocationsPerWorkgroup"]);
    assert_eq!(binding(1, [256, 1, 1]), ["maxComputeInvocationsPerWorkgroup"]);
    assert_eq!(binding(3, [1, 1, 128]), ["maxComputeWorkgroupSizeZ"]);
}
