//! The counts, against an H100's own and in their own right.

use ndrange_cost::{Rating, verdicts};
use ndrange_engine::{Engine, NoGpu};
use ndrange_experiment::Language;
use ndrange_findings::Counter::*;
use ndrange_findings::{CostModel, Profile};
use ndrange_protocol::Agreement;

use crate::common::{kernel, request};

fn profile(link: &str, source: &str) -> Profile {
    Engine::default().profile(&request(link, source, None), CostModel::default(), false).unwrap()
}

/// As `tests/data/cost-kernels.txt` describes it.
fn profile_of_body(global: &str, local: &str, body: &str) -> Profile {
    let arguments = r#"[{"length":65536,"fill":"index"},{"length":65536},{"value":16}]"#;
    let ids = "int x = get_global_id(0), y = get_global_id(1), lx = get_local_id(0), ly = get_local_id(1);";
    let source = format!("kernel void k(global const float *a, global float *o, int n) {{\n{ids}\n{body}\n}}");
    profile(&format!("global={global}&local={local}&device=h100&args={arguments}"), &source)
}

#[test]
fn the_counts_equal_nsight_computes_or_the_manual_says_why_not() {
    let mut rows =
        include_str!("../../../../tests/data/h100-counters.csv").lines().map(|row| Vec::from_iter(row.split(',')));
    let headings = rows.next().unwrap();
    let mut equal = 0;
    let mut surprises = Vec::new();
    let kernels = include_str!("../../../../tests/data/cost-kernels.txt").lines().filter(|line| line.contains(" | "));
    for (line, recorded) in kernels.zip(rows) {
        let [name, global, local, body] = Vec::from_iter(line.splitn(4, " | "))[..] else { panic!("{line}") };
        let totals = profile_of_body(global, local, body).totals;
        let counted = Vec::from_iter(headings[1..].iter().map(|counter| totals[counter.parse().unwrap()].to_string()));
        let is_explained = include_str!("../../../../docs/cost.md").contains(&format!("`{name}`"));
        assert_eq!(name, recorded[0]);
        let is_equal = counted == recorded[1..];
        if is_equal {
            equal += 1;
        }
        // The manual must name exactly the kernels whose counts differ.
        if is_equal == is_explained {
            surprises.push(format!("{recorded:?}, and here {counted:?}"));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    println!("{equal} kernels have equal counts");
    assert!(equal >= 38);
}

#[test]
fn lanes_meet_again_after_a_branch_a_loop_and_a_call() {
    let source = "int twice(global int *at, int i) { if (i & 1) return 0; return 2 * at[i]; }
        kernel void k(global int *in, global int *out) {
            int i = get_global_id(0), s = 0;
            for (int k = 0; k < i; k++) if (k == i - 1) s += in[k];
            s += i < 16 ? twice(in, i) : twice(in, i - 16);
            out[i] = s;
        }";
    let profile = profile("global=32&local=32", source);
    let count = |number, counter| {
        let (_, counters) = profile.lines.iter().find(|(line, _)| line.number == number).unwrap();
        counters[counter]
    };
    assert_eq!([count(4, GlobalLoadRequests), count(1, GlobalLoadRequests), count(6, GlobalStoreRequests)], [31, 2, 1]);
    assert_eq!([count(1, DivergentBranches), count(6, IdleLanes), profile.most_item_accesses], [2, 0, 3]);
}

#[test]
fn barriers_atomics_arithmetic_and_each_items_work_are_counted() {
    let profile = profile(
        "global=64&local=16",
        &kernel("atomic_inc(out + i % 2); barrier(1);\nfloat f = 0; for (int k = 0; k < i; k++) f = f * 2 + 1;"),
    );
    assert_eq!(
        [Barriers, GlobalAtomics, ContendedAtomics, FloatOperations].map(|counter| profile.totals[counter]),
        [64, 64, 56, 63 * 64]
    );
    let work = Vec::from_iter(profile.work.chunks(4).map(bytemuck::pod_read_unaligned::<u32>));
    assert!(
        work.len() == 64 && work.windows(2).all(|pair| pair[1] - pair[0] == work[1] - work[0]) && work[1] > work[0]
    );
}

#[test]
fn the_model_can_be_changed() {
    let copy = request("global=64&local=64", &kernel("out[i] = 1;"), None);
    let totals = Engine::default().profile(&copy, CostModel { width: 64, sector_bytes: 128 }, false).unwrap().totals;
    assert_eq!([totals[GlobalStoreRequests], totals[GlobalStoreSectors]], [1, 2]);
}

#[test]
fn a_large_launch_is_sampled_and_scaled() {
    let profile = profile(
        "global=4096x4096&local=16x16",
        "int x = get_global_id(0), y = get_global_id(1); out[x * 4096 + y] = in[y * 4096 + x];",
    );
    assert!(profile.is_sampled() && profile.work.is_empty());
    assert_eq!([profile.totals[GlobalStoreRequests], profile.totals[GlobalStoreSectors]], [1 << 19, 1 << 23]);
}

#[test]
fn each_access_gets_its_verdict() {
    for (local, body, expected) in [
        (
            "16x16",
            "o[x * 64 + y] = a[y * 64 + x];",
            &[("reads a: coalesced", Rating::Good), ("writes o: strided by 64", Rating::Poor)][..],
        ),
        (
            "16x16",
            "o[y * 64 + x] = a[y];",
            &[("reads a: shared by lanes", Rating::Good), ("writes o: coalesced", Rating::Good)],
        ),
        (
            "16x16",
            "o[y * 64 + x] = a[y * 64];",
            &[("reads a: shared, but far apart", Rating::Fair), ("writes o: coalesced", Rating::Good)],
        ),
        ("32x32", "local float t[32][32]; t[lx][ly] = 1;", &[("writes t: 32-way bank conflict", Rating::Poor)]),
        (
            "32x1",
            "if (x & 1) o[x * x * 37 % 4093] = 1;",
            &[("lanes diverge", Rating::Poor), ("writes o: scattered", Rating::Poor)],
        ),
        ("32x1", "atomic_inc((global int *)o);", &[("updates o: contended atomic", Rating::Poor)]),
    ] {
        let verdicts = verdicts(&profile_of_body("64x64", local, body), Language::OpenCl.terms());
        assert_eq!(
            Vec::from_iter(verdicts.iter().map(|verdict| (verdict.label.as_str(), verdict.rating))),
            expected,
            "{body}"
        );
    }
}

#[test]
fn longer_rows_are_advised_only_where_they_help_the_whole_tile() {
    for (side, advice) in [(32, "`t[32][33]`"), (8, "No longer row helps")] {
        let body = format!("local float t[{side}][{side}]; t[ly][lx] = 1; barrier(1); o[y * 64 + x] = t[lx][ly];");
        let verdicts = verdicts(&profile_of_body("64x64", &format!("{side}x{side}"), &body), Language::OpenCl.terms());
        assert!(verdicts.iter().any(|verdict| verdict.remedy.contains(advice)), "{verdicts:?}");
    }
}

#[test]
fn outputs_are_compared_with_room_for_rounding() {
    let request_for = |body: &str, link: &str| request(link, &format!("int i = get_global_id(0); {body}"), None);
    let baseline = request_for("out[i] = i / 3.0f;", "global=8");
    let compared = |body: &str, link: &str| {
        pollster::block_on(Engine::default().compare(&request_for(body, link), &baseline, &NoGpu)).unwrap()
    };
    assert_eq!(compared("out[i] = (float)i / 3;", "global=8&local=2"), Agreement::Same);
    assert_eq!(compared("out[i] = i * 0.33333f;", "global=8"), Agreement::WithinRounding);
    assert_eq!(compared("out[i] = i / 3.0f;", "global=16"), Agreement::Unlike);
    assert!(
        matches!(compared("out[i] = i / 3 + 0.0f;", "global=8"), Agreement::Differs { element, .. } if element == "out[1]")
    );
}
