//! The engine for other Rust programs, under the names of NDRange Lab's first release. `docs/architecture.md` lists
//! what is offered. The worker itself uses `ndrange_engine`.
//!
//! What only moved is re-exported. What was replaced is a thin wrapper around its replacement.

pub use ndrange_compiler as compiler;

pub mod paste {
    pub use ndrange_engine::read_pasted as read;
    pub use ndrange_lab_core::protocol::Pasted as Reading;
}

pub mod simulator {
    use ndrange_launch::Ids;
    pub use ndrange_trace::Focus;

    pub struct Region {
        pub name: String,
        pub is_local: bool,
        pub length: u32,
        pub element_bytes: u32,
        pub writes: Vec<u8>,
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct Touch {
        pub item: Ids,
        pub region: usize,
        pub index: u32,
        pub line: u32,
        pub verb: &'static str,
    }

    #[derive(PartialEq)]
    pub struct Row {
        pub line: u32,
        pub turn: u32,
        pub access: Option<(usize, &'static str)>,
        pub lanes: Vec<Option<u32>>,
    }

    pub struct Moment {
        pub line: u32,
        pub stop: &'static str,
        pub variables: Vec<(String, String)>,
        pub local_writes: usize,
    }

    #[derive(Default)]
    pub struct Inspection {
        pub regions: Vec<Region>,
        pub by_item: Vec<Touch>,
        pub of_element: Vec<Touch>,
        pub subgroup: Vec<Ids>,
        pub rows: Vec<Row>,
        pub moments: Vec<Moment>,
        pub local_writes: Vec<(usize, u32, String)>,
        pub cut: Vec<&'static str>,
    }

    impl From<ndrange_trace::Inspection> for Inspection {
        fn from(found: ndrange_trace::Inspection) -> Self {
            let region = |ndrange_trace::Region { name, is_local, length, element_bytes, writes, .. }| Region {
                name,
                is_local,
                length,
                element_bytes,
                writes: writes.to_vec(),
            };
            let touch = |ndrange_trace::Visit { item, region, index, line, verb }| Touch {
                item,
                region,
                index,
                line,
                verb: verb.word(),
            };
            let row = |ndrange_trace::LaneRow { line, turn, access, lanes }| Row {
                line,
                turn,
                access: access.map(|(region, verb)| (region, verb.word())),
                lanes,
            };
            let moment = |ndrange_trace::Moment { line, stop, variables, local_writes }| Moment {
                line,
                stop: stop.into(),
                variables,
                local_writes,
            };
            Self {
                regions: found.regions.into_iter().map(region).collect(),
                by_item: found.by_item.into_iter().map(touch).collect(),
                of_element: found.of_element.into_iter().map(touch).collect(),
                subgroup: found.subgroup,
                rows: found.rows.into_iter().map(row).collect(),
                moments: found.moments.into_iter().map(moment).collect(),
                local_writes: found.local_writes,
                cut: found.cut.into_iter().map(Into::into).collect(),
            }
        }
    }
}

pub mod workbench {
    use std::ops::ControlFlow;

    use ndrange_engine::{Budgets, Engine};
    use ndrange_lab::experiment::{Problem, Status};
    use ndrange_lab::trace::{Argument, KernelRun};
    use ndrange_lab_core::experiment::{Check, EngineChoice, Experiment, Key, Verdict};
    use ndrange_lab_core::protocol::{Observers, Report, Request};
    pub use ndrange_lab_core::protocol::{Parameter, Spec};
    use ndrange_launch::Range;
    use ndrange_trace::{AdapterLimits, Bytes, Diagnostic, GpuError, GpuProgram, GpuRun};

    use crate::simulator::{Focus, Inspection};

    pub struct Host<'a> {
        pub adapter: Option<&'a AdapterLimits>,
        pub group_steps: u64,
        pub gpu_steps: u32,
        pub progress: &'a dyn Fn(u32),
    }

    impl<'a> Host<'a> {
        pub fn new(adapter: Option<&'a AdapterLimits>) -> Self {
            let Budgets { simulator, gpu_steps } = Budgets::default();
            Self { adapter, group_steps: simulator.group_steps, gpu_steps, progress: &|_| {} }
        }

        fn budgets(&self) -> Budgets {
            Budgets { gpu_steps: self.gpu_steps, ..Budgets::default().with_group_steps(self.group_steps) }
        }

        fn request(&self, experiment: &Experiment) -> Result<Request, Box<Answer>> {
            let unreadable = |problem| {
                Box::new(Answer::of(
                    String::new(),
                    Report::new(Verdict::refusal(Status::Unreadable, vec![problem], Vec::new())),
                ))
            };
            let request = Request::of(experiment, self.adapter.copied()).map_err(unreadable)?;
            Ok(Request { observers: Observers { history: false, ..request.observers }, ..request })
        }
    }

    impl ndrange_engine::Host for Host<'_> {
        fn progress(&self, done: u32) -> ControlFlow<()> {
            (self.progress)(done);
            ControlFlow::Continue(())
        }
    }

    pub trait OnGpu: AsyncFn(GpuProgram) -> Result<Vec<Bytes>, String> {}

    impl<F: AsyncFn(GpuProgram) -> Result<Vec<Bytes>, String>> OnGpu for F {}

    struct HostWithGpu<'a, F> {
        host: Host<'a>,
        on_gpu: F,
    }

    impl<F: OnGpu> ndrange_engine::Host for HostWithGpu<'_, F> {
        fn progress(&self, done: u32) -> ControlFlow<()> {
            self.host.progress(done)
        }

        async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
            let bindings = program.bindings.clone();
            GpuRun { bindings, outputs: (self.on_gpu)(program).await.map_err(GpuError::Refused) }
        }
    }

    #[derive(Default)]
    pub struct Answer {
        pub refusal: Option<(Status, Vec<Problem>)>,
        pub source: String,
        pub wrapper: Option<String>,
        pub diagnostics: Vec<Diagnostic>,
        pub kernels: Vec<String>,
        pub kernel: Option<String>,
        pub parameters: Vec<Parameter>,
        pub specs: Vec<Spec>,
        pub range: Option<Range>,
        pub arguments: Vec<Argument>,
        pub wgsl: Option<(String, Vec<u32>)>,
        pub not_on_gpu: Option<Problem>,
        pub run: KernelRun,
        pub unchecked: Option<&'static str>,
        pub disagreement: Option<String>,
    }

    impl Answer {
        fn of(source: String, report: Report) -> Self {
            let Verdict { status, problems, .. } = report.verdict;
            Self {
                refusal: (status != Status::Ran).then(|| (status, problems.into_iter().map(Problem::from).collect())),
                source,
                wrapper: report.wrapper,
                diagnostics: report.diagnostics,
                kernels: report.kernels,
                kernel: report.kernel,
                parameters: report.parameters,
                specs: report.specs,
                range: report.range,
                arguments: report.arguments.into_iter().map(Argument::from).collect(),
                wgsl: report.wgsl.map(|shader| (shader.text, shader.lines)),
                not_on_gpu: report.not_on_gpu.map(Problem::from),
                run: report.run.into(),
                unchecked: report.unchecked.map(|unchecked| unchecked.reason()),
                disagreement: report.disagreement,
            }
        }
    }

    pub async fn answer(experiment: &Experiment, host: Host<'_>, on_gpu: impl OnGpu) -> Answer {
        let request = match host.request(experiment) {
            Ok(request) => request,
            Err(answer) => return *answer,
        };
        let report = Engine::with_budgets(host.budgets()).run(&request, &HostWithGpu { host, on_gpu }).await;
        Answer::of(request.source.text, report)
    }

    pub fn simulated(experiment: &Experiment, host: &Host) -> Answer {
        let simulate = |request: Request| {
            let request = Request { observers: Observers { check: Check::Always, history: false }, ..request };
            let report = Engine::default().simulate(&request, host.budgets());
            Answer::of(request.source.text, report)
        };
        host.request(experiment).map_or_else(|answer| *answer, simulate)
    }

    pub fn inspect(experiment: &Experiment, host: &Host, focus: Focus) -> Option<Inspection> {
        Engine::with_budgets(host.budgets())
            .inspect(&host.request(experiment).ok()?, &focus, host)
            .map(Inspection::from)
    }

    pub fn host_program(experiment: &Experiment, adapter: Option<&AdapterLimits>) -> Result<String, String> {
        let mut experiment = experiment.clone();
        experiment.set(Key::Engine, EngineChoice::Simulator.key());
        Engine::default().host_program(&Request::of(&experiment, adapter.copied()).map_err(|problem| problem.message)?)
    }
}

pub mod exercises {
    use ndrange_engine::Engine;
    use ndrange_lab::CONTENT;
    use ndrange_lab::experiment::Experiment;
    use ndrange_lab_core::content::{self as current, WrongAnswer};
    use ndrange_lab_core::protocol::{self, Grade};
    use ndrange_launch::Ids;

    pub struct Exercise(&'static current::Exercise);

    #[derive(Debug)]
    pub struct Outcome {
        pub link: String,
        pub title: String,
        pub failure: Option<Failure>,
    }

    #[derive(Debug)]
    pub struct Failure {
        pub reason: &'static str,
        pub message: String,
        pub element: Option<(String, u32)>,
        pub item: Option<Ids>,
    }

    pub fn exercises() -> impl Iterator<Item = Exercise> {
        CONTENT.course.exercises.iter().map(Exercise)
    }

    /// Each exercise's wrong answers, as its file has them.
    static WRONG_ANSWERS: std::sync::LazyLock<Vec<(&str, String)>> = std::sync::LazyLock::new(|| {
        let line = |WrongAnswer { reason, old, new }: &WrongAnswer| format!("{} | {old} => {new}", reason.name());
        CONTENT
            .course
            .exercises
            .iter()
            .flat_map(|own| own.wrong_answers.iter().map(move |wrong| (&*own.name, line(wrong))))
            .collect()
    });

    impl Exercise {
        pub fn field(&self, name: &'static str) -> &'static str {
            self.all(name).next().unwrap_or_default()
        }

        pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'static str> {
            let own = self.0;
            let values: Vec<&'static str> = match name {
                "name" => vec![&own.name],
                "title" => vec![&own.title],
                "task" => vec![&own.task],
                "needs" if own.needs_local_memory => vec!["local memory"],
                "starter fails" => vec![own.starter_fails.name()],
                "hint" => own.hints.iter().map(String::as_str).collect(),
                "wrong" => {
                    WRONG_ANSWERS.iter().filter(|(of, _)| *of == own.name).map(|(_, line)| line.as_str()).collect()
                }
                _ => Vec::new(),
            };
            values.into_iter()
        }

        /// `starter` or `reference`.
        pub fn source(&self, name: &'static str) -> String {
            if name == "starter" { &self.0.starter } else { &self.0.reference }.clone()
        }

        pub fn launches(&self) -> impl Iterator<Item = Experiment> {
            self.0.launches.iter().map(|launch| Experiment::from_link(&launch.link()))
        }

        pub fn grade(&self, source: &str) -> Vec<Outcome> {
            let failure = |protocol::Failure { reason, message, element, item, .. }| Failure {
                reason: reason.name(),
                message,
                element,
                item,
            };
            let outcome =
                |grade: Grade| Outcome { link: grade.link, title: grade.title, failure: grade.failure.map(failure) };
            Engine::default().grade(self.0, source).into_iter().map(outcome).collect()
        }
    }
}
