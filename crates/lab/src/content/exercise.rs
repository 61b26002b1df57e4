//! An exercise. `docs/exercises.md` has the format.

use ndrange_text::{Field, quoted};
use ndrange_trace::Category;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::section::{Mistakes, Section};
use crate::cost::Figure;
use crate::experiment::{Experiment, Key, Language, Reading};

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
    pub language: Language,
    /// The same exercise in other languages.
    pub translations: Vec<Self>,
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
        let (launch_lines, sequence) =
            (section.at_least_one("launch"), section.optional("sequence").map_or("", |field| field.value));
        for field in &launch_lines {
            let launch = launch(field.value, arguments, sequence, name.unwrap_or_default());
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
                language: Language::OpenCl,
                translations: Vec::new(),
            })
        };
        let mut exercise = exercise();
        let translations = [Language::Cuda, Language::Wgsl].map(|language| Translation::read(language, &mut section));
        section.finish();
        if let Some(exercise) = &mut exercise {
            let translated = |own: Translation| own.of(exercise, &launch_lines, arguments, sequence);
            exercise.translations = translations.into_iter().flatten().map(translated).collect();
        }
        exercise
    }

    pub fn in_language(&self, language: Language) -> Option<&Self> {
        [self].into_iter().chain(&self.translations).find(|own| own.language == language)
    }

    /// An answer in a language that it does not come in is set against the original.
    pub fn closest_to(&self, language: Language) -> &Self {
        self.in_language(language).unwrap_or(self)
    }
}

/// The fields whose names start with a language's, such as `cuda starter`.
struct Translation<'a> {
    language: Language,
    task: Option<&'a str>,
    hints: Vec<String>,
    arguments: Option<&'a str>,
    starter: String,
    reference: String,
}

impl<'a> Translation<'a> {
    fn read(language: Language, section: &mut Section<'a, '_>) -> Option<Self> {
        let named = |field: &str| format!("{} {field}", language.key());
        let starter = section.optional(&named("starter"))?.code() + "\n";
        let [task, arguments] = ["task", "args"].map(|field| section.optional(&named(field)).map(|field| field.value));
        let hints = section.all(&named("hint")).into_iter().map(|hint| hint.value.into()).collect();
        Some(Self {
            language,
            task,
            hints,
            arguments,
            starter,
            reference: section.required(&named("reference"))?.code() + "\n",
        })
    }

    /// What it leaves out is the original's, in this language's words.
    fn of(self, original: &Exercise, launch_lines: &[Field], arguments: &str, sequence: &str) -> Exercise {
        let Self { language, task, hints, starter, reference, .. } = self;
        let say = |text: &String| language.terms().say(text);
        let own_launch = |line: &Field| {
            let mut launch = launch(line.value, self.arguments.unwrap_or(arguments), sequence, &original.name)
                .without(&[Key::Offset]);
            let local = Reading::of(&launch).settings.ok().and_then(|settings| settings.launch.local);
            if let Some([x, y, _]) = local.filter(|_| language == Language::Wgsl) {
                launch.set(
                    Key::Options,
                    format!("-D LOCAL_X={x}{}", if y > 1 { format!(" -D LOCAL_Y={y}") } else { String::new() }),
                );
            }
            launch
        };
        Exercise {
            title: say(&original.title),
            task: task.map_or_else(|| say(&original.task), String::from),
            hints: if hints.is_empty() { original.hints.iter().map(say).collect() } else { hints },
            launches: launch_lines.iter().map(own_launch).collect(),
            starter,
            reference,
            wrong_answers: Vec::new(),
            language,
            ..original.clone()
        }
    }
}

/// `line` has the launch's keys, and then the numbers that `$1`, `$2`, … stand for in the arguments and the sequence.
fn launch(line: &str, arguments: &str, sequence: &str, exercise: &str) -> Experiment {
    let (link, numbers) = line.split_once('|').unwrap_or((line, ""));
    let fill_in = |text: String, (place, number): (u32, &str)| text.replace(&format!("${place}"), number);
    let [arguments, sequence] =
        [arguments, sequence].map(|text| (1..).zip(numbers.split_whitespace()).fold(text.into(), fill_in));
    let mut experiment = Experiment::from_link(&format!("{}&{sequence}", link.trim()));
    if experiment.entries().is_empty() {
        experiment.set(Key::Args, arguments);
    }
    experiment.set(Key::Exercise, exercise);
    experiment
}
