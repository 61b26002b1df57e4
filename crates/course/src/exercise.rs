//! An exercise. `docs/course-format.md` has the format.

use ndrange_cost::Figure;
use ndrange_experiment::{Experiment, Key, Language, Reading};
use ndrange_protocol::{Budget, Reason, Rubric};
use ndrange_text::{Field, quoted};

use crate::section::{Lines, Mistakes, Section};
use crate::translation::translated;

const MAX_LAUNCHES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Exercise {
    /// It never changes, since links and saved work hold it.
    pub name: String,
    pub title: String,
    pub task: String,
    pub hints: Vec<String>,
    pub rubric: Rubric,
    /// So many of its launches, at the end, are for marking only. A student's copy lacks those.
    pub marking_launches: usize,
    pub starter: String,
    pub points: f64,
    pub starter_fails: Reason,
    pub wrong_answers: Vec<WrongAnswer>,
    /// The same exercise in other languages.
    pub translations: Vec<Self>,
    pub lines: Lines,
}

/// A typical mistake: the reference, with one piece of text replaced.
#[derive(Clone, Debug, PartialEq)]
pub struct WrongAnswer {
    pub reason: Reason,
    pub old: String,
    pub new: String,
}

fn read_budget(line: &str) -> Option<Budget> {
    let (rule, words) = line.split_once(" | ")?;
    let (figure, most) = rule.split_once("<=")?;
    Some(Budget { figure: Figure::named(figure)?, most: most.trim().parse().ok()?, words: words.into() })
}

fn budgets_in(language: Language, budgets: &[Budget]) -> Vec<Budget> {
    let translate = |budget: &Budget| Budget { words: translated(&budget.words, language.terms()), ..budget.clone() };
    budgets.iter().map(translate).collect()
}

impl WrongAnswer {
    fn read(line: &str) -> Option<Self> {
        let (reason, edit) = line.split_once(" | ")?;
        let (old, new) = edit.split_once(" => ")?;
        Some(Self { reason: Reason::named(reason)?, old: old.into(), new: new.into() })
    }
}

impl Exercise {
    pub(crate) fn read(fields: &[Field], mistakes: &mut Mistakes) -> Option<Self> {
        let mut section = Section::new(fields, mistakes);
        let name = section.name("name");
        let [title, task] = ["title", "task"].map(|name| section.text(name));
        let hints = section.all("hint").into_iter().map(|hint| hint.value.into()).collect();
        let starter = section.required("starter").map(|field| field.code() + "\n");

        let shown = section.at_least_one("launch");
        let hidden = section.all("marking launch");
        let [arguments, setup, sequence] =
            ["args", "setup", "sequence"].map(|name| section.optional(name).map_or("", |field| field.value));
        let pattern =
            LaunchPattern { exercise: name.as_deref().unwrap_or_default(), arguments, keys: [setup, sequence] };
        let mut launch_lines = [&shown[..], &hidden].concat();
        let mut launches = Vec::new();
        if let Some(surplus) = launch_lines.drain(MAX_LAUNCHES.min(launch_lines.len())..).next() {
            section.mistakes.add(surplus.line, format!("An exercise can have at most {MAX_LAUNCHES} launches."));
        }
        for field in &launch_lines {
            let launch = pattern.launch(field.value);
            let texts = [Key::Args, Key::Buffers, Key::Launches, Key::Options].map(|key| launch.get(key)).concat();
            if let Some(place) = (1..10).find(|place| texts.contains(&format!("${place}"))) {
                section
                    .mistakes
                    .add(field.line, format!("This launch has no number for ${place}. Its numbers follow a “ | ”."));
            }
            for key in launch.unknown_keys() {
                section.mistakes.add(field.line, format!("A link has no key called {}.", quoted(key)));
            }
            launches.push(launch);
        }
        let solution = Solution::read("", launches.len(), &mut section);
        let points =
            section.optional("points").and_then(|field| section.read(field, "a number such as 2 or 0.5", amount));

        let needs = section
            .optional("needs")
            .and_then(|field| section.read(field, "“local memory”", |need| (need == "local memory").then_some(())));
        let needs_calls = section.all("calls").into_iter().map(|call| call.value.into()).collect();
        let form = "of the form “counter / counter <= number | what is wrong”";
        let budgets =
            section.all("budget").into_iter().filter_map(|field| section.read(field, form, read_budget)).collect();
        let tolerance =
            section.optional("tolerance").and_then(|field| section.read(field, "a number such as 1e-5", amount));
        let starter_fails =
            section.optional("starter fails").and_then(|field| section.read(field, "a reason to fail", Reason::named));
        let form = "of the form “reason | old text => new text”";
        let wrong_answers =
            section.all("wrong").into_iter().filter_map(|field| section.read(field, form, WrongAnswer::read)).collect();
        let translations =
            [Language::Cuda, Language::Wgsl].map(|language| Translation::read(language, launches.len(), &mut section));
        let lines = section.finish();

        let (starter, Solution { reference, expected }) = starter.zip(solution).filter(|_| !shown.is_empty())?;
        let mut exercise = Self {
            name: name.clone()?,
            title,
            task,
            hints,
            marking_launches: launches.len().saturating_sub(shown.len()),
            rubric: Rubric {
                language: Language::of_source(&starter),
                launches,
                reference,
                expected,
                needs_local_memory: needs.is_some(),
                needs_calls,
                budgets,
                tolerance: tolerance.unwrap_or(0.0),
            },
            starter,
            points: points.unwrap_or(1.0),
            starter_fails: starter_fails.unwrap_or(Reason::WrongValue),
            wrong_answers,
            translations: Vec::new(),
            lines,
        };
        for translation in translations.into_iter().flatten() {
            exercise.translations.push(translation.of(&exercise, &launch_lines, pattern));
        }
        // This comes last, since the translations start from the words as they were written.
        exercise.rubric.budgets = budgets_in(exercise.rubric.language, &exercise.rubric.budgets);
        Some(exercise)
    }

    /// Itself and its translations, each with what the names of its fields start with.
    pub fn versions(&self) -> impl Iterator<Item = (String, &Self)> {
        let translations = self.translations.iter().map(|own| (format!("{} ", own.rubric.language.key()), own));
        [(String::new(), self)].into_iter().chain(translations)
    }

    /// For each of its launches.
    pub fn launch_lines(&self) -> Vec<usize> {
        [self.lines.all("launch"), self.lines.all("marking launch")].concat()
    }

    pub fn in_language(&self, language: Language) -> Option<&Self> {
        [self].into_iter().chain(&self.translations).find(|own| own.rubric.language == language)
    }

    /// What an answer is held against. The answer's text decides its language.
    pub fn rubric_for(&self, answer: &str) -> &Rubric {
        &self.closest_to(Language::of_source(answer)).rubric
    }

    /// An answer in a language that it does not come in is set against the original.
    pub fn closest_to(&self, language: Language) -> &Self {
        self.in_language(language).unwrap_or(self)
    }
}

fn amount(text: &str) -> Option<f64> {
    text.parse().ok().filter(|amount| (0.0..=1e6).contains(amount))
}

/// What an answer is held against: a reference, or else the results that one gave.
struct Solution {
    reference: String,
    expected: Vec<String>,
}

impl Solution {
    fn read(prefix: &str, launch_count: usize, section: &mut Section) -> Option<Self> {
        let fields = section.all(&format!("{prefix}expected"));
        let Some(last) = fields.last() else {
            let reference = section.required(&format!("{prefix}reference"))?.code() + "\n";
            return Some(Self { reference, expected: Vec::new() });
        };
        if fields.len() != launch_count {
            section.mistakes.add(last.line, "Each launch needs one expected result. Save a new student's copy.");
            return None;
        }
        let expected = fields.iter().map(|field| field.value.split_whitespace().collect()).collect();
        Some(Self { reference: String::new(), expected })
    }
}

/// The fields whose names start with a language's, such as `cuda starter`.
struct Translation<'a> {
    language: Language,
    task: Option<&'a str>,
    hints: Vec<String>,
    arguments: Option<&'a str>,
    starter: String,
    solution: Solution,
}

impl<'a> Translation<'a> {
    fn read(language: Language, launch_count: usize, section: &mut Section<'a, '_>) -> Option<Self> {
        let named = |field: &str| format!("{} {field}", language.key());
        let starter = section.optional(&named("starter"))?.code() + "\n";
        let [task, arguments] = ["task", "args"].map(|field| section.optional(&named(field)).map(|field| field.value));
        let hints = section.all(&named("hint")).into_iter().map(|hint| hint.value.into()).collect();
        let solution = Solution::read(&named(""), launch_count, section)?;
        Some(Self { language, task, hints, arguments, starter, solution })
    }

    /// What it leaves out is the original's, in this language's words.
    fn of(self, original: &Exercise, launch_lines: &[Field], pattern: LaunchPattern) -> Exercise {
        let Self { language, task, hints, arguments, starter, solution: Solution { reference, expected } } = self;
        let in_its_words = |text: &String| translated(text, language.terms());
        let pattern = LaunchPattern { arguments: arguments.unwrap_or(pattern.arguments), ..pattern };
        let own_launch = |line: &Field| {
            let mut launch = pattern.launch(line.value).without(&[Key::Offset]);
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
            title: in_its_words(&original.title),
            task: task.map_or_else(|| in_its_words(&original.task), String::from),
            hints: if hints.is_empty() { original.hints.iter().map(in_its_words).collect() } else { hints },
            rubric: Rubric {
                language,
                launches: launch_lines.iter().map(own_launch).collect(),
                reference,
                expected,
                budgets: budgets_in(language, &original.rubric.budgets),
                ..original.rubric.clone()
            },
            starter,
            wrong_answers: Vec::new(),
            ..original.clone()
        }
    }
}

/// What all launches of an exercise share. In it, `$1`, `$2`, … stand for each launch's own numbers.
#[derive(Clone, Copy)]
struct LaunchPattern<'a> {
    exercise: &'a str,
    arguments: &'a str,
    /// Those of `setup` and of `sequence`.
    keys: [&'a str; 2],
}

impl LaunchPattern<'_> {
    /// `line` has the launch's keys, and then its numbers.
    fn launch(self, line: &str) -> Experiment {
        let (link, numbers) = line.split_once('|').unwrap_or((line, ""));
        // The highest comes first, since `$1` is also the start of `$10`.
        let numbers = Vec::from_iter(numbers.split_whitespace().take(99));
        let fill_in = |text: String, (place, number): (usize, &&str)| text.replace(&format!("${}", place + 1), number);
        let [arguments, keys] = [self.arguments.into(), self.keys.join("&")]
            .map(|text: String| numbers.iter().enumerate().rev().fold(text, fill_in));
        let mut experiment = Experiment::from_link(&format!("{}&{keys}", link.trim()));
        if experiment.entries().is_empty() && !experiment.gives(Key::Args) {
            experiment.set(Key::Args, arguments);
        }
        experiment.set(Key::Exercise, self.exercise);
        experiment
    }
}
