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
use crate::section::{Mistake, Mistakes, plain_text};

const COURSE_FILE: &str = "course.txt";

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
        let mut timings = BTreeMap::new();
        let course = &mut content.course;
        for (path, text) in files {
            let text = &plain_text(text);
            let mistakes = &mut Mistakes { file: path, all: &mut content.mistakes };
            match path.split_once('/').map_or(path.as_str(), |(folder, _)| folder) {
                folder @ ("lessons" | "exercises") => {
                    let fields = Fields::new(text);
                    let is_new = match folder {
                        "lessons" => Lesson::read(fields.as_slice(), mistakes).map(|own| course.add_lesson(own)),
                        _ => Exercise::read(fields.as_slice(), mistakes).map(|own| course.add_exercise(own)),
                    };
                    if is_new == Some(false) {
                        mistakes.add(1, "An earlier file has the name that this one has.");
                    }
                }
                "gallery" => content.gallery.extend(GalleryKernel::read(path, text, mistakes)),
                "translations" => content.translations.extend(GalleryKernel::read(path, text, mistakes)),
                "glossary.txt" => content.glossary = read_glossary(text, mistakes),
                "builtins.txt" => content.builtins = read_builtins(text, mistakes),
                COURSE_FILE => {}
                "runs" => match Measurement::from_text(text).filter(|run| run.source.is_some()) {
                    Some(run) => content.stored_runs.push(run),
                    None => mistakes.add(1, "This is not a whole stored run that names its source."),
                },
                "timings" => match serde_json::from_str::<Timing>(text).ok().filter(|timing| timing.source.is_some()) {
                    Some(timing) => drop(timings.insert(path, timing)),
                    None => mistakes.add(1, "This is not a whole stored timing that names its source."),
                },
                _ => mistakes.add(1, "This file is in none of the folders that the page reads."),
            }
        }
        let mistakes = &mut Mistakes { file: COURSE_FILE, all: &mut content.mistakes };
        course.take_text(files.get(COURSE_FILE).map_or("", String::as_str), &Course::default(), mistakes);
        course.is_built_in = true;
        for place in Vec::from_iter(course.places()) {
            course.lessons[place.lesson].steps[place.step].stored_timing =
                timings.remove(&course.path_of_timing(place));
        }
        content
    }

    pub fn gallery_kernel(&self, name: &str) -> Option<&GalleryKernel> {
        self.gallery.iter().find(|kernel| kernel.name == name)
    }

    pub fn stored_run(&self, study: Study) -> Option<&Measurement> {
        self.stored_runs.iter().find(|run| run.study == study)
    }
}
