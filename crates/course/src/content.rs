//! All the files of `content/` together.

use std::collections::BTreeMap;

use ndrange_cost::Timing;
use ndrange_measure::{Measurement, Study};
use ndrange_text::Fields;

use crate::builtin::{Builtin, read_builtins};
use crate::course::Course;
use crate::exercise::Exercise;
use crate::gallery::GalleryKernel;
use crate::glossary::{Term, read_glossary};
use crate::lesson::Lesson;
use crate::mistake::{Mistake, Mistakes};
use crate::section::plain_text;

const COURSE_FILE: &str = "course.txt";
const NAME_IS_TAKEN: &str = "An earlier file has the name that this one has.";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    /// The built-in course. It is read as any other is, but each of its lessons and exercises has a file to itself.
    pub course: Course,
    pub builtins: Vec<Builtin>,
    pub gallery: Vec<GalleryKernel>,
    /// Some of the gallery's kernels in CUDA and WGSL, each under the name of its original.
    pub translations: Vec<GalleryKernel>,
    pub glossary: Vec<Term>,
    pub stored_runs: Vec<Measurement>,
    /// A mistake costs at most the lesson step, the exercise or the file that it is in.
    pub mistakes: Vec<Mistake>,
}

impl Content {
    /// `files` has the text of each file, under its path within `content/`.
    pub fn read(files: &BTreeMap<String, String>) -> Self {
        let mut content = Self::default();
        let mut mistakes = Vec::new();
        let mut timings = BTreeMap::new();
        for (path, text) in files {
            let mistakes = &mut Mistakes { file: path, list: &mut mistakes };
            content.take_file(path, &plain_text(text), &mut timings, mistakes);
        }

        // The outline is read last, since it names the lessons and the exercises.
        let outline = files.get(COURSE_FILE).map_or("", String::as_str);
        let course = &mut content.course;
        course.take_text(outline, &Course::default(), &mut Mistakes { file: COURSE_FILE, list: &mut mistakes });
        course.is_built_in = true;
        for place in Vec::from_iter(course.places()) {
            let timing = timings.remove(&course.path_of_timing(place));
            course.lessons[place.lesson].steps[place.step].stored_timing = timing;
        }
        Self { mistakes, ..content }
    }

    /// A stored timing waits in `timings`, under its path, until the step that it belongs to has been read.
    fn take_file(&mut self, path: &str, text: &str, timings: &mut BTreeMap<String, Timing>, mistakes: &mut Mistakes) {
        let folder_or_file = path.split('/').next().unwrap_or(path);
        match folder_or_file {
            "lessons" => {
                if let Some(lesson) = Lesson::read(Fields::new(text).as_slice(), mistakes)
                    && !self.course.add_lesson(lesson)
                {
                    mistakes.add(1, NAME_IS_TAKEN);
                }
            }
            "exercises" => {
                if let Some(exercise) = Exercise::read(Fields::new(text).as_slice(), mistakes)
                    && !self.course.add_exercise(exercise)
                {
                    mistakes.add(1, NAME_IS_TAKEN);
                }
            }
            "gallery" => self.gallery.extend(GalleryKernel::read(path, text, mistakes)),
            "translations" => self.translations.extend(GalleryKernel::read(path, text, mistakes)),
            "glossary.txt" => self.glossary = read_glossary(text, mistakes),
            "builtins.txt" => self.builtins = read_builtins(text, mistakes),
            COURSE_FILE => {}
            "runs" => match Measurement::from_text(text) {
                Some(run) if run.source.is_some() => self.stored_runs.push(run),
                _ => mistakes.add(1, "This is not a whole stored run that names its source."),
            },
            "timings" => match serde_json::from_str::<Timing>(text) {
                Ok(timing) if timing.source.is_some() => {
                    timings.insert(path.into(), timing);
                }
                _ => mistakes.add(1, "This is not a whole stored timing that names its source."),
            },
            _ => mistakes.add(1, "This file is in none of the folders that the page reads."),
        }
    }

    pub fn gallery_kernel(&self, name: &str) -> Option<&GalleryKernel> {
        self.gallery.iter().find(|kernel| kernel.name == name)
    }

    pub fn stored_run(&self, study: Study) -> Option<&Measurement> {
        self.stored_runs.iter().find(|run| run.study == study)
    }
}
