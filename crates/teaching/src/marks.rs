//! Marks a student's file. Each answer is graded afresh, so nothing that the file claims is believed.

use ndrange_course::{Course, Exercise, is_course};
use ndrange_experiment::{Experiment, Key};
use ndrange_findings::Counters;
use ndrange_protocol::{Ask, Failure, Grade, Reason, first_failure};
use ndrange_text::{counted, joined, quoted, sort_by};

use crate::hand_in::{HandIn, is_hand_in};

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
    points: f64,
    /// Of the first launch, if the answer ran to its end without a finding.
    pub counts: Option<Counters>,
    /// Why the engine could not grade it. It then has no points, which is not the same as 0.
    pub unchecked: Option<String>,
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
    /// Whether it has the name and the answers of an earlier file, which is then its trouble.
    pub is_duplicate: bool,
}

impl Mark {
    pub async fn of(exercise: &Exercise, source: Option<&str>, engine: &impl Ask) -> Self {
        let mut mark = Self { source: source.map(String::from), ..Self::default() };
        let Some(source) = source else { return mark };
        match engine.grade(exercise.rubric_for(source), source).await {
            Ok(grades) => mark.grades = grades,
            Err(cause) => return Self { unchecked: Some(cause), ..mark },
        }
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

    /// `None` if it could not be checked.
    pub fn given_points(&self) -> Option<f64> {
        self.unchecked.is_none().then_some(self.points)
    }

    pub fn failure(&self) -> Option<&Failure> {
        first_failure(&self.grades).map(|(_, failure)| failure)
    }

    pub fn is_solved(&self) -> bool {
        self.source.is_some() && self.unchecked.is_none() && self.failure().is_none()
    }

    pub fn launches_passed(&self) -> usize {
        self.grades.iter().filter(|grade| grade.failure.is_none()).count()
    }

    /// As scripts and exercises name it.
    pub fn kind(&self) -> &'static str {
        match self.failure() {
            Some(failure) => failure.reason.name(),
            None if self.is_solved() => "solved",
            None if self.unchecked.is_some() => "not-marked",
            None => "no-answer",
        }
    }

    pub fn reason(&self) -> String {
        if let Some(cause) = &self.unchecked {
            return format!("NDRange Lab could not check this answer, which says nothing against it. {cause}");
        }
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

    /// `None` unless each of its answers was marked.
    pub fn points(&self) -> Option<f64> {
        // `sum` would give -0 for no marks.
        let points = self.marks.iter().try_fold(0.0, |sum, mark| Some(sum + mark.given_points()?));
        points.filter(|_| self.trouble.is_none())
    }

    fn has_answers_of(&self, other: &Self) -> bool {
        let are_marked = self.trouble.is_none() && other.trouble.is_none();
        are_marked && self.marks.iter().zip(&other.marks).all(|(one, other)| one.source == other.source)
    }

    pub fn has_unchecked_answer(&self) -> bool {
        self.marks.iter().any(|mark| mark.unchecked.is_some())
    }
}

fn hand_in_of(text: &str) -> Result<HandIn, String> {
    if !is_hand_in(text) && is_course(text) {
        return Err("This is a copy of a course, which holds no answers. Ask for the file that “Hand in” saves.".into());
    }
    HandIn::read(text)
}

/// `text` is the file's, or the reason why it could not be read.
pub async fn mark_file(course: &Course, file: String, text: Result<String, String>, engine: &impl Ask) -> MarkedFile {
    let HandIn { course: course_name, student, answers } = match text.and_then(|text| hand_in_of(&text)) {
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

/// Finds the files that repeat an earlier one, and counts namesakes among the rest. A student may hand in twice, and
/// two may share a name, and only the teacher can tell which it is.
///
/// `composed` puts a text into Unicode's form NFC. The page has the browser's, which spares it the tables.
pub fn compare_files(class: &mut [MarkedFile], composed: fn(&str) -> String) {
    let mut names = Vec::new();
    for (index, file) in class.iter().enumerate().filter(|(_, file)| !file.student.is_empty() && !file.is_duplicate) {
        names.push((joined(composed(&file.student).to_lowercase().split_whitespace(), " "), index));
    }
    sort_by(&mut names, Ord::cmp);
    for namesakes in names.chunk_by(|one, other| one.0 == other.0) {
        let mut originals = Vec::<usize>::new();
        for &(_, index) in namesakes {
            let Some(&original) = originals.iter().find(|&&other| class[index].has_answers_of(&class[other])) else {
                originals.push(index);
                continue;
            };
            let trouble = format!("It repeats “{}”, so it is not counted again.", class[original].file);
            let file = &mut class[index];
            file.trouble = Some(trouble);
            file.marks.clear();
            file.namesakes = 0;
            file.is_duplicate = true;
        }
        for &index in &originals {
            class[index].namesakes = originals.len() as u32;
        }
    }
}
