//! A lesson and its steps. `docs/course-format.md` has the format.

use std::collections::BTreeMap;

use ndrange_cost::{Goal, Timing, pinned};
use ndrange_experiment::{Experiment, Key};
use ndrange_measure::Study;
use ndrange_text::{Field, quoted};

use crate::probe::Probe;
use crate::section::{Lines, Mistakes, Section};

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    /// It never changes, since links and saved progress hold it.
    pub name: String,
    pub title: String,
    /// A question for the first screen.
    pub question: Option<String>,
    /// There is at least one.
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonStep {
    pub name: String,
    pub title: String,
    /// The explorer's settings, with the step's kernel if it has one.
    pub setup: BTreeMap<Key, String>,
    pub show: Show,
    pub text: String,
    pub code: Option<String>,
    pub ask: String,
    pub probe: Probe,
    pub choices: Vec<Choice>,
    pub explain: String,
    /// Whether the question is drawn as the turns of a loop, for a reader who has not met a launch yet.
    pub draws_loop: bool,
    pub sequel: Option<Sequel>,
    /// Its launch is timed with each side so many times as long, so that it need not run at that size to be shown.
    pub timed_scale: u64,
    /// It stands in where there is no GPU to time. Only the built-in lessons have one.
    pub stored_timing: Option<Timing>,
    pub lines: Lines,
}

/// A step's second half: a change for the student to make, once the question is answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Sequel {
    pub task: String,
    /// The answer to the step's question that shows that the change was made.
    pub answer: String,
    pub explain: String,
}

/// What a step puts where the grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Grid,
    Schedule,
    Study(Study),
    Counts,
    Occupancy,
    Timed(Goal),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub value: String,
    /// Why someone might pick it, and why it is wrong. Shown only if the run disagrees with it.
    pub rebuttal: Option<String>,
}

impl Lesson {
    pub(crate) fn read(fields: &[Field], mistakes: &mut Mistakes) -> Option<Self> {
        let head = &fields[..fields.iter().position(|field| field.is(Field::HEADING)).unwrap_or(fields.len())];
        let mut section = Section::new(head, mistakes);
        let name = section.name("name");
        let title = section.text("title");
        let question = section.optional("question").map(|question| question.value.into());
        let line = section.finish().first();

        let mut steps = Vec::<LessonStep>::new();
        for part in fields[head.len()..].chunk_by(|_, next| !next.is(Field::HEADING)) {
            if steps.iter().any(|step| step.name == part[0].value) {
                mistakes.add(part[0].line, format!("Another step is called {} too.", quoted(part[0].value)));
            }
            steps.extend(LessonStep::read(Section::new(part, mistakes)));
        }
        if steps.is_empty() {
            mistakes.add(line, "This lesson has no step. Each starts with a line such as “## first”.");
            return None;
        }
        Some(Self { name: name?, title, question, steps })
    }
}

impl LessonStep {
    fn read(mut section: Section) -> Option<Self> {
        let name = section.text(Field::HEADING);
        let [title, text, ask, explain] = ["title", "text", "ask", "explain"].map(|name| section.text(name));
        let mut setup = section.required("setup").map(|field| setup(field, section.mistakes)).unwrap_or_default();
        setup.extend(section.optional("source").map(|source| (Key::Source, source.code())));
        if let Some(baseline) = baseline(&setup, &mut section) {
            setup.insert(Key::Baseline, baseline);
        }
        let timed_scale = section
            .optional("timed scale")
            .and_then(|field| section.read(field, "a whole number", |text| text.parse().ok()))
            .unwrap_or(1);
        let code = section.optional("code").map(|code| code.code());
        let show = section.optional("show").and_then(|field| {
            section.read(field, "schedule, waves, lanes, uneven, counts, occupancy, timing or sweep", Show::named)
        });
        let probe = section
            .required("answer")
            .and_then(|field| section.read(field, "something that a run can answer", Probe::named));
        let choices = section.at_least_one("choice").into_iter().map(|field| Choice::read(field.value)).collect();
        let draws_loop = section
            .optional("draw")
            .and_then(|field| section.read(field, "“loop”", |figure| (figure == "loop").then_some(())))
            .is_some();
        let sequel = section.optional("then").map(|task| Sequel {
            task: task.value.into(),
            answer: section.text("then answer"),
            explain: section.text("then explain"),
        });
        let lines = section.finish();
        let show = show.unwrap_or(Show::Grid);
        Some(Self {
            name,
            title,
            setup,
            show,
            text,
            code,
            ask,
            probe: probe?,
            choices,
            explain,
            draws_loop,
            sequel,
            timed_scale,
            stored_timing: None,
            lines,
        })
    }
}

/// The keys are as in a link, but unescaped.
fn setup(field: Field, mistakes: &mut Mistakes) -> BTreeMap<Key, String> {
    let mut values = BTreeMap::new();
    for pair in field.value.split('&').filter(|pair| !pair.is_empty()) {
        match pair.split_once('=').and_then(|(name, text)| Some((Key::named(name)?, text))) {
            Some((key, text)) => drop(values.insert(key, text.into())),
            None => mistakes.add(field.line, format!("{} is not a key of a link with its value.", quoted(pair))),
        }
    }
    values
}

/// It is the step's own kernel and launch, but for its `baseline` and its `baseline setup`.
fn baseline(own: &BTreeMap<Key, String>, section: &mut Section) -> Option<String> {
    let mut changes =
        section.optional("baseline setup").map(|field| setup(field, section.mistakes)).unwrap_or_default();
    changes.extend(section.optional("baseline").map(|source| (Key::Source, source.code())));
    let pairs = own.iter().chain(&changes).map(|(key, text)| (key.name(), text));
    (!changes.is_empty()).then(|| pinned(&Experiment::from_pairs(pairs)))
}

impl Show {
    fn named(name: &str) -> Option<Self> {
        let study = Study::ALL.into_iter().find(|study| study.key() == name);
        let others = [
            ("schedule", Self::Schedule),
            ("counts", Self::Counts),
            ("occupancy", Self::Occupancy),
            ("timing", Self::Timed(Goal::Time)),
            ("sweep", Self::Timed(Goal::Sweep)),
        ];
        study.map(Self::Study).or_else(|| Some(others.into_iter().find(|(own, _)| *own == name)?.1))
    }

    /// Whether the figure has an answer only once it has been timed.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Study(_) | Self::Timed(_))
    }
}

impl Choice {
    fn read(line: &str) -> Self {
        match line.split_once(" | ") {
            Some((value, rebuttal)) => Self { value: value.into(), rebuttal: Some(rebuttal.into()) },
            None => Self { value: line.into(), rebuttal: None },
        }
    }
}

impl LessonStep {
    /// One group that is coloured by global ID needs no word about groups, which the reader may not have met yet.
    pub fn is_about_groups(&self) -> bool {
        let text = |key| self.setup.get(&key).map(String::as_str);
        text(Key::Global) != text(Key::Local) || text(Key::Colour) != Some("global")
    }
}
