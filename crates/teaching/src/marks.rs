//! Marks a student's file. Each answer is graded afresh, so nothing that the file claims is believed.

use std::collections::BTreeMap;

use ndrange_course::{Course, Exercise};
use ndrange_experiment::{Experiment, Key};
use ndrange_findings::Counters;
use ndrange_protocol::{Ask, Failure, Grade, Reason, first_failure};
use ndrange_text::{counted, joined, quoted};

use crate::hand_in::HandIn;

/// The files that are marked at one time.
pub const MAX_CLASS: usize = 2000;
pub const WHAT_MARKS_PROVE: &str = "A mark says that an answer gives the right results on the course's launches, on the \
    simulator, within its budgets and with no bug found. It does not say who wrote the answer or when: a name is only typed, \
    and a file can be copied or edited. Nor does it say that the kernel is right for other sizes, or fast on a real GPU.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mark {
    /// `None` if the student gave no answer.
    pub source: Option<String>,
    /// One for each launch.
    pub grades: Vec<Grade>,
    pub points: f64,
    /// Of the first launch, if the answer ran to its end without a finding.
    pub counts: Option<Counters>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkedFile {
    pub file: String,
    pub student: String,
    /// Why the file could not be marked.
    pub trouble: Option<String>,
    /// One for each exercise in the order of the path, unless there is trouble.
    pub marks: Vec<Mark>,
    /// The exercises that it answers and the course lacks.
    unknown: Vec<String>,
    /// How many files have this student's name.
    pub namesakes: u32,
}

impl Mark {
    pub async fn of(exercise: &Exercise, source: Option<&str>, engine: &impl Ask) -> Self {
        let mut mark = Self { source: source.map(String::from), ..Self::default() };
        let Some(source) = source else { return mark };
        mark.grades = engine.grade(exercise.rubric_for(source), source).await.unwrap_or_else(|cause| {
            let failure = Some(Failure::new(Reason::Refused, format!("The answer could not be checked. {cause}")));
            vec![Grade { link: exercise.rubric.launches[0].link(), title: String::new(), failure }]
        });
        // An answer that was stopped would only be stopped again, and after longer.
        let has_ended = mark
            .grades
            .iter()
            .flat_map(|grade| &grade.failure)
            .all(|failure| !failure.is_of_the_source() && failure.line.is_none());
        if let Some(first) = mark.launch(0).filter(|_| has_ended) {
            mark.counts = engine.count(&first).await.ok().map(|profile| profile.totals);
        }
        Self { points: if mark.is_solved() { exercise.points } else { 0.0 }, ..mark }
    }

    pub fn failure(&self) -> Option<&Failure> {
        first_failure(&self.grades).map(|(_, failure)| failure)
    }

    pub fn is_solved(&self) -> bool {
        self.source.is_some() && self.failure().is_none()
    }

    pub fn launches_passed(&self) -> usize {
        self.grades.iter().filter(|grade| grade.failure.is_none()).count()
    }

    /// As scripts and exercises name it.
    pub fn kind(&self) -> &'static str {
        self.failure().map_or(if self.is_solved() { "solved" } else { "no-answer" }, |failure| failure.reason.name())
    }

    pub fn reason(&self) -> String {
        match first_failure(&self.grades) {
            Some((_, Failure { reason: Reason::Refused, line: Some(line), cause, .. })) => {
                format!("Line {line}: {cause}")
            }
            Some((_, failure)) if failure.is_of_the_source() => failure.message(),
            Some((place, failure)) => format!("With {}: {}", self.grades[place].title, failure.message()),
            None if self.is_solved() => "Every launch is right, and the checks find nothing.".into(),
            None => "No answer was handed in.".into(),
        }
    }

    fn launch(&self, place: usize) -> Option<Experiment> {
        let mut experiment = Experiment::from_link(&self.grades.get(place)?.link);
        experiment.set(Key::Source, self.source.clone()?);
        Some(experiment)
    }

    /// The answer, on the launch that shows its mistake.
    pub fn experiment(&self) -> Option<Experiment> {
        self.launch(first_failure(&self.grades).map_or(0, |(place, _)| place))
    }
}

impl MarkedFile {
    pub fn unmarked(file: String, trouble: String) -> Self {
        Self { file, trouble: Some(trouble), ..Self::default() }
    }

    /// What the teacher should know of it, in sentences.
    pub fn remarks(&self) -> Vec<String> {
        let count = self.unknown.len() as u32;
        let names = joined(self.unknown.iter().take(5).map(|name| quoted(name)), ", ");
        let unknown = (count > 0)
            .then(|| format!("It also answers {} that the course lacks: {names}.", counted(count, "exercise")));
        unknown
            .into_iter()
            .chain((self.namesakes > 1).then(|| format!("{} files give this student's name.", self.namesakes)))
            .collect()
    }

    pub fn points(&self) -> f64 {
        self.marks.iter().fold(0.0, |sum, mark| sum + mark.points)
    }
}

/// `text` is the file's, or the reason why it could not be read.
pub async fn mark_file(course: &Course, file: String, text: Result<String, String>, engine: &impl Ask) -> MarkedFile {
    let HandIn { course: answered, student, answers } = match text.and_then(|text| HandIn::read(&text)) {
        Ok(hand_in) => hand_in,
        Err(cause) => return MarkedFile::unmarked(file, cause),
    };
    let mut marked = MarkedFile { file, student, ..MarkedFile::default() };
    if answered != course.name {
        let trouble = format!("The file is for the course {}, not for {}.", quoted(&answered), quoted(&course.name));
        return MarkedFile { trouble: Some(trouble), ..marked };
    }
    for exercise in course.exercises_in_order() {
        let answer = answers.iter().find(|answer| answer.exercise == exercise.name);
        marked.marks.push(Mark::of(exercise, answer.map(|answer| answer.source.as_str()), engine).await);
    }
    marked.unknown =
        answers.into_iter().map(|answer| answer.exercise).filter(|name| course.exercise(name).is_none()).collect();
    marked
}

/// A student may hand in twice, and two may share a name. Only the teacher can tell which it is.
pub fn note_namesakes(class: &mut [MarkedFile]) {
    let mut counts = BTreeMap::<String, u32>::new();
    class
        .iter()
        .filter(|own| !own.student.is_empty())
        .for_each(|own| *counts.entry(own.student.to_lowercase()).or_default() += 1);
    for own in class {
        own.namesakes = counts.get(&own.student.to_lowercase()).copied().unwrap_or(0);
    }
}
