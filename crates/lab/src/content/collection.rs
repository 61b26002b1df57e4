//! All content together, and the way through its lessons.

use std::collections::BTreeMap;

use ndrange_measure::{Measurement, Study};
use ndrange_text::quoted;

use super::builtin::{Builtin, read_builtins};
use super::exercise::Exercise;
use super::gallery::GalleryKernel;
use super::glossary::{Term, read_glossary};
use super::lesson::{Lesson, LessonStep};
use super::path::{Activity, Chapter, Place, Unit, read_path};
use super::section::{Mistake, Mistakes};
use crate::cost::{Timing, enlarged};
use crate::experiment::{Experiment, Key, StepSetup};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub lessons: Vec<Lesson>,
    pub exercises: Vec<Exercise>,
    pub chapters: Vec<Chapter>,
    pub builtins: Vec<Builtin>,
    pub gallery: Vec<GalleryKernel>,
    /// Some of the gallery's kernels in CUDA and WGSL, each under the title of its original.
    pub translations: Vec<GalleryKernel>,
    pub glossary: Vec<Term>,
    pub stored_runs: Vec<Measurement>,
    /// By the path of their file.
    stored_timings: BTreeMap<String, Timing>,
    /// A mistake costs at most the lesson step, the exercise or the file that it is in.
    pub mistakes: Vec<Mistake>,
}

/// Links and saved work know lessons and exercises by name.
fn add_unique<T>(list: &mut Vec<T>, new: Option<T>, name: fn(&T) -> &str, mistakes: &mut Mistakes) {
    match new {
        Some(new) if list.iter().any(|known| name(known) == name(&new)) => {
            mistakes.add(1, format!("An earlier file has the name {} too.", quoted(name(&new))));
        }
        new => list.extend(new),
    }
}

impl Content {
    /// `files` has the text of each file, under its path within `content/`.
    pub fn read(files: &BTreeMap<String, String>) -> Self {
        let (mut content, mut path_file) = (Self::default(), String::new());
        for (path, text) in files {
            let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            let mistakes = &mut Mistakes { file: path, all: &mut content.mistakes };
            match path.split_once('/').map_or(path.as_str(), |(folder, _)| folder) {
                "lessons" => add_unique(&mut content.lessons, Lesson::read(text, mistakes), |own| &own.name, mistakes),
                "exercises" => {
                    add_unique(&mut content.exercises, Exercise::read(text, mistakes), |own| &own.name, mistakes)
                }
                "gallery" => content.gallery.extend(GalleryKernel::read(text, mistakes)),
                "translations" => content.translations.extend(GalleryKernel::read(text, mistakes)),
                "glossary.txt" => content.glossary = read_glossary(text, mistakes),
                "builtins.txt" => content.builtins = read_builtins(text, mistakes),
                "path.txt" => path_file = text.clone(),
                "runs" => match Measurement::from_text(text).filter(|run| run.source.is_some()) {
                    Some(run) => content.stored_runs.push(run),
                    None => mistakes.add(1, "This is not a whole stored run that names its source."),
                },
                "timings" => match serde_json::from_str::<Timing>(text).ok().filter(|timing| timing.source.is_some()) {
                    Some(timing) => drop(content.stored_timings.insert(path.clone(), timing)),
                    None => mistakes.add(1, "This is not a whole stored timing that names its source."),
                },
                _ => mistakes.add(1, "This file is in none of the folders that the page reads."),
            }
        }
        let mistakes = &mut Mistakes { file: "path.txt", all: &mut content.mistakes };
        content.chapters = read_path(&path_file, &content.lessons, &content.exercises, mistakes);
        content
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

    pub fn activity_of(&self, experiment: &Experiment) -> Option<Activity> {
        let exercise = self.exercises.iter().position(|known| known.name == experiment.get(Key::Exercise));
        exercise.map(Activity::Exercise).or_else(|| self.place_of(experiment).map(Activity::Step))
    }

    pub fn title_of(&self, activity: Activity) -> &str {
        match activity {
            Activity::Step(place) => &self.step(place).title,
            Activity::Exercise(place) => &self.exercises[place].title,
        }
    }

    /// The bare link to it.
    pub fn experiment_for(&self, activity: Activity) -> Experiment {
        match activity {
            Activity::Step(place) => self.experiment_at(place),
            Activity::Exercise(place) => Experiment::from_pairs([(Key::Exercise.name(), &self.exercises[place].name)]),
        }
    }

    pub fn exercise(&self, name: &str) -> Option<&Exercise> {
        self.exercises.iter().find(|exercise| exercise.name == name)
    }

    pub fn stored_run(&self, study: Study) -> Option<&Measurement> {
        self.stored_runs.iter().find(|run| run.study == study)
    }

    /// Where a step's stored timing lies within `content/`.
    pub fn path_of_timing(&self, place: Place) -> String {
        format!("timings/{}.{}.txt", self.lessons[place.lesson].name, self.step(place).name)
    }

    pub fn stored_timing(&self, place: Place) -> Option<&Timing> {
        self.stored_timings.get(&self.path_of_timing(place))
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

    pub fn places(&self) -> impl Iterator<Item = Place> {
        let lessons = self.lessons.iter().enumerate();
        lessons.flat_map(|(lesson, found)| (0..found.steps.len()).map(move |step| Place { lesson, step }))
    }

    pub fn place_after(&self, place: Place) -> Option<Place> {
        self.places().skip_while(|own| *own != place).nth(1)
    }

    /// The lesson step that an experiment builds on. An unknown step is the lesson's first.
    pub fn place_of(&self, experiment: &Experiment) -> Option<Place> {
        let lesson = self.lessons.iter().position(|known| known.name == experiment.get(Key::Lesson))?;
        let step = self.lessons[lesson].steps.iter().position(|known| known.name == experiment.get(Key::Step));
        Some(Place { lesson, step: step.unwrap_or(0) })
    }

    /// Lets an experiment inherit the settings of the lesson step that it names.
    pub fn attach(&self, experiment: Experiment) -> Experiment {
        let step = self.place_of(&experiment).map(|place| self.step(place));
        experiment.in_step(step.map(|step| StepSetup { name: step.name.clone(), values: step.setup.clone() }))
    }

    pub fn experiment_at(&self, place: Place) -> Experiment {
        let (lesson, step) = (&self.lessons[place.lesson].name, &self.step(place).name);
        self.attach(Experiment::from_pairs([(Key::Lesson.name(), lesson), (Key::Step.name(), step)]))
    }
}
