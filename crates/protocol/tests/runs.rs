//! Which run counts as current while the experiment changes.

use ndrange_experiment::{Code, Experiment, NotOnGpu, Problem, Reading, Status};
use ndrange_gpu_work::AdapterLimits;
use ndrange_protocol::{Attempt, Finished, Report, Runs, Task};

fn task(link: &str) -> Task {
    let Reading { settings, kernel, .. } = Reading::of(&Experiment::from_link(link));
    Task::new(&settings, kernel.as_ref(), Some(AdapterLimits::webgpu_default()), Attempt::default())
}

fn finished(task: &Task) -> Finished {
    Finished { task: task.clone(), report: None, not_on_gpu: None }
}

fn runs_after(finished: Finished) -> Runs {
    let mut runs = Runs::default();
    assert!(runs.finish(&finished.task.clone(), finished));
    runs
}

#[test]
fn a_run_stays_current_until_something_that_decides_its_result_changes() {
    let link = "global=64&source=x";
    let runs = runs_after(finished(&task(link)));
    for same in ["colour=group", "item=5", "mode=present", "global=8*8"] {
        assert!(runs.is_fresh(&task(&format!("{link}&{same}"))), "{same}");
    }
    for other in ["global=65", "source=y", "options=-DN", "args=[]", "kernel=k", "check=never", "colour=arrival"] {
        assert!(runs.current(&task(&format!("{link}&{other}"))).is_none(), "{other}");
    }
    for attempt in [Attempt { reruns: 1, device: 0 }, Attempt { reruns: 0, device: 1 }] {
        assert!(!runs.is_fresh(&Task { attempt, ..task(link) }));
    }
}

#[test]
fn a_run_that_was_overtaken_is_dropped_and_an_edit_taken_back_finds_its_run_again() {
    let [first, second] = ["global=2", "global=3"].map(task);
    let mut runs = runs_after(finished(&first));
    assert!(!runs.is_fresh(&second) && runs.last().is_some());
    assert!(!runs.finish(&first, finished(&second)));
    assert!(runs.is_fresh(&first) && runs.count() == 1);
    runs.forget();
    assert!(!runs.is_fresh(&first));
}

#[test]
fn a_kernels_refusal_overrules_a_valid_launch_but_not_a_refused_one() {
    for (link, code) in
        [("global=8&source=x", "CL_BUILD_PROGRAM_FAILURE"), ("global=8&local=3&source=x", "CL_INVALID_WORK_GROUP_SIZE")]
    {
        let task = task(link);
        let verdict =
            task.verdict.clone().overruled(Status::Invalid, Problem::new(Code::ClBuildProgramFailure, ""), None);
        let runs = runs_after(Finished { report: Some(Report::new(verdict).into()), ..finished(&task) });
        assert_eq!((runs.verdict(&task).problems[0].code.name(), runs.is_fresh(&task)), (code, false));
    }
}

#[test]
fn a_failed_gpu_refuses_only_a_launch_that_insists_on_it() {
    for (link, status) in [("engine=gpu", Status::Unsupported), ("engine=auto", Status::Ran)] {
        let runs = runs_after(Finished { not_on_gpu: Some(NotOnGpu::Failed("no".into())), ..finished(&task(link)) });
        assert_eq!((runs.verdict(&task(link)).status, runs.is_fresh(&task(link))), (status, status == Status::Ran));
    }
}

#[test]
fn records_outlast_an_edit_of_the_kernel_but_not_of_the_launch_or_a_rerun() {
    let job = |link| task(link).verdict.job.unwrap();
    let mut runs = Runs::default();
    runs.set_recorded(Some((job("global=8&source=x"), Attempt::default())));
    assert!(runs.has_recorded(&job("global=8&source=y"), Attempt::default()));
    assert!(!runs.has_recorded(&job("global=9&source=x"), Attempt::default()));
    assert!(!runs.has_recorded(&job("global=8&source=x"), Attempt { reruns: 1, device: 0 }));
}
