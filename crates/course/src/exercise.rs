//! An exercise: a task, a starter, and the rubric that an answer is held against.

use std::hash::{DefaultHasher, Hash, Hasher};

use ndrange_experiment::{Experiment, Language};
use ndrange_protocol::{Reason, Rubric};

use crate::lines::Lines;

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

/// What the names of a translation's fields start with, such as the `cuda ` of `cuda starter`.
pub(crate) fn field_prefix(language: Language) -> String {
    format!("{} ", language.key())
}

impl Exercise {
    /// Itself and its translations, each with what the names of its fields start with.
    pub fn versions(&self) -> impl Iterator<Item = (String, &Self)> {
        let mut versions = vec![(String::new(), self)];
        for translation in &self.translations {
            versions.push((field_prefix(translation.rubric.language), translation));
        }
        versions.into_iter()
    }

    /// How many of its launches students see. They come before those for marking.
    pub fn shown_launches(&self) -> usize {
        self.rubric.launches.len() - self.marking_launches
    }

    /// Its rubric as a student's copy has it, without the launches for marking.
    pub fn shown_rubric(&self) -> Rubric {
        Rubric { launches: self.rubric.launches[..self.shown_launches()].to_vec(), ..self.rubric.clone() }
    }

    /// Whether its starter is in another language than its answers.
    pub fn is_a_port(&self) -> bool {
        Language::of_source(&self.starter) != self.rubric.language
    }

    /// It changes with anything that decides whether an answer passes.
    pub fn edition(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for (_, Self { rubric, .. }) in self.versions() {
            let launches = Vec::from_iter(rubric.launches.iter().map(Experiment::link));
            (launches, &rubric.reference, &rubric.expected, &rubric.needs_calls).hash(&mut hasher);
            (rubric.needs_local_memory, rubric.tolerance.to_bits(), rubric.loose_buffers.len()).hash(&mut hasher);
            for budget in &rubric.budgets {
                (&budget.formula, budget.most.to_bits()).hash(&mut hasher);
            }
        }
        hasher.finish().to_string()
    }

    /// The line of the course that gives each of its launches.
    pub fn launch_lines(&self) -> Vec<usize> {
        [self.lines.all("launch"), self.lines.all("marking launch")].concat()
    }

    pub fn in_language(&self, language: Language) -> Option<&Self> {
        if self.rubric.language == language {
            return Some(self);
        }
        self.translations.iter().find(|translation| translation.rubric.language == language)
    }

    /// What an answer is held against. The answer's text decides its language.
    pub fn rubric_for(&self, answer: &str) -> &Rubric {
        &self.closest_to(Language::of_source(answer)).rubric
    }

    /// The line of an answer that best tells it from the starter and from the student's other answers.
    pub fn telling_line<'a>(&self, answer: &'a str, answers: &[String]) -> &'a str {
        let has = |text: &str, line: &str| text.lines().any(|other| other.trim() == line);
        let starter = &self.closest_to(Language::of_source(answer)).starter;
        let added = answer.lines().map(str::trim).filter(|line| !line.is_empty() && !has(starter, line));
        let rarest = added.min_by_key(|line| answers.iter().filter(|other| has(other, line)).count());
        rarest.unwrap_or("Nothing is added to the starter.")
    }

    /// An answer in a language that it does not come in is set against the original.
    pub fn closest_to(&self, language: Language) -> &Self {
        self.in_language(language).unwrap_or(self)
    }
}
