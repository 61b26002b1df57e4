//! Lessons and their steps.

use std::sync::LazyLock;

use ndrange_measure::Study;
use ndrange_text::Fields;

/// The texts of `exercises/`, which only the worker reads.
pub const EXERCISE_FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/exercises.rs"));

pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    let files: &[&str] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));
    files.iter().map(|file| Lesson::read(file)).filter(|lesson| !lesson.steps.is_empty()).collect()
});

pub struct Lesson {
    /// Stable: links and saved progress hold it.
    pub name: &'static str,
    pub title: &'static str,
    /// A question for the first screen.
    pub question: Option<&'static str>,
    pub steps: Vec<Step>,
}

/// What a step puts where the grid is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Grid,
    Schedule,
    Study(Study),
}

pub struct Choice {
    pub value: &'static str,
    /// Why someone might pick it, and why it is wrong. Shown only if the run disagrees with it.
    pub rebuttal: Option<&'static str>,
}

pub struct Step {
    pub name: &'static str,
    fields: Fields<'static>,
    /// The kernel that it runs, if not the ID recorder.
    source: Option<String>,
}

impl Lesson {
    fn read(file: &'static str) -> Self {
        let mut sections = file.split("\n## ");
        let header = Fields::new(sections.next().unwrap_or_default());
        let step = |section: &'static str| {
            let (name, body) = section.split_once('\n')?;
            let fields = Fields::new(body);
            Some(Step { name: name.trim(), source: fields.code("source"), fields })
        };
        Self {
            name: header.get("name").unwrap_or_default(),
            title: header.get("title").unwrap_or_default(),
            question: header.get("question"),
            steps: sections.filter_map(step).collect(),
        }
    }
}

impl Step {
    /// `title`, `text`, `ask`, `answer` or `explain`.
    pub fn field(&self, name: &'static str) -> &'static str {
        self.fields.get(name).unwrap_or_default()
    }

    pub fn field_names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.names()
    }

    pub fn code(&self) -> Option<String> {
        self.fields.code("code")
    }

    /// The explorer's keys and values.
    pub fn settings(&'static self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.field("setup")
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .chain(self.source.as_deref().map(|source| ("source", source)))
    }

    pub fn setting(&'static self, name: &str) -> Option<&'static str> {
        self.settings().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn show(&self) -> Show {
        match self.field("show") {
            "schedule" => Show::Schedule,
            name => Study::ALL.into_iter().find(|study| study.key() == name).map_or(Show::Grid, Show::Study),
        }
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        self.fields.all("choice").map(|line| match line.split_once(" | ") {
            Some((value, rebuttal)) => Choice { value, rebuttal: Some(rebuttal) },
            None => Choice { value: line, rebuttal: None },
        })
    }
}

/// One step of one lesson, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub lesson: usize,
    pub step: usize,
}

impl Place {
    pub fn all() -> impl Iterator<Item = Self> {
        LESSONS
            .iter()
            .enumerate()
            .flat_map(|(lesson, found)| (0..found.steps.len()).map(move |step| Self { lesson, step }))
    }

    /// An unknown step is the lesson's first.
    pub fn named(lesson: &str, step: &str) -> Option<Self> {
        let lesson = LESSONS.iter().position(|known| known.name == lesson)?;
        Some(Self { lesson, step: LESSONS[lesson].steps.iter().position(|known| known.name == step).unwrap_or(0) })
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
