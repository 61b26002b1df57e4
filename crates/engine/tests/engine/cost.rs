//! The counts, against an H100's own and in their own right.

use ndrange_cost::{Change, Rating, changes, verdicts};
use ndrange_engine::{Engine, NoGpu};
use ndrange_experiment::Language;
use ndrange_findings::Counter::*;
use ndrange_findings::{CostModel, CostSite, Counters, Profile};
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
fn longer_rows_are_advised_only_where_they_help_both_the_access_and_the_whole_tile() {
    let mut advised = 0;
    for (side, columns) in [(32, 32), (16, 16), (16, 17), (16, 18), (8, 8), (8, 9)] {
        let profile_with = |columns: u32| {
            let body =
                format!("local float t[{side}][{columns}]; t[ly][lx] = 1; barrier(1); o[y * 64 + x] = t[lx][ly];");
            profile_of_body("64x64", &format!("{side}x{side}"), &body)
        };
        let conflicts = |counters: &Counters| counters.sum(&[LocalLoadConflicts, LocalStoreConflicts]);
        let before = profile_with(columns);
        for verdict in verdicts(&before, Language::OpenCl.terms()) {
            let Some((_, rest)) = verdict.remedy.split_once(&format!("`t[{side}][")) else { continue };
            let after = profile_with(rest.split(']').next().unwrap().parse().unwrap());
            let verb =
                |site: &CostSite| site.access.as_ref().filter(|access| access.is_local).map(|access| access.verb);
            let site = after.sites.iter().find(|site| verb(site) == verb(&verdict.site)).unwrap();
            assert!(conflicts(&site.counters) < conflicts(&verdict.site.counters), "{verdict:?}");
            assert!(conflicts(&after.totals) < conflicts(&before.totals), "{verdict:?}");
            advised += 1;
        }
    }
    assert_eq!(advised, 5);
}

#[test]
fn no_step_of_the_ladder_of_products_is_painted_as_worse_than_an_earlier_one() {
    let source = include_str!("../../../../tests/data/products.cu");
    let launches = [
        "kernel=naive&groups=4x4&local=32x32",
        "kernel=coalesced&groups=4x4&local=32x32",
        "kernel=tiled&groups=4x4&local=32x32",
        "kernel=columns&groups=2x2&local=512",
        "kernel=registers&groups=2x2&local=256",
        "kernel=vectors&groups=2x2&local=256",
    ];
    let arguments = r#"args=[{"value":128},{"length":16384},{"length":16384},{"length":16384}]"#;
    let profiles = launches.map(|launch| {
        let request = request(&format!("{launch}&{arguments}"), source, None);
        Engine::default().profile(&request, CostModel::default(), true).unwrap()
    });
    for (step, later) in profiles.iter().enumerate() {
        for earlier in &profiles[..step] {
            let changes = changes(later, earlier);
            assert!(changes.contains(&Some(Change::Better)) && !changes.contains(&Some(Change::Worse)), "{step}");
        }
    }
    assert_eq!(changes(&profiles[0], &profiles[1])[0], Some(Change::Worse));
}

#[test]
fn a_copy_in_vectors_and_one_with_more_work_for_each_item_are_not_painted_as_worse() {
    let plain = profile_of_body("64x64", "32x1", "o[y * 64 + x] = o[y * 64 + x] + 1;");
    for body in [
        "((global float4 *)o)[y * 64 + x] = ((global float4 *)o)[y * 64 + x] + 1;",
        "for (int k = 0; k < 4; k++) o[(4 * y + k) * 64 + x] += 1;",
    ] {
        assert!(!changes(&profile_of_body("64x16", "32x1", body), &plain).contains(&Some(Change::Worse)), "{body}");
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
