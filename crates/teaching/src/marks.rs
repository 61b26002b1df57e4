//! Marks a student's file. Each answer is graded afresh, so nothing that the file claims is believed.

use std::collections::BTreeMap;

use ndrange_course::{Course, Exercise};
use ndrange_experiment::{Experiment, Key};
use ndrange_findings::Counters;
use ndrange_protocol::{Ask, Failure, Grade, Reason, first_failure};
use ndrange_text::{counted, joined, quoted};

use crate::hand_in::HandIn;

/// A remark names at most so many of the exercises that a file answers and the course lacks.
const MOST_NAMED_EXERCISES: usize = 5;
/// At most so many files are marked at one time.
pub const MAX_CLASS: usize = 2000;
pub const WHAT_MARKS_PROVE: &str = "A mark says that an answer gives the right results on the course's launches, on the \
    simulator, within its budgets and with no bug found. It does not say who wrote the answer or when: a name is only typed, \
    and a file can be copied or edited. Nor does it say that the kernel is right for other sizes, or fast on a real GPU.";

/// How one student did in one exercise.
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
    unknown_exercises: Vec<String>,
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
        let mut failures = mark.grades.iter().filter_map(|grade| grade.failure.as_ref());
        let has_ended = failures.all(|failure| !failure.is_of_the_source() && failure.line.is_none());
        if has_ended && let Some(first) = mark.launch(0) {
            mark.counts = engine.count(&first).await.ok().map(|profile| profile.totals);
        }
        if mark.is_solved() {
            mark.points = exercise.points;
        }
        mark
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
        match self.failure() {
            Some(failure) => failure.reason.name(),
            None if self.is_solved() => "solved",
            None => "no-answer",
        }
    }

    pub fn reason(&self) -> String {
        match first_failure(&self.grades) {
            Some((_, Failure { reason: Reason::Refused, line: Some(line), cause, .. })) => {
                format!("Line {line}: {cause}")
            }
            Some((_, failure)) if failure.is_of_the_source() => failure.message(),
            Some((index, failure)) => format!("With {}: {}", self.grades[index].title, failure.message()),
            None if self.is_solved() => "Every launch is right, and the checks find nothing.".into(),
            None => "No answer was handed in.".into(),
        }
    }

    /// The answer, on the launch with this index.
    fn launch(&self, index: usize) -> Option<Experiment> {
        let mut experiment = Experiment::from_link(&self.grades.get(index)?.link);
        experiment.set(Key::Source, self.source.clone()?);
        Some(experiment)
    }

    /// The answer, on the launch that shows its mistake.
    pub fn experiment(&self) -> Option<Experiment> {
        self.launch(first_failure(&self.grades).map_or(0, |(index, _)| index))
    }
}

impl MarkedFile {
    pub fn unmarked(file: String, trouble: String) -> Self {
        Self { file, trouble: Some(trouble), ..Self::default() }
    }

    /// What the teacher should know of it, in sentences.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if !self.unknown_exercises.is_empty() {
            let count = counted(self.unknown_exercises.len() as u32, "exercise");
            let names = self.unknown_exercises.iter().take(MOST_NAMED_EXERCISES).map(|name| quoted(name));
            remarks.push(format!("It also answers {count} that the course lacks: {}.", joined(names, ", ")));
        }
        if self.namesakes > 1 {
            remarks.push(format!("{} files give this student's name.", self.namesakes));
        }
        remarks
    }

    pub fn points(&self) -> f64 {
        // `sum` would give -0 for no marks.
        self.marks.iter().fold(0.0, |sum, mark| sum + mark.points)
    }
}

/// `text` is the file's, or the reason why it could not be read.
pub async fn mark_file(course: &Course, file: String, text: Result<String, String>, engine: &impl Ask) -> MarkedFile {
    let HandIn { course: course_name, student, answers } = match text.and_then(|text| HandIn::read(&text)) {
        Ok(hand_in) => hand_in,
        Err(cause) => return MarkedFile::unmarked(file, cause),
    };
    let mut marked = MarkedFile { file, student, ..MarkedFile::default() };
    if course_name != course.name {
        let trouble = format!("The file is for the course {}, not for {}.", quoted(&course_name), quoted(&course.name));
        return MarkedFile { trouble: Some(trouble), ..marked };
    }
    for exercise in course.exercises_in_order() {
        let answer = answers.iter().find(|answer| answer.exercise == exercise.name);
        marked.marks.push(Mark::of(exercise, answer.map(|answer| answer.source.as_str()), engine).await);
    }
    marked.unknown_exercises =
        answers.into_iter().map(|answer| answer.exercise).filter(|name| course.exercise(name).is_none()).collect();
    marked
}

/// A student may hand in twice, and two may share a name. Only the teacher can tell which it is.
pub fn note_namesakes(class: &mut [MarkedFile]) {
    let mut counts = BTreeMap::<String, u32>::new();
    for file in class.iter().filter(|file| !file.student.is_empty()) {
        *counts.entry(file.student.to_lowercase()).or_default() += 1;
    }
    for file in class {
        file.namesakes = counts.get(&file.student.to_lowercase()).copied().unwrap_or(0);
    }
}
