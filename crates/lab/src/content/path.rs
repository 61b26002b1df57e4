//! The order in which the lessons and exercises are taken. `docs/lessons.md` has the format.

use ndrange_text::{Fields, quoted};
use strum::EnumString;

use super::exercise::Exercise;
use super::lesson::Lesson;
use super::section::Mistakes;

/// One step of one lesson, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub lesson: usize,
    pub step: usize,
}

/// One screen of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Step(Place),
    /// By position.
    Exercise(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chapter {
    pub title: String,
    pub units: Vec<Unit>,
}

/// A lesson with its exercises, or an exercise alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub title: String,
    pub motif: Motif,
    /// There is at least one.
    pub activities: Vec<Activity>,
}

/// The small picture on a unit's card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Motif {
    #[default]
    Ramp,
    Groups,
    Waves,
    Lanes,
    Tiles,
    Padding,
    Limits,
    Names,
    Barrier,
    Race,
    Tree,
    Transpose,
    Stride,
    Banks,
    Bars,
}

/// What the file does not mention comes last, so that a new lesson needs no entry in it.
pub(super) fn read_path(
    file: &str,
    lessons: &[Lesson],
    exercises: &[Exercise],
    mistakes: &mut Mistakes,
) -> Vec<Chapter> {
    let unit = |title: &str, activities| Unit { title: title.into(), motif: Motif::default(), activities };
    let of_lessons = lessons.iter().enumerate().map(|(lesson, Lesson { name, title, steps, .. })| {
        (
            format!("lesson {name}"),
            unit(title, (0..steps.len()).map(|step| Activity::Step(Place { lesson, step })).collect()),
        )
    });
    let of_exercises = exercises.iter().enumerate().map(|(place, Exercise { name, title, .. })| {
        (format!("exercise {name}"), unit(title, vec![Activity::Exercise(place)]))
    });
    let mut unplaced = Vec::from_iter(of_lessons.chain(of_exercises));

    let mut chapters = Vec::<Chapter>::new();
    for field in Fields::new(file).iter() {
        let entry = field.value.split_once(" | ").and_then(|(motif, parts)| Some((motif.parse().ok()?, parts)));
        match (field.name, chapters.last_mut(), entry) {
            ("chapter", ..) => chapters.push(Chapter { title: field.value.into(), units: Vec::new() }),
            ("unit", Some(chapter), Some((motif, parts))) => {
                let mut whole = None::<Unit>;
                for part in parts.split(", ") {
                    match (unplaced.iter().position(|(name, _)| name == part), &mut whole) {
                        (Some(found), Some(whole)) => whole.activities.extend(unplaced.remove(found).1.activities),
                        (Some(found), None) => whole = Some(Unit { motif, ..unplaced.remove(found).1 }),
                        (None, _) => mistakes.add(field.line, format!("There is no {} left to place.", quoted(part))),
                    }
                }
                chapter.units.extend(whole);
            }
            _ => mistakes
                .add(field.line, "After a “chapter: title” come lines such as “unit: ramp | lesson a, exercise b”."),
        }
    }
    chapters.push(Chapter { title: "More".into(), units: unplaced.into_iter().map(|(_, unit)| unit).collect() });
    chapters.retain(|chapter| !chapter.units.is_empty());
    chapters
}
