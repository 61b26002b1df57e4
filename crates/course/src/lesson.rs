//! A lesson and its steps. `docs/course-format.md` has the format.

use std::collections::BTreeMap;

use ndrange_cost::{Goal, Timing, pinned};
use ndrange_experiment::{Experiment, Key, Reading};
use ndrange_measure::Study;
use ndrange_text::{Field, quoted};

use crate::drawing::Drawing;
use crate::lines::Lines;
use crate::mistake::Mistakes;
use crate::probe::Probe;
use crate::section::Section;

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
    /// The exercises whose solutions it shows on purpose.
    pub gives_away: Vec<String>,
    pub ask: String,
    pub probe: Probe,
    pub choices: Vec<Choice>,
    pub explain: String,
    pub drawing: Drawing,
    pub follow_up: Option<FollowUp>,
    /// Its launch is timed with each side so many times as long, so that it need not run at that size to be shown.
    pub timed_scale: u64,
    /// It stands in where there is no GPU to time. Only the built-in lessons have one.
    pub stored_timing: Option<Timing>,
    pub lines: Lines,
}

/// A step's second half: a change for the student to make, once the question is answered.
#[derive(Clone, Debug, PartialEq)]
pub struct FollowUp {
    pub task: String,
    /// The answer to the step's question that shows that the change was made.
    pub answer: String,
    pub explain: String,
}

/// What a step puts where the grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Grid,
    ComputeUnits,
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
        let first_step = fields.iter().position(|field| field.is(Field::HEADING)).unwrap_or(fields.len());
        let (head, body) = fields.split_at(first_step);
        let mut section = Section::new(head, mistakes);
        let name = section.name("name");
        let title = section.text("title");
        let question = section.optional_text("question").map(String::from);
        let line = section.finish().first();

        let mut steps = Vec::<LessonStep>::new();
        for step_fields in body.chunk_by(|_, next| !next.is(Field::HEADING)) {
            let heading = step_fields[0];
            if steps.iter().any(|step| step.name == heading.value) {
                mistakes.add(heading.line, format!("Another step is called {} too.", quoted(heading.value)));
            }
            if let Some(step) = LessonStep::read(Section::new(step_fields, mistakes)) {
                steps.push(step);
            }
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
        let title = section.text("title");
        let text = section.text("text");
        let ask = section.text("ask");
        let explain = section.text("explain");
        let mut setup = read_setup(&mut section);
        let timed_scale = section.parse_optional("timed scale", "a whole number", |text| text.parse().ok());
        let code = section.optional("code").map(|code| code.code());
        let gives_away = section.texts("gives away");
        let show = section.parse_optional("show", Show::NAMES, Show::named);
        let answer = section.required("answer");
        let mut probe = answer.and_then(|field| section.parse(field, "something that a run can answer", Probe::named));
        if let Some(Probe::ItemsPerX(x)) = &mut probe {
            *x = x_of_item(&setup);
        }
        if probe.as_ref().is_some_and(Probe::is_about_subgroups) {
            // The answer is modelled, so the grid beside it must not show the lanes of the student's adapter.
            setup.insert(Key::Engine, "simulator".into());
        }
        let choices = section.at_least_one("choice").into_iter().map(|field| Choice::read(field.value)).collect();
        let may_run = setup.contains_key(&Key::Source) && matches!(show, None | Some(Show::Counts));
        let drawing = Drawing::read(&mut section, probe.as_ref(), may_run);
        let follow_up = section.optional_text("then").map(|task| FollowUp {
            task: task.into(),
            answer: section.text("then answer"),
            explain: section.text("then explain"),
        });
        let lines = section.finish();
        Some(Self {
            name,
            title,
            setup,
            show: show.unwrap_or(Show::Grid),
            text,
            code,
            gives_away,
            ask,
            probe: probe?,
            choices,
            explain,
            drawing,
            follow_up,
            timed_scale: timed_scale.unwrap_or(1),
            stored_timing: None,
            lines,
        })
    }

    /// One group that is coloured by global ID needs no word about groups, which the reader may not have met yet.
    pub fn is_about_groups(&self) -> bool {
        let text = |key| self.setup.get(&key).map(String::as_str);
        text(Key::Global) != text(Key::Local) || text(Key::Colour) != Some("global")
    }
}

/// `None` unless the setup selects an item whose x is in its launch.
fn x_of_item(setup: &BTreeMap<Key, String>) -> Option<u64> {
    let reading = Reading::of(&Experiment::from_pairs(setup.iter().map(|(key, text)| (key.name(), text))));
    let x = reading.item?[0];
    let launch = reading.settings.ok()?.launch;
    (x.checked_sub(launch.offset[0])? < launch.global[0]).then_some(x)
}

/// A step's settings, with its kernel and its baseline.
fn read_setup(section: &mut Section) -> BTreeMap<Key, String> {
    let mut setup = section.required("setup").map(|field| read_keys(field, section.mistakes)).unwrap_or_default();
    if let Some(source) = section.optional("source") {
        setup.insert(Key::Source, source.code());
    }
    if let Some(baseline) = read_baseline(&setup, section) {
        setup.insert(Key::Baseline, baseline);
    }
    setup
}

/// The baseline is the step's kernel and launch, with the changes that `baseline` and `baseline setup` give.
fn read_baseline(setup: &BTreeMap<Key, String>, section: &mut Section) -> Option<String> {
    let mut changes =
        section.optional("baseline setup").map(|field| read_keys(field, section.mistakes)).unwrap_or_default();
    if let Some(source) = section.optional("baseline") {
        changes.insert(Key::Source, source.code());
    }
    if changes.is_empty() {
        return None;
    }
    let pairs = setup.iter().chain(&changes).map(|(key, text)| (key.name(), text));
    Some(pinned(&Experiment::from_pairs(pairs)))
}

/// The keys are as in a link, but unescaped.
fn read_keys(field: Field, mistakes: &mut Mistakes) -> BTreeMap<Key, String> {
    let mut values = BTreeMap::new();
    for pair in field.value.split('&').filter(|pair| !pair.is_empty()) {
        if let Some((name, text)) = pair.split_once('=')
            && let Some(key) = Key::named(name)
        {
            values.insert(key, text.into());
        } else {
            mistakes.add(field.line, format!("{} is not a key of a link with its value.", quoted(pair)));
        }
    }
    values
}

impl Show {
    const NAMES: &str = "schedule, waves, lanes, uneven, counts, occupancy, timing or sweep";

    fn named(name: &str) -> Option<Self> {
        match name {
            "schedule" => Some(Self::ComputeUnits),
            "counts" => Some(Self::Counts),
            "occupancy" => Some(Self::Occupancy),
            "timing" => Some(Self::Timed(Goal::Time)),
            "sweep" => Some(Self::Timed(Goal::Sweep)),
            _ => Study::named(name).map(Self::Study),
        }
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
