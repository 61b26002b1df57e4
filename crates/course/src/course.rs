//! A course, and the way through its lessons and exercises.

use ndrange_cost::enlarged;
use ndrange_experiment::{Experiment, Key, StepSetup, View};

use crate::exercise::Exercise;
use crate::lesson::{Lesson, LessonStep};
use crate::mistake::{Mistake, MistakeKind};
use crate::path::{Activity, Chapter, Place, Unit};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// Progress and answers are kept under it, so every copy and every edition of a course shares them.
    pub name: String,
    pub title: String,
    pub about: String,
    pub lessons: Vec<Lesson>,
    pub exercises: Vec<Exercise>,
    pub chapters: Vec<Chapter>,
    /// What it takes from the built-in course.
    pub reused: Vec<Activity>,
    /// A mistake costs at most the lesson step or the exercise that it is in.
    pub mistakes: Vec<Mistake>,
    /// What it was read from.
    pub text: String,
    pub is_built_in: bool,
    /// The keys of a link that lead to it. The built-in course needs none.
    pub keys: Experiment,
}

impl Course {
    /// Whether it was added. Links and saved work know a lesson by its name, so a second of that name is refused.
    pub(crate) fn add_lesson(&mut self, lesson: Lesson) -> bool {
        if self.lessons.iter().any(|earlier| earlier.name == lesson.name) {
            return false;
        }
        self.lessons.push(lesson);
        true
    }

    /// Whether it was added. A second exercise of one name is refused, as a lesson is.
    pub(crate) fn add_exercise(&mut self, exercise: Exercise) -> bool {
        if self.exercise(&exercise.name).is_some() {
            return false;
        }
        self.exercises.push(exercise);
        true
    }

    /// Whether its only mistake is that it is empty.
    pub fn is_blank(&self) -> bool {
        matches!(&self.mistakes[..], [only] if only.kind == MistakeKind::BlankCourse)
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.chapters.iter().flat_map(|chapter| &chapter.units)
    }

    pub fn unit_of(&self, activity: Activity) -> Option<&Unit> {
        self.units().find(|unit| unit.activities.contains(&activity))
    }

    /// Every activity, in the order of the path.
    pub fn path(&self) -> Vec<Activity> {
        self.units().flat_map(|unit| unit.activities.iter().copied()).collect()
    }

    /// The activities on its path that it does not take from the built-in course.
    pub fn own_activities(&self) -> Vec<Activity> {
        self.path().into_iter().filter(|activity| !self.reused.contains(activity)).collect()
    }

    /// In the order of the path.
    pub fn exercises_in_order(&self) -> Vec<&Exercise> {
        let mut exercises = Vec::new();
        for activity in self.path() {
            if let Activity::Exercise(index) = activity {
                exercises.push(&self.exercises[index]);
            }
        }
        exercises
    }

    /// The first that is not solved, or else the first of all.
    pub fn next_exercise(&self, is_solved: impl Fn(&str) -> bool) -> Option<&Exercise> {
        let exercises = self.exercises_in_order();
        exercises.iter().find(|exercise| !is_solved(&exercise.name)).or(exercises.first()).copied()
    }

    /// What all of its exercises are worth.
    pub fn points(&self) -> f64 {
        // `sum` would give -0 for no exercises.
        self.exercises.iter().fold(0.0, |sum, exercise| sum + exercise.points)
    }

    pub fn is_students_copy(&self) -> bool {
        self.exercises.iter().any(|exercise| !exercise.rubric.expected.is_empty())
    }

    /// The exercises that it does not take from the built-in course.
    pub fn own_exercises(&self) -> impl Iterator<Item = &Exercise> {
        let indices = (0..self.exercises.len()).filter(|&index| !self.reused.contains(&Activity::Exercise(index)));
        indices.map(|index| &self.exercises[index])
    }

    /// Whether it holds solutions of its own, which students must not get.
    pub fn is_teachers_copy(&self) -> bool {
        !self.is_built_in && self.own_exercises().any(|exercise| exercise.rubric.expected.is_empty())
    }

    /// The name under which a browser keeps the work on one of its lessons or exercises.
    pub fn saved_name(&self, name: &str) -> String {
        if self.is_built_in { name.into() } else { format!("{}/{name}", self.name) }
    }

    pub fn activity_of(&self, experiment: &Experiment) -> Option<Activity> {
        let name = experiment.get(Key::Exercise);
        if let Some(index) = self.exercises.iter().position(|exercise| exercise.name == name) {
            return Some(Activity::Exercise(index));
        }
        self.place_of(experiment).map(Activity::Step)
    }

    /// The step or exercise of its own that a line of its text belongs to, with the line on which that starts.
    pub fn part_at(&self, line: usize) -> Option<(usize, Activity)> {
        let starts = self.own_activities().into_iter().map(|activity| (self.first_line_of(activity), activity));
        starts.filter(|(start, _)| *start <= line).max_by_key(|(start, _)| *start)
    }

    fn first_line_of(&self, activity: Activity) -> usize {
        match activity {
            Activity::Step(place) => self.step(place).lines.first(),
            Activity::Exercise(index) => self.exercises[index].lines.first(),
        }
    }

    pub fn title_of(&self, activity: Activity) -> &str {
        match activity {
            Activity::Step(place) => &self.step(place).title,
            Activity::Exercise(index) => &self.exercises[index].title,
        }
    }

    /// The same experiment, as one of this course.
    pub fn within(&self, experiment: Experiment) -> Experiment {
        experiment.with_keys_of(&self.keys, &Key::OF_COURSE)
    }

    /// The link to an activity, with no setting changed.
    pub fn experiment_for(&self, activity: Activity) -> Experiment {
        match activity {
            Activity::Step(place) => self.experiment_at(place),
            Activity::Exercise(index) => self.link_to_exercise(&self.exercises[index].name),
        }
    }

    pub fn link_to_exercise(&self, name: &str) -> Experiment {
        self.within(Experiment::from_pairs([(Key::Exercise.name(), name)]))
    }

    pub fn link_to(&self, page: CoursePage) -> Experiment {
        self.within(Experiment::from_pairs([(Key::Step.name(), <&str>::from(page))])).in_view(View::Learn)
    }

    /// The link to what follows an activity on the path.
    pub fn after(&self, activity: Activity) -> Experiment {
        match self.path().into_iter().skip_while(|&other| other != activity).nth(1) {
            Some(next) => self.experiment_for(next),
            None => self.link_to(CoursePage::End),
        }
    }

    /// The link to what comes before an activity on the path. `None` stands for the end of the course.
    pub fn before(&self, activity: Option<Activity>) -> Experiment {
        match self.path().into_iter().take_while(|&other| Some(other) != activity).last() {
            Some(previous) => self.experiment_for(previous),
            None => self.link_to(CoursePage::Overview),
        }
    }

    pub fn exercise(&self, name: &str) -> Option<&Exercise> {
        self.exercises.iter().find(|exercise| exercise.name == name)
    }

    /// Where a step's stored timing lies within `content/`.
    pub fn path_of_timing(&self, place: Place) -> String {
        format!("timings/{}.{}.txt", self.lessons[place.lesson].name, self.step(place).name)
    }

    /// The experiment at the size at which it is timed, which a lesson's step may raise.
    pub fn for_timing(&self, experiment: &Experiment) -> Experiment {
        match self.place_of(experiment).map(|place| self.step(place).timed_scale) {
            Some(scale @ 2..) => enlarged(experiment, scale),
            _ => experiment.clone(),
        }
    }

    pub fn step(&self, place: Place) -> &LessonStep {
        &self.lessons[place.lesson].steps[place.step]
    }

    /// Every step of every lesson.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let step_counts = self.lessons.iter().map(|lesson| lesson.steps.len());
        step_counts.enumerate().flat_map(|(lesson, count)| (0..count).map(move |step| Place { lesson, step }))
    }

    /// The lesson step that an experiment builds on. An unknown step is the lesson's first.
    pub fn place_of(&self, experiment: &Experiment) -> Option<Place> {
        let lesson = self.lessons.iter().position(|lesson| lesson.name == experiment.get(Key::Lesson))?;
        let step = self.lessons[lesson].steps.iter().position(|step| step.name == experiment.get(Key::Step));
        Some(Place { lesson, step: step.unwrap_or(0) })
    }

    /// Lets an experiment inherit the settings of the lesson step that it names.
    pub fn attach(&self, experiment: Experiment) -> Experiment {
        let step = self.place_of(&experiment).map(|place| self.step(place));
        experiment.in_step(step.map(|step| StepSetup { name: step.name.clone(), values: step.setup.clone() }))
    }

    pub fn experiment_at(&self, place: Place) -> Experiment {
        let lesson = &self.lessons[place.lesson].name;
        let step = &self.step(place).name;
        self.attach(self.within(Experiment::from_pairs([(Key::Lesson.name(), lesson), (Key::Step.name(), step)])))
    }
}

/// A screen of Learn that is no activity. A link names it as a `step` without a lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum CoursePage {
    #[strum(serialize = "")]
    Overview,
    End,
    HandIn,
    Write,
    Mark,
}

impl CoursePage {
    pub fn of(experiment: &Experiment) -> Self {
        if !experiment.get(Key::Lesson).is_empty() {
            return Self::Overview;
        }
        experiment.get(Key::Step).parse().unwrap_or(Self::Overview)
    }
}
