//! Puts a course's lessons and exercises into chapters and units, as its `chapter` and `unit` lines say.
//!
//! A *part* is a lesson or an exercise. Its *label* is what a `unit` line calls it, such as `lesson groups`.

use ndrange_text::{Field, joined, quoted};

use crate::course::Course;
use crate::exercise::Exercise;
use crate::lesson::Lesson;
use crate::mistake::Mistakes;
use crate::path::{Activity, CardPicture, Chapter, Place, Unit};

pub(crate) enum OutlineEntry {
    /// With its title.
    Chapter(String),
    Unit(UnitLine),
    /// A part that is written out here. It becomes a unit where it stands, unless a `unit` line names it.
    Part {
        label: String,
        line: usize,
    },
}

/// A line such as `unit: tree | lesson scan, exercise running-maximum`, before its parts have been looked up.
pub(crate) struct UnitLine {
    card_picture: Option<CardPicture>,
    labels: Vec<String>,
    line: usize,
}

/// A part, with the unit that it would be on its own.
struct Part {
    label: String,
    unit: Unit,
}

pub(crate) fn lesson_label(lesson: &Lesson) -> String {
    format!("lesson {}", lesson.name)
}

pub(crate) fn exercise_label(exercise: &Exercise) -> String {
    format!("exercise {}", exercise.name)
}

impl UnitLine {
    pub fn read(field: &Field, mistakes: &mut Mistakes) -> Option<Self> {
        let mut card_picture = None;
        let mut list = field.value;
        if let Some((picture, rest)) = field.value.split_once('|') {
            let Ok(named) = picture.trim().parse() else {
                mistakes.add(field.line, format!("There is no picture called {}.", quoted(picture.trim())));
                return None;
            };
            card_picture = Some(named);
            list = rest;
        }
        let labels = list.split(',').map(|label| joined(label.split_whitespace(), " ")).collect();
        Some(Self { card_picture, labels, line: field.line })
    }
}

/// The parts of a course, while units take them one by one.
struct PartsToPlace {
    unplaced: Vec<Part>,
    placed_labels: Vec<String>,
}

impl PartsToPlace {
    /// Joins the parts that a line names into a unit, which gets the title of the first.
    fn take_unit(&mut self, unit_line: &UnitLine, mistakes: &mut Mistakes) -> Option<Unit> {
        let mut unit: Option<Unit> = None;
        for label in &unit_line.labels {
            let Some(index) = self.unplaced.iter().position(|part| part.label == *label) else {
                mistakes.add(unit_line.line, self.why_missing(label));
                continue;
            };
            let part = self.unplaced.remove(index);
            self.placed_labels.push(part.label);
            match &mut unit {
                Some(unit) => unit.activities.extend(part.unit.activities),
                None => {
                    unit = Some(Unit {
                        card_picture: unit_line.card_picture.unwrap_or(part.unit.card_picture),
                        ..part.unit
                    });
                }
            }
        }
        unit
    }

    fn why_missing(&self, label: &String) -> String {
        let name = quoted(label);
        if self.placed_labels.contains(label) {
            format!("An earlier unit has {name} already.")
        } else {
            format!("There is no {name}, here or built in. Names are as in links: “lesson groups”, “exercise guard”.")
        }
    }
}

impl Course {
    /// Makes its chapters. The parts that the outline leaves out come last, under "More".
    pub(crate) fn lay_out(&mut self, outline: Vec<OutlineEntry>, built_in: &Self, mistakes: &mut Mistakes) {
        let mut named_labels = Vec::new();
        for entry in &outline {
            if let OutlineEntry::Unit(unit_line) = entry {
                named_labels.extend_from_slice(&unit_line.labels);
            }
        }
        let mut parts = PartsToPlace { unplaced: self.reuse(&named_labels, built_in), placed_labels: Vec::new() };

        let mut chapters = Vec::new();
        let mut chapter = Chapter { title: String::new(), units: Vec::new() };
        for entry in outline {
            let unit_line = match entry {
                OutlineEntry::Chapter(title) => {
                    chapters.push(chapter);
                    chapter = Chapter { title, units: Vec::new() };
                    continue;
                }
                OutlineEntry::Part { label, .. } if named_labels.contains(&label) => continue,
                OutlineEntry::Part { label, line } => UnitLine { card_picture: None, labels: vec![label], line },
                OutlineEntry::Unit(unit_line) => unit_line,
            };
            if let Some(unit) = parts.take_unit(&unit_line, mistakes) {
                chapter.units.push(unit);
            }
        }
        chapters.push(chapter);
        let left_out = parts.unplaced.into_iter().map(|part| part.unit).collect();
        chapters.push(Chapter { title: "More".into(), units: left_out });
        chapters.retain(|chapter| !chapter.units.is_empty());
        self.chapters = chapters;

        // A file without a head goes by its first lesson or exercise.
        let has_head = !self.name.is_empty() || !self.title.is_empty();
        if !has_head && let Some(first) = self.parts().into_iter().next() {
            self.name = first.label.replace(' ', "-");
            self.title = first.unit.title;
        }
    }

    /// Its lessons, and then its exercises.
    fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (index, lesson) in self.lessons.iter().enumerate() {
            let steps = (0..lesson.steps.len()).map(|step| Activity::Step(Place { lesson: index, step }));
            let unit =
                Unit { title: lesson.title.clone(), card_picture: CardPicture::Groups, activities: steps.collect() };
            parts.push(Part { label: lesson_label(lesson), unit });
        }
        for (index, exercise) in self.exercises.iter().enumerate() {
            let activities = vec![Activity::Exercise(index)];
            let unit = Unit { title: exercise.title.clone(), card_picture: CardPicture::Ramp, activities };
            parts.push(Part { label: exercise_label(exercise), unit });
        }
        parts
    }

    /// Copies the parts among `labels` that it lacks from the built-in course, and then gives all of its parts.
    /// A copied part keeps the picture that its unit has there.
    fn reuse(&mut self, labels: &[String], built_in: &Self) -> Vec<Part> {
        let first_reused_lesson = self.lessons.len();
        let first_reused_exercise = self.exercises.len();
        let mut reused_motifs = Vec::new();
        for part in built_in.parts().into_iter().filter(|part| labels.contains(&part.label)) {
            let activity = part.unit.activities[0];
            let is_new = match activity {
                Activity::Step(place) => self.add_lesson(built_in.lessons[place.lesson].clone()),
                Activity::Exercise(index) => self.add_exercise(built_in.exercises[index].clone()),
            };
            if is_new && let Some(unit) = built_in.unit_of(activity) {
                reused_motifs.push((part.label, unit.card_picture));
            }
        }
        let steps = self.places().filter(|place| place.lesson >= first_reused_lesson).map(Activity::Step);
        let exercises = (first_reused_exercise..self.exercises.len()).map(Activity::Exercise);
        self.reused = steps.chain(exercises).collect();

        let mut parts = self.parts();
        for (label, card_picture) in reused_motifs {
            if let Some(part) = parts.iter_mut().find(|part| part.label == label) {
                part.unit.card_picture = card_picture;
            }
        }
        parts
    }
}
