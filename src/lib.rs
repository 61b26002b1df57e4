//! NDRange Lab for other Rust programs, under the names of its first release. `docs/architecture.md` lists what is
//! offered. The page itself uses the crates in `crates/`.
//!
//! What only moved is re-exported. What was replaced is a thin wrapper around its replacement.

pub use ndrange_content::CONTENT;
pub use ndrange_lab_core::{explain, grid, schedule};
pub use {ndrange_launch as launch, ndrange_text as fields, ndrange_text as text};

pub mod gpu {
    pub use ndrange_gpu::{Adapter, Gpu, LoadedKernel, Recorder, Timer, TimerOptions};
    pub use ndrange_measure::{Bench, Clock, Output, TimedLaunch, Work};
    pub use ndrange_trace::{AdapterLimits, BATCH_ITEMS, GpuError, MAX_GROUPS_PER_AXIS, dispatches};
}

pub mod trace {
    pub use ndrange_trace::*;

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Argument {
        Value(Vec<u8>),
        Buffer(Vec<u8>),
        Local(u32),
    }

    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct KernelRun {
        pub buffers: Vec<Option<Vec<u8>>>,
        pub printed: String,
        pub findings: Vec<Finding>,
    }

    impl From<ndrange_trace::Argument> for Argument {
        fn from(argument: ndrange_trace::Argument) -> Self {
            match argument {
                ndrange_trace::Argument::Value(bytes) => Self::Value(bytes),
                ndrange_trace::Argument::Buffer(bytes) | ndrange_trace::Argument::Image(bytes, _) => {
                    Self::Buffer(bytes.to_vec())
                }
                ndrange_trace::Argument::Local(bytes) => Self::Local(bytes),
            }
        }
    }

    impl From<ndrange_trace::KernelRun> for KernelRun {
        fn from(ndrange_trace::KernelRun { buffers, printed, findings, .. }: ndrange_trace::KernelRun) -> Self {
            Self {
                buffers: buffers.iter().map(|buffer| buffer.as_ref().map(Bytes::to_vec)).collect(),
                printed,
                findings,
            }
        }
    }
}

pub mod experiment {
    use ndrange_lab_core::experiment as current;
    pub use ndrange_lab_core::experiment::{
        Check, EXAMPLES, Echo, EngineChoice as Engine, Example, Job, Key, NotOnGpu, Reading, Settings, Status,
        Suggestion, compute_instead,
    };

    use crate::CONTENT;
    use crate::gpu::AdapterLimits;
    use crate::launch::Plan;
    use crate::lessons::Place;

    /// An experiment that knows the project's own lessons.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Experiment(current::Experiment);

    impl Experiment {
        pub fn from_link(fragment: &str) -> Self {
            Self(CONTENT.course.attach(current::Experiment::from_link(fragment)))
        }

        pub fn from_pairs<Name: AsRef<str>, Text: Into<String>>(pairs: impl IntoIterator<Item = (Name, Text)>) -> Self {
            Self(CONTENT.course.attach(current::Experiment::from_pairs(pairs)))
        }

        pub fn at(Place { lesson, step }: Place) -> Self {
            Self(CONTENT.course.experiment_at(ndrange_lab_core::content::Place { lesson, step }))
        }

        pub fn place(&self) -> Option<Place> {
            CONTENT.course.place_of(self).map(Place::from).filter(|place| place.lesson < crate::lessons::LESSONS.len())
        }

        pub fn without_lesson(&self) -> Self {
            Self(self.0.without_lesson())
        }

        pub fn set(&mut self, key: Key, text: impl Into<String>) {
            self.0.set(key, text);
            self.0 = CONTENT.course.attach(std::mem::take(&mut self.0));
        }

        pub fn apply(&mut self, suggestion: &Suggestion) {
            self.0.apply(suggestion);
        }
    }

    impl std::ops::Deref for Experiment {
        type Target = current::Experiment;

        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Problem {
        pub code: String,
        pub number: Option<i32>,
        pub message: String,
        pub line: Option<u32>,
    }

    impl From<current::Problem> for Problem {
        fn from(current::Problem { code, message, line }: current::Problem) -> Self {
            Self { code: code.name().into(), number: code.number(), message, line }
        }
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Verdict {
        pub status: Status,
        pub problems: Vec<Problem>,
        pub fixes: Vec<Suggestion>,
        pub plan: Option<Plan>,
        pub job: Option<Job>,
        pub(crate) current: current::Verdict,
    }

    impl Verdict {
        pub fn of(settings: &Result<Settings, Vec<current::Problem>>, adapter: Option<&AdapterLimits>) -> Self {
            let current = current::Verdict::of(settings, adapter);
            let current::Verdict { status, problems, fixes, plan, job } = current.clone();
            Self { status, problems: problems.into_iter().map(Problem::from).collect(), fixes, plan, job, current }
        }
    }
}

pub mod measure {
    use std::rc::Rc;

    use ndrange_measure::Measurement;
    pub use ndrange_measure::{Comparison, MAX_UNEVEN_ITEMS, Point, Spread, Study, UnevenSetup, Way, compare, period};

    use crate::gpu::{Bench, Clock, Gpu, GpuError, TimerOptions};
    use crate::launch::GroupLimits;

    pub type Observer<'a> = &'a dyn Fn(&Report) -> bool;

    /// Programs build a report field by field, so its wrapper needs the same fields.
    macro_rules! report {
        ($($field:ident: $ty:ty,)*) => {
            #[derive(Clone, Debug, PartialEq)]
            pub struct Report { $(pub $field: $ty,)* }

            impl From<Measurement> for Report {
                fn from(Measurement { $($field,)* }: Measurement) -> Self {
                    Self { $($field,)* }
                }
            }

            impl Report {
                pub(crate) fn current(&self) -> Measurement {
                    let Self { $($field,)* } = self.clone();
                    Measurement { $($field,)* }
                }
            }
        };
    }

    report! {
        study: Study,
        adapter: String,
        software: bool,
        clock: Clock,
        points: Vec<Point>,
        held: u32,
        recorded_width: Option<u32>,
        uneven: UnevenSetup,
        null_local: u32,
        written_beyond: u32,
        progress: f64,
        source: Option<String>,
    }

    impl Report {
        pub fn new(study: Study, clock: Clock) -> Self {
            Measurement::new(study, clock).into()
        }

        pub fn stored(study: Study) -> Option<Self> {
            crate::CONTENT.stored_run(study).cloned().map(Self::from)
        }

        pub fn from_text(text: &str) -> Option<Self> {
            Measurement::from_text(text).map(Self::from)
        }

        pub fn to_text(&self) -> String {
            self.current().to_text()
        }

        pub fn is_finished(&self) -> bool {
            self.current().is_finished()
        }

        pub fn period(&self) -> Option<u32> {
            self.current().period()
        }

        pub fn spread_at(&self, x: u32) -> Option<Spread> {
            self.current().spread_at(x)
        }

        pub fn compare_ways(&self, way: Way, baseline: Way) -> Option<Comparison> {
            self.current().compare_ways(way, baseline)
        }

        pub fn conclusion(&self) -> Vec<String> {
            self.current().conclusion()
        }

        pub fn method(&self) -> String {
            self.current().method()
        }

        pub fn samples(&self) -> Vec<[String; 6]> {
            self.current().samples()
        }
    }

    pub async fn measure(
        gpu: Rc<Gpu>,
        study: (Study, UnevenSetup),
        limits: GroupLimits,
        options: TimerOptions,
        observer: Observer<'_>,
    ) -> Result<Report, GpuError> {
        ndrange_gpu::measure(gpu, study, limits, options, &|so_far| observer(&so_far.clone().into()))
            .await
            .map(Report::from)
    }

    pub async fn measure_on(
        bench: &mut impl Bench,
        report: Report,
        limits: GroupLimits,
        observer: Observer<'_>,
    ) -> Result<Report, GpuError> {
        ndrange_measure::measure_on(bench, report.current(), limits, &|so_far| observer(&so_far.clone().into()))
            .await
            .map(Report::from)
    }
}

pub mod lessons {
    use std::sync::LazyLock;

    use ndrange_lab_core::content::{self as current, LessonStep, Probe};
    pub use ndrange_lab_core::content::{Answer, Show, Term};

    use crate::CONTENT;
    use crate::experiment::{Key, Verdict};
    use crate::launch::Ids;
    use crate::measure::Report;
    use crate::schedule::Schedule;
    use crate::trace::Trace;

    pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
        let step = |step: &'static LessonStep| Step { name: &step.name, current: step };
        let lesson = |current::Lesson { name, title, question, steps }: &'static current::Lesson| Lesson {
            name,
            title,
            question: question.as_deref(),
            steps: steps.iter().map(step).collect(),
        };
        // `Evidence` here has nothing to answer a question about cost with. Those lessons' files come last.
        let is_about_cost = |step: &LessonStep| matches!(step.show, Show::Counts | Show::Occupancy | Show::Timed(_));
        CONTENT.course.lessons.iter().take_while(|lesson| !lesson.steps.iter().any(is_about_cost)).map(lesson).collect()
    });

    pub struct Lesson {
        pub name: &'static str,
        pub title: &'static str,
        pub question: Option<&'static str>,
        pub steps: Vec<Step>,
    }

    pub struct Step {
        pub name: &'static str,
        current: &'static LessonStep,
    }

    pub struct Choice {
        pub value: &'static str,
        pub rebuttal: Option<&'static str>,
    }

    impl Step {
        pub fn field(&self, name: &'static str) -> &'static str {
            match name {
                "title" => &self.current.title,
                "text" => &self.current.text,
                "ask" => &self.current.ask,
                "answer" => self.current.probe.name(),
                "explain" => &self.current.explain,
                _ => "",
            }
        }

        /// Those that every step has.
        pub fn field_names(&self) -> impl Iterator<Item = &'static str> {
            ["title", "setup", "text", "ask", "answer", "choice", "explain"].into_iter()
        }

        pub fn code(&self) -> Option<String> {
            self.current.code.clone()
        }

        pub fn settings(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
            self.current.setup.iter().map(|(key, text)| (key.name(), text.as_str()))
        }

        pub fn setting(&self, name: &str) -> Option<&'static str> {
            self.current.setup.get(&Key::named(name)?).map(String::as_str)
        }

        pub fn show(&self) -> Show {
            self.current.show
        }

        pub fn choices(&self) -> impl Iterator<Item = Choice> {
            self.current
                .choices
                .iter()
                .map(|choice| Choice { value: &choice.value, rebuttal: choice.rebuttal.as_deref() })
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Place {
        pub lesson: usize,
        pub step: usize,
    }

    impl From<current::Place> for Place {
        fn from(current::Place { lesson, step }: current::Place) -> Self {
            Self { lesson, step }
        }
    }

    impl Place {
        fn current(self) -> current::Place {
            current::Place { lesson: self.lesson, step: self.step }
        }

        pub fn all() -> impl Iterator<Item = Self> {
            CONTENT.course.places().map(Self::from).filter(|place| place.lesson < LESSONS.len())
        }

        pub fn named(lesson: &str, step: &str) -> Option<Self> {
            crate::experiment::Experiment::from_pairs([("lesson", lesson), ("step", step)]).place()
        }

        pub fn lesson(self) -> &'static Lesson {
            &LESSONS[self.lesson]
        }

        pub fn step(self) -> &'static Step {
            &self.lesson().steps[self.step]
        }

        pub fn next(self) -> Option<Self> {
            Self::all().skip_while(|place| *place != self).nth(1)
        }
    }

    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Progress(current::Progress);

    impl Progress {
        pub fn read(text: &str) -> Option<Self> {
            current::Progress::read(text).map(Self)
        }

        pub fn text(&self) -> String {
            self.0.text()
        }

        pub fn has(&self, place: Place) -> bool {
            self.0.has(&CONTENT.course, place.current())
        }

        pub fn add(&mut self, place: Place) {
            self.0.add(&CONTENT.course, place.current());
        }

        pub fn merge(&mut self, other: Self) {
            self.0.merge(other.0);
        }
    }

    pub struct Evidence<'a> {
        pub verdict: &'a Verdict,
        pub run: Option<(&'a Trace, Ids)>,
        pub schedule: Option<&'a Schedule>,
        pub report: Option<&'a Report>,
        /// The kind of the first finding of a checked kernel; empty if there is none.
        pub finding: Option<&'a str>,
    }

    pub fn answer(probe: &str, &Evidence { verdict, run, schedule, report, finding }: &Evidence) -> Option<Answer> {
        let (measurement, finding) = (report.map(Report::current), finding.map(|kind| kind.parse().ok()));
        let verdict = &verdict.current;
        Probe::named(probe)?.answer(&current::Evidence {
            verdict,
            run,
            schedule,
            measurement: measurement.as_ref(),
            cost: Default::default(),
            element: &|_, _| None,
            finding,
        })
    }

    pub fn glossary() -> impl Iterator<Item = Term> {
        CONTENT.glossary.iter().cloned()
    }
}
