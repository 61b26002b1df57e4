//! The path: the order in which the lessons and exercises are taken.

use strum::EnumString;

/// One step of one lesson, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub lesson: usize,
    pub step: usize,
}

/// One screen of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Step(Place),
    /// By its index among the course's exercises.
    Exercise(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Chapter {
    /// It is empty for what comes before the first `chapter` line.
    pub title: String,
    pub units: Vec<Unit>,
}

/// A lesson with its exercises, or an exercise alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub title: String,
    pub card_picture: CardPicture,
    /// There is at least one.
    pub activities: Vec<Activity>,
}

/// The small picture on a unit's card.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum CardPicture {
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
