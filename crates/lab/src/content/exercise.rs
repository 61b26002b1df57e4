//! An exercise. `docs/exercises.md` has the format.

use ndrange_text::quoted;
use ndrange_trace::Category;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::section::{Mistakes, Section};
use crate::cost::Figure;
use crate::experiment::{Experiment, Key};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Exercise {
    /// It never changes, since links and saved work hold it.
    pub name: String,
    pub title: String,
    pub task: String,
    pub hints: Vec<String>,
    /// Each with its arguments, but without a source. There is at least one, and the first is the one that opens.
    pub launches: Vec<Experiment>,
    pub starter: String,
    pub reference: String,
    /// Whether right numbers fail if they did not go through local memory.
    pub needs_local_memory: bool,
    /// The work-item functions that an answer must call.
    pub needs_calls: Vec<String>,
    pub budgets: Vec<Budget>,
    /// How far a float may be off, as a share of the larger of the right value and 1.
    pub tolerance: f64,
    pub starter_fails: Reason,
    pub wrong_answers: Vec<WrongAnswer>,
}

/// The most that an answer may cost, on every launch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Budget {
    pub figure: Figure,
    pub most: f64,
    /// What is wrong with an answer that costs more.
    pub words: String,
}

impl Budget {
    fn read(line: &str) -> Option<Self> {
        let ((figure, most), words) =
            line.split_once(" | ").and_then(|(rule, words)| Some((rule.split_once("<=")?, words)))?;
        Some(Self { figure: Figure::named(figure)?, most: most.trim().parse().ok()?, words: words.into() })
    }
}

/// Why an answer fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    WrongValue,
    NoLocalMemory,
    MissingCall,
    OverBudget,
    Signature,
    Refused,
    #[strum(disabled)]
    Finding(Category),
}

/// A typical mistake: the reference, with one piece of text replaced.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct WrongAnswer {
    pub reason: Reason,
    pub old: String,
    pub new: String,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finding(category) => category.into(),
            _ => self.into(),
        }
    }

    fn named(name: &str) -> Option<Self> {
        name.parse().or_else(|_| name.parse().map(Self::Finding)).ok()
    }
}

impl WrongAnswer {
    fn read(line: &str) -> Option<Self> {
        let (reason, edit) = line.split_once(" | ")?;
        let (old, new) = edit.split_once(" => ")?;
        Some(Self { reason: Reason::named(reason)?, old: old.into(), new: new.into() })
    }
}

impl Exercise {
    pub(super) fn read(file: &str, mistakes: &mut Mistakes) -> Option<Self> {
        let mut section = Section::new(file, 1, mistakes);
        let name = section.required("name").map(|name| name.value);
        let [title, task] = ["title", "task"].map(|name| section.text(name));
        let hints = section.all("hint").into_iter().map(|hint| hint.value.into()).collect();
        let [starter, reference] =
            ["starter", "reference"].map(|name| section.required(name).map(|field| field.code() + "\n"));

        let (arguments, mut launches) = (section.optional("args").map_or("", |field| field.value), Vec::new());
        for field in section.at_least_one("launch") {
            let launch = launch(field.value, arguments, name.unwrap_or_default());
            for key in launch.unknown_keys() {
                section.mistakes.add(field.line, format!("A link has no key called {}.", quoted(key)));
            }
            launches.push(launch);
        }

        let needs = section
            .optional("needs")
            .and_then(|field| section.read(field, "“local memory”", |need| (need == "local memory").then_some(())));
        let needs_calls = section.all("calls").into_iter().map(|call| call.value.into()).collect();
        let form = "of the form “counter / counter <= number | what is wrong”";
        let budgets =
            section.all("budget").into_iter().filter_map(|field| section.read(field, form, Budget::read)).collect();
        let tolerance = section
            .optional("tolerance")
            .and_then(|field| section.read(field, "a number such as 1e-5", |text| text.parse().ok()));
        let starter_fails =
            section.optional("starter fails").and_then(|field| section.read(field, "a reason to fail", Reason::named));
        let form = "of the form “reason | old text => new text”";
        let wrong_answers =
            section.all("wrong").into_iter().filter_map(|field| section.read(field, form, WrongAnswer::read)).collect();
        let exercise = || {
            Some(Self {
                name: name?.into(),
                title,
                task,
                hints,
                launches: Some(launches).filter(|launches| !launches.is_empty())?,
                starter: starter?,
                reference: reference?,
                needs_local_memory: needs.is_some(),
                needs_calls,
                budgets,
                tolerance: tolerance.unwrap_or(0.0),
                starter_fails: starter_fails.unwrap_or(Reason::WrongValue),
                wrong_answers,
            })
        };
        section.finish();
        exercise()
    }
}

/// `line` has the launch's keys, and then the numbers that `$1`, `$2`, … stand for in the arguments.
fn launch(line: &str, arguments: &str, exercise: &str) -> Experiment {
    let (link, numbers) = line.split_once('|').unwrap_or((line, ""));
    let fill_in = |arguments: String, (place, number): (u32, &str)| arguments.replace(&format!("${place}"), number);
    let mut experiment = Experiment::from_link(link.trim());
    experiment.set(Key::Args, (1..).zip(numbers.split_whitespace()).fold(arguments.into(), fill_in));
    experiment.set(Key::Exercise, exercise);
    experiment
}
