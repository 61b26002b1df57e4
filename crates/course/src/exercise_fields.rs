//! Reads an exercise and its translations from their fields. `docs/course-format.md` has the format.

use ndrange_cost::Figure;
use ndrange_experiment::{Experiment, Key, Language, Reading};
use ndrange_protocol::{Budget, Likeness, Reason, Rubric};
use ndrange_text::Field;

use crate::exercise::{Exercise, WrongAnswer, field_prefix};
use crate::launch_pattern::LaunchPattern;
use crate::mistake::Mistakes;
use crate::section::Section;
use crate::translation::translated;

const MAX_LAUNCHES: usize = 16;
/// The largest number of points, and the largest tolerance.
const MAX_AMOUNT: f64 = 1e6;
const BUDGET_FORM: &str = "of the form “counter / counter <= number | what is wrong”";
const COMPARISON_FORM: &str = "a buffer's name, and then “by its sum” or “in any order”";
const WRONG_ANSWER_FORM: &str = "of the form “reason | old text => new text”";

impl Exercise {
    pub(crate) fn read(fields: &[Field], mistakes: &mut Mistakes) -> Option<Self> {
        // Every field is read before a missing one ends this, so that all mistakes are named at once.
        let mut section = Section::new(fields, mistakes);
        let name = section.name("name");
        let title = section.text("title");
        let task = section.text("task");
        let hints = section.texts("hint");
        let starter = section.required("starter").map(listing);

        let mut launch_fields = section.at_least_one("launch");
        let shown_launches = launch_fields.len();
        launch_fields.extend(section.all("marking launch"));
        let pattern = LaunchPattern {
            exercise: name.as_deref().unwrap_or_default(),
            arguments: section.optional_text("args").unwrap_or_default(),
            setup: section.optional_text("setup").unwrap_or_default(),
            sequence: section.optional_text("sequence").unwrap_or_default(),
        };
        if let Some(surplus) = launch_fields.get(MAX_LAUNCHES) {
            section.mistakes.add(surplus.line, format!("An exercise can have at most {MAX_LAUNCHES} launches."));
            launch_fields.truncate(MAX_LAUNCHES);
        }
        let launches =
            Vec::from_iter(launch_fields.iter().map(|field| pattern.checked_launch(field, section.mistakes)));

        let solution = Solution::read("", launches.len(), &mut section);
        let points = section.parse_optional("points", "a number such as 2 or 0.5", read_amount);
        let needs_local_memory = section.has_flag("needs", "local memory");
        let needs_calls = section.texts("calls");
        let budgets = section.parse_all("budget", BUDGET_FORM, read_budget);
        let tolerance = section.parse_optional("tolerance", "a number such as 1e-5", read_amount);
        let loose_buffers = section.parse_all("compare", COMPARISON_FORM, read_loose_buffer);
        let language = section.parse_optional("language", "opencl, cuda or wgsl", read_language);
        let starter_fails = section.parse_optional("starter fails", "a reason to fail", Reason::named);
        let wrong_answers = section.parse_all("wrong", WRONG_ANSWER_FORM, read_wrong_answer);
        let translations =
            [Language::Cuda, Language::Wgsl].map(|language| Translation::read(language, launches.len(), &mut section));
        let lines = section.finish();

        if shown_launches == 0 {
            return None;
        }
        let starter = starter?;
        let solution = solution?;
        let mut exercise = Self {
            name: name.clone()?,
            title,
            task,
            hints,
            marking_launches: launches.len().saturating_sub(shown_launches),
            rubric: Rubric {
                language: language.unwrap_or_else(|| solution.language(&starter)),
                launches,
                reference: solution.reference,
                expected: solution.expected,
                needs_local_memory,
                needs_calls,
                budgets,
                tolerance: tolerance.unwrap_or(0.0),
                loose_buffers,
            },
            starter,
            points: points.unwrap_or(1.0),
            starter_fails: starter_fails.unwrap_or(Reason::WrongValue),
            wrong_answers,
            translations: Vec::new(),
            lines,
        };
        for translation in translations.into_iter().flatten() {
            exercise.translations.push(translation.into_exercise(&exercise, &launch_fields, pattern));
        }
        // This comes last, since the translations start from the words as they were written.
        exercise.rubric.budgets = budgets_in(exercise.rubric.language, &exercise.rubric.budgets);
        Some(exercise)
    }
}

fn listing(field: Field) -> String {
    field.code() + "\n"
}

fn read_amount(text: &str) -> Option<f64> {
    text.parse().ok().filter(|amount| (0.0..=MAX_AMOUNT).contains(amount))
}

fn read_budget(line: &str) -> Option<Budget> {
    let (rule, words) = line.split_once(" | ")?;
    let (figure, most) = rule.split_once("<=")?;
    Some(Budget {
        figure: Figure::named(figure)?,
        formula: figure.trim().into(),
        most: most.trim().parse().ok()?,
        words: words.into(),
    })
}

fn read_loose_buffer(line: &str) -> Option<(String, Likeness)> {
    let (name, words) = line.split_once(' ')?;
    let likeness =
        [Likeness::SameSum, Likeness::AnyOrder].into_iter().find(|likeness| likeness.words() == words.trim())?;
    Some((name.into(), likeness))
}

fn read_language(name: &str) -> Option<Language> {
    Language::ALL.into_iter().find(|language| language.key().eq_ignore_ascii_case(name))
}

fn read_wrong_answer(line: &str) -> Option<WrongAnswer> {
    let (reason, edit) = line.split_once(" | ")?;
    let (old, new) = edit.split_once(" => ")?;
    Some(WrongAnswer { reason: Reason::named(reason)?, old: old.into(), new: new.into() })
}

fn budgets_in(language: Language, budgets: &[Budget]) -> Vec<Budget> {
    let translate = |budget: &Budget| Budget { words: translated(&budget.words, language.terms()), ..budget.clone() };
    budgets.iter().map(translate).collect()
}

/// What an answer is held against: a reference, or in a student's copy the results that the reference gave.
struct Solution {
    reference: String,
    expected: Vec<String>,
}

impl Solution {
    /// That of the answers. A starter in another one is there to be ported.
    fn language(&self, starter: &str) -> Language {
        Language::of_source(if self.reference.is_empty() { starter } else { &self.reference })
    }

    /// The names of its fields start with `prefix`.
    fn read(prefix: &str, launch_count: usize, section: &mut Section) -> Option<Self> {
        let fields = section.all(&format!("{prefix}expected"));
        let Some(last) = fields.last() else {
            let reference = listing(section.required(&format!("{prefix}reference"))?);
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
        let prefix = field_prefix(language);
        let starter = listing(section.optional(&format!("{prefix}starter"))?);
        let task = section.optional_text(&format!("{prefix}task"));
        let arguments = section.optional_text(&format!("{prefix}args"));
        let hints = section.texts(&format!("{prefix}hint"));
        let solution = Solution::read(&prefix, launch_count, section)?;
        Some(Self { language, task, hints, arguments, starter, solution })
    }

    /// What it leaves out is the original's, in this language's words.
    fn into_exercise(self, original: &Exercise, launch_fields: &[Field], pattern: LaunchPattern) -> Exercise {
        let language = self.language;
        let translate = |text: &String| translated(text, language.terms());
        let pattern = LaunchPattern { arguments: self.arguments.unwrap_or(pattern.arguments), ..pattern };
        let launches = launch_fields.iter().map(|field| launch_in(language, pattern.launch(field.value)));
        Exercise {
            title: translate(&original.title),
            task: self.task.map_or_else(|| translate(&original.task), String::from),
            hints: if self.hints.is_empty() { original.hints.iter().map(translate).collect() } else { self.hints },
            rubric: Rubric {
                language,
                launches: launches.collect(),
                reference: self.solution.reference,
                expected: self.solution.expected,
                budgets: budgets_in(language, &original.rubric.budgets),
                ..original.rubric.clone()
            },
            starter: self.starter,
            wrong_answers: Vec::new(),
            ..original.clone()
        }
    }
}

/// Only OpenCL has a global offset. A WGSL shader gets its local size from the overrides `LOCAL_X` and `LOCAL_Y`.
fn launch_in(language: Language, original: Experiment) -> Experiment {
    let mut launch = original.without(&[Key::Offset]);
    if language == Language::Wgsl
        && let Ok(settings) = Reading::of(&launch).settings
        && let Some([x, y, _]) = settings.launch.local
    {
        let overrides = if y > 1 { format!("-D LOCAL_X={x} -D LOCAL_Y={y}") } else { format!("-D LOCAL_X={x}") };
        launch.set(Key::Options, overrides);
    }
    launch
}
