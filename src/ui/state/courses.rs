//! The courses that this browser keeps, and the one that a link names.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, MAX_COURSE_BYTES, is_course};
use ndrange_experiment::{Experiment, Key, unpack_text};
use ndrange_saved::{CourseOrigin, SavedCourse, Version};
use ndrange_text::quoted;

use super::shelf::new_id;
use crate::ui::browser::network::fetch_text;
use crate::ui::browser::storage;
use crate::ui::browser::timing::{sleep, unless};

const KEY_PREFIX: &str = "ndrange-lab.course.";
/// On a poor network, the kept copy is better than a wait for a newer one.
const PATIENCE_MS: u64 = 3000;
/// The address names the kept copy of a longer link, so that typing stays quick.
const LONG_LINK_BYTES: usize = 20_000;
pub const COURSE_TOO_LONG: &str = "This course is longer than the page's limit of 1 MiB.";

/// Why a link's course is not there.
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    OnItsWay,
    Failed(String),
}

pub struct Courses {
    built_in: &'static Course,
    /// The one that was edited or opened last comes first.
    pub saved: RwSignal<Vec<SavedCourse>>,
    /// The IDs of those that only this tab has.
    pub unsaved: RwSignal<Vec<String>>,
    /// What has come of each address since the page started. The error is `OnItsWay` meanwhile.
    pub fetched: RwSignal<BTreeMap<String, Result<(), Absence>>>,
    /// Each text is read once, and lasts as long as the page so that views can borrow it.
    read: StoredValue<Vec<(String, &'static Course)>>,
}

impl Courses {
    pub fn new(built_in: &'static Course) -> Self {
        let courses = Self {
            built_in,
            saved: RwSignal::default(),
            unsaved: RwSignal::default(),
            fetched: RwSignal::default(),
            read: StoredValue::default(),
        };
        courses.reread();
        courses
    }

    /// Takes in what other tabs have saved and removed.
    pub fn reread(&self) {
        let mut saved = self.saved.write();
        let unsaved = self.unsaved.read_untracked();
        saved.retain(|own| unsaved.contains(&own.id));
        let stored = storage::starting_with(KEY_PREFIX);
        saved.extend(stored.iter().filter_map(|text| SavedCourse::read(text)).filter(|own| !unsaved.contains(&own.id)));
        saved.sort_by_key(|own| std::cmp::Reverse(own.edited));
    }

    pub fn find(&self, is_wanted: impl Fn(&SavedCourse) -> bool) -> Option<SavedCourse> {
        self.saved.read_untracked().iter().find(|own| is_wanted(own)).cloned()
    }

    pub fn put(&self, course: SavedCourse) {
        let is_kept = storage::set(&format!("{KEY_PREFIX}{}", course.id), &course.text());
        self.unsaved.write().retain(|id| *id != course.id);
        self.unsaved.write().extend((!is_kept).then(|| course.id.clone()));
        let mut saved = self.saved.write();
        saved.retain(|known| known.id != course.id);
        saved.insert(0, course);
    }

    pub fn remove(&self, id: &str) {
        storage::remove(&format!("{KEY_PREFIX}{id}"));
        self.unsaved.write().retain(|own| own != id);
        self.saved.write().retain(|known| known.id != id);
    }

    fn put_text(&self, replaced: Option<SavedCourse>, origin: CourseOrigin, text: &str) -> SavedCourse {
        let now = js_sys::Date::now() as u64;
        let version = replaced.map_or_else(
            || Version { id: new_id(), edited: now },
            |old| Version { edited: now.max(old.edited + 1), id: old.id },
        );
        let course = SavedCourse::new(version, origin, text.into());
        self.put(course.clone());
        course
    }

    /// Keeps a course that was opened. It replaces only a copy of the same text, or of the same hosted file.
    pub fn take_in(&self, origin: CourseOrigin, text: &str) -> SavedCourse {
        let is_hosted = matches!(origin, CourseOrigin::Site(_));
        self.put_text(self.find(|known| known.origin == origin && (is_hosted || known.file == text)), origin, text)
    }

    /// Replaces the version that the edit started `from`. If that has changed since, or there is none, both are kept.
    pub fn save(&self, from: Option<&Version>, text: &str) -> SavedCourse {
        self.reread();
        let own = self.find(|known| Some(&known.version()) == from && known.origin == CourseOrigin::Here);
        self.put_text(own, CourseOrigin::Here, text)
    }

    pub fn read(&self, text: &str, keys: Experiment) -> &'static Course {
        let mut read = self.read.write_value();
        read.iter()
            .find(|(known, course)| known == text && course.keys == keys)
            .map(|(_, course)| *course)
            .unwrap_or_else(|| {
                let course = &*Box::leak(Box::new(Course { keys, ..Course::read(text, self.built_in) }));
                read.push((text.into(), course));
                course
            })
    }

    /// A hosted one is asked for here, and `fetched` tells when to look again.
    pub fn named_by(&'static self, experiment: &Experiment) -> Result<&'static Course, Absence> {
        let Some(key) = experiment.course_key() else { return Ok(self.built_in) };
        let value = experiment.get(key).trim();
        let failed = |cause: &str| Absence::Failed(cause.into());
        let saved = match key {
            Key::CourseZ => {
                let keys = Experiment::from_pairs([(key.name(), value)]);
                if let Some((_, known)) = self.read.read_value().iter().find(|(_, known)| known.keys == keys) {
                    return Ok(known);
                }
                let text = unpack_text(value, MAX_COURSE_BYTES).filter(|text| is_course(text));
                let saved = self.take_in(CourseOrigin::Link, &text.ok_or(failed("The course in this link is damaged or cut short. Ask for its file."))?);
                return Ok(self.read(&saved.file, if value.len() > LONG_LINK_BYTES { saved.keys() } else { keys }));
            }
            Key::Course => self.hosted(value)?,
            _ => self.find(|known| known.id == value).ok_or(failed(
                "This link names a course that only its sender's browser keeps. Ask for its file, or for a link from Share.",
            ))?,
        };
        Ok(self.read(&saved.file, saved.keys()))
    }

    fn hosted(&'static self, address: &str) -> Result<SavedCourse, Absence> {
        let origin = CourseOrigin::Site(address.into());
        let kept = self.find(|known| known.origin == origin);
        let state = self.fetched.read_untracked().get(address).cloned();
        match state {
            Some(Err(Absence::OnItsWay)) => Err(Absence::OnItsWay),
            Some(Err(failure)) => kept.ok_or(failure),
            _ => kept.clone().filter(|_| state.is_some()).ok_or_else(|| {
                self.fetched.write().insert(address.into(), Err(Absence::OnItsWay));
                spawn_local(self.fetch(address.into(), kept.is_some()));
                Absence::OnItsWay
            }),
        }
    }

    async fn fetch(&self, address: String, is_kept: bool) {
        let patience = sleep(if is_kept { PATIENCE_MS } else { 20 * PATIENCE_MS });
        let outcome = match unless(patience, fetch_text(&address)).await.unwrap_or(Err("did not arrive in time".into()))
        {
            Ok(text) if text.len() > MAX_COURSE_BYTES => Err("is longer than the page's limit of 1 MiB".into()),
            Ok(text) if !is_course(&text) => Err("is not a course's file".into()),
            found => found.map(|text| drop(self.take_in(CourseOrigin::Site(address.clone()), &text))),
        };
        let outcome = outcome.map_err(|cause| Absence::Failed(format!("The course {} {cause}.", quoted(&address))));
        self.fetched.write().insert(address, outcome);
    }
}
