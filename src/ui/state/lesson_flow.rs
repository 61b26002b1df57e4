//! The visitor's way through a course: the open step or exercise, and their prediction.

use leptos::prelude::*;
use ndrange_course::{Activity, Course, CoursePage, Place, Show};

use super::current_course::CurrentCourse;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::navigation::Navigation;
use super::stopwatch::Stopwatch;
use super::studies::Studies;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Activity(Activity),
    Page(CoursePage),
}

/// Tells one screen from another. An activity is only a position within a course, so the course counts too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenId {
    course_address: usize,
    screen: Screen,
}

pub struct LessonFlow {
    current_course: &'static CurrentCourse,
    run: &'static CurrentRun,
    navigation: &'static Navigation,
    studies: &'static Studies,
    stopwatch: &'static Stopwatch,
    pub screen_id: Memo<ScreenId>,
    /// The choice made at a step. It is empty if the visitor only asked to see the run.
    predicted: RwSignal<Option<(Place, &'static str)>>,
}

impl LessonFlow {
    pub fn new(
        current: &'static CurrentExperiment,
        current_course: &'static CurrentCourse,
        run: &'static CurrentRun,
        navigation: &'static Navigation,
        studies: &'static Studies,
        stopwatch: &'static Stopwatch,
    ) -> Self {
        let screen_id = Memo::new(move |_| {
            let course = current_course.course.get();
            let experiment = current.experiment.read();
            let screen =
                course.activity_of(&experiment).map_or(Screen::Page(CoursePage::of(&experiment)), Screen::Activity);
            ScreenId { course_address: std::ptr::from_ref::<Course>(course).addr(), screen }
        });
        let predicted = RwSignal::new(None);
        Effect::new(move || {
            // A step that is opened anew asks its question anew, and a measurement belongs to the screen that began it.
            let _ = screen_id.get();
            predicted.set(None);
            studies.cancel();
        });
        Self { current_course, run, navigation, studies, stopwatch, screen_id, predicted }
    }

    pub fn screen(&self) -> Screen {
        self.screen_id.get().screen
    }

    pub fn prediction(&self, place: Place) -> Option<&'static str> {
        self.predicted.get().filter(|(step, _)| *step == place).map(|(_, choice)| choice)
    }

    pub fn predict(&self, place: Place, choice: &'static str) {
        let is_first = untrack(|| self.prediction(place)).is_none();
        self.predicted.set(Some((place, choice)));
        if !is_first {
            return;
        }
        match self.current_course.course.get_untracked().step(place).show {
            Show::Study(study) => self.studies.start(study),
            Show::Timed(goal) if untrack(|| self.stopwatch.has_real_gpu()) => self.stopwatch.start(goal),
            Show::Timed(_) => self.stopwatch.show_stored(),
            Show::Grid | Show::ComputeUnits | Show::Counts | Show::Occupancy => self.run.rerun(),
        }
    }

    /// What a clicker's forward key does: it shows the answer, and then goes on.
    pub fn advance(&self) {
        let course = self.current_course.course.get();
        match self.screen() {
            Screen::Activity(Activity::Step(place)) if self.prediction(place).is_none() => self.predict(place, ""),
            Screen::Activity(activity) => self.navigation.open(course.after(activity)),
            Screen::Page(CoursePage::Overview) => {
                if let Some(&first) = course.path().first() {
                    self.navigation.open(course.experiment_for(first));
                }
            }
            Screen::Page(_) => {}
        }
    }

    /// What a clicker's back key does.
    pub fn go_back(&self) {
        let course = self.current_course.course.get();
        match self.screen() {
            Screen::Activity(activity) => self.navigation.open(course.before(Some(activity))),
            Screen::Page(CoursePage::End) => self.navigation.open(course.before(None)),
            Screen::Page(_) => {}
        }
    }
}
