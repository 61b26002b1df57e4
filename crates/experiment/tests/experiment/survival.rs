//! What becomes of a value follows from its origin.

use ndrange_experiment::{
    Experiment, Key, Language, Origin, Reading, Setting, Suggestion, Verdict, View, kernel_heads,
};

const OLD: &str = "kernel void old(global int *out) {}";
const NEW: &str = "kernel void new(global int *out) {}";

fn typed(experiment: &Experiment, key: Key, text: &str) -> Experiment {
    let mut edited = experiment.clone();
    edited.set(key, text);
    edited.credit_changes(experiment, Origin::Typed);
    edited
}

fn reloaded(experiment: &Experiment) -> Experiment {
    Experiment::from_link(&experiment.link())
}

fn old_kernel(link: &str) -> Experiment {
    let mut experiment = Experiment::from_link(link);
    experiment.set(Key::Source, OLD);
    experiment
}

fn sizes(experiment: &Experiment) -> String {
    Experiment::default().with_keys_of(experiment, &[Key::Global, Key::Groups, Key::Local]).link()
}

#[test]
fn another_kernel_inherits_only_what_was_typed() {
    let given = old_kernel(r#"global=64x64&local=8x8&options=-DN=4&args=[{"length":9},{"value":1}]"#);
    let fresh = Experiment::from_link("view=code").with_another_kernel(NEW).in_view(View::Code);
    assert!(fresh.wants_launch_guess());
    for origin in [Origin::Link, Origin::HostCode, Origin::File, Origin::Guess] {
        let mut old = given.clone();
        old.set_launch_origin(origin);
        assert_eq!(reloaded(&old).with_another_kernel(NEW).link(), fresh.link(), "{origin:?}");
    }

    let old = typed(&typed(&given, Key::Global, "32x32"), Key::Args, r#"[{"length":9},{"value":7}]"#);
    let new = reloaded(&old).with_another_kernel(NEW);
    assert_eq!(sizes(&new), "global=32x32&local=8x8");
    assert_eq!(new.get(Key::Args), r#"[null,{"value":7}]"#);
    assert!(!new.wants_launch_guess());
}

#[test]
fn a_typed_local_size_takes_no_other_size_along() {
    let new = typed(&old_kernel("global=192x128"), Key::Local, "64").with_another_kernel(NEW);
    assert_eq!((sizes(&new), new.wants_launch_guess()), ("global=1024&local=64".into(), true));
}

#[test]
fn an_emptied_editor_keeps_the_setup_until_another_kernel_comes() {
    let emptied = old_kernel("view=code&global=48&options=-DN=4").with_another_kernel("");
    assert_eq!((sizes(&emptied), emptied.get(Key::Options)), ("global=48".into(), "-DN=4"));
    let new = reloaded(&emptied).with_another_kernel(NEW);
    assert_eq!((new.wants_launch_guess(), new.get(Key::Options)), (true, ""));
}

#[test]
fn an_offset_that_cuda_set_aside_comes_back_with_an_opencl_kernel() {
    let in_cuda = typed(&Experiment::from_link("offset=8"), Key::Global, "96").in_api(Language::Cuda);
    assert_eq!(in_cuda.with_another_kernel(NEW).get(Key::Offset), "8");
}

#[test]
fn a_kernel_that_was_edited_elsewhere_keeps_its_launch() {
    let mut given = Experiment::from_link("global=6x4");
    given.set(Key::Source, "kernel void k(global int *out) { int i = f(); i += 2; out[i] = 1; }");
    let edited = "kernel void k(global int *out)\n{\n  int i = f();\n  i += 2;\n  out[i] = 5;\n}";
    assert_eq!(sizes(&given.clone().with_another_kernel(edited)), "global=6x4");
    assert!(given.with_another_kernel("kernel void k(global int *out) { out[0] = 1; }").wants_launch_guess());
}

#[test]
fn a_launch_that_waits_for_a_kernel_gets_the_first() {
    let waiting = Experiment::from_link("view=code&global=48");
    assert_eq!(sizes(&waiting.with_another_kernel(OLD).with_another_kernel(NEW)), "global=48");
    // Explore's example is for no kernel.
    assert!(Experiment::from_link("global=48").with_another_kernel(NEW).wants_launch_guess());
}

#[test]
fn a_guess_stays_a_guess_in_a_link_and_is_made_anew_after_an_edit() {
    let mut guessed = old_kernel("global=64x64");
    guessed.set_launch_origin(Origin::Guess);
    let mut shared = reloaded(&guessed.without_origins());
    assert_eq!((shared.origin(Setting::Extent), shared.wants_launch_guess()), (Origin::Guess, false));
    shared.release_guesses();
    assert!(shared.wants_launch_guess());
    assert!(!typed(&old_kernel(""), Key::Global, "8").without_origins().link().contains("typed"));
}

#[test]
fn another_api_keeps_the_problem_and_gives_the_sizes_back() {
    for (link, problem, extent) in [
        ("global=1920x1080&local=16x16&fit=pad", [1920, 1080, 1], [1920, 1088, 1]),
        ("global=1000&local=256&fit=split", [1000, 1, 1], [1024, 1, 1]),
        ("global=1000&local=256", [1000, 1, 1], [1024, 1, 1]),
        ("global=40&local=8&offset=960", [40, 1, 1], [40, 1, 1]),
        ("global=24x12&dim=1&nonUniform=true", [24, 1, 1], [256, 1, 1]),
    ] {
        let original = Experiment::from_link(link);
        for api in [Language::Cuda, Language::Wgsl] {
            let switched = reloaded(&original.clone().in_api(api)).without_kernel();
            let plan = Verdict::of(&Reading::of(&switched).settings, None).plan.unwrap();
            assert_eq!((switched.language(), plan.launch().global, plan.extent()), (api, problem, extent), "{link}");
            assert_eq!(switched.in_api(Language::OpenCl).link(), link);
        }
    }
}

#[test]
fn what_host_code_leaves_open_is_guessed_around_what_it_gives() {
    let suited =
        Suggestion { label: String::new(), changes: vec![(Key::Global, "32x32".into()), (Key::Local, "16x16".into())] };
    for (pasted, alone, for_kernel) in [
        ("language=cuda&fit=&local=8x4", "groups=4x4&local=8x4", "groups=2x4&local=8x4"),
        ("language=cuda&fit=&groups=5x3", "groups=5x3&local=16x16", "groups=5x3&local=16x16"),
        ("language=&dim=2&local=16x16", "global=64x64&local=16x16", "global=32x32&local=16x16"),
        ("language=&dim=2&global=48x32", "global=48x32", "global=48x32&local=16x16"),
        ("language=&dim=2&global=50x32", "global=50x32", "global=50x32"),
        ("language=&dim=2", "global=64x64", "global=32x32&local=16x16"),
    ] {
        let earlier = typed(&Experiment::default(), Key::Global, "777");
        let opened = earlier.with_pasted(&Experiment::from_link(pasted));
        assert_eq!(sizes(&opened), alone, "{pasted}");
        assert_eq!(sizes(&opened.with_guessed_launch(Some(&suited))), for_kernel, "{pasted}");
    }
}

#[test]
fn a_launch_in_another_api_leaves_the_kernel_behind() {
    let opened = old_kernel("").with_pasted(&Experiment::from_link("language=cuda&global=8&local=4"));
    assert_eq!((opened.view(), opened.language(), opened.has_source()), (View::Explore, Language::Cuda, false));
    let opened = old_kernel("").with_pasted(&Experiment::from_link("language=&global=8&local=4"));
    assert_eq!((opened.view(), opened.get(Key::Source)), (View::Code, OLD));
}

#[test]
fn kernels_are_named_in_each_language() {
    for (source, names) in [
        (
            "// kernel void no() {}\n__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void a(int x) {}",
            &["a"][..],
        ),
        ("template <int N> __global__ void __launch_bounds__(256) b(int *p) {}\nvoid __global__ c() {}", &["b", "c"]),
        ("@compute @workgroup_size(8, 8)\nfn main(@builtin(global_invocation_id) id: vec3u) {}", &["main"]),
        ("cl_kernel kernel = clCreateKernel(program, name, &error); clSetKernelArg(kernel, 0, sizeof(int), &n);", &[]),
    ] {
        assert_eq!(Vec::from_iter(kernel_heads(source).into_iter().map(|head| head.name)), names);
    }
}
