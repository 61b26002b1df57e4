//! The courses that this browser keeps, and the one that a link names.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, MAX_COURSE_BYTES, is_course};
use ndrange_experiment::{Experiment, Key, unpack_text};
use ndrange_saved::{CourseOrigin, SavedCourse, Version};
use ndrange_text::{quoted, sort_by_key};

use super::saved_kernels::new_id;
use crate::ui::browser::network::fetch_text;
use crate::ui::browser::storage;
use crate::ui::browser::timing::{sleep, unless};

const KEY_PREFIX: &str = "ndrange-lab.course.";
/// On a poor network, the kept copy is better than a wait for a newer one.
const PATIENCE_MS: u64 = 3000;
const PATIENCE_WITHOUT_COPY_MS: u64 = 60_000;
/// The address names the kept copy of a longer link, so that typing stays quick.
const LONG_LINK_BYTES: usize = 20_000;
pub const COURSE_TOO_LONG: &str = "This course is longer than the page's limit of 1 MiB.";

const DAMAGED_LINK: &str = "The course in this link is damaged or cut short. Ask for its file.";
const KEPT_ELSEWHERE: &str =
    "This link names a course that only its sender's browser keeps. Ask for its file, or for a link from Share.";

/// Why a link's course is not there.
#[derive(Clone, Debug, PartialEq)]
pub enum CourseMissing {
    Loading,
    Failed(String),
}

pub struct Courses {
    built_in: &'static Course,
    /// The one that was edited or opened last comes first.
    pub saved: RwSignal<Vec<SavedCourse>>,
    /// The IDs of those that only this tab has.
    pub unsaved: RwSignal<Vec<String>>,
    /// What has come of each address since the page started. The error is `Loading` meanwhile.
    pub fetched: RwSignal<BTreeMap<String, Result<(), CourseMissing>>>,
    /// Each text is read once, and lasts as long as the page so that views can borrow it.
    parsed: StoredValue<Vec<(String, &'static Course)>>,
}

impl Courses {
    pub fn new(built_in: &'static Course) -> Self {
        let courses = Self {
            built_in,
            saved: RwSignal::default(),
            unsaved: RwSignal::default(),
            fetched: RwSignal::default(),
            parsed: StoredValue::default(),
        };
        courses.reread();
        courses
    }

    /// Takes in what other tabs have saved and removed.
    pub fn reread(&self) {
        let mut saved = self.saved.write();
        let unsaved = self.unsaved.read_untracked();
        saved.retain(|course| unsaved.contains(&course.id));
        for text in storage::starting_with(KEY_PREFIX) {
            if let Some(course) = SavedCourse::read(&text)
                && !unsaved.contains(&course.id)
            {
                saved.push(course);
            }
        }
        sort_by_key(&mut saved, |course| std::cmp::Reverse(course.edited));
    }

    pub fn find(&self, is_wanted: impl Fn(&SavedCourse) -> bool) -> Option<SavedCourse> {
        self.saved.read_untracked().iter().find(|course| is_wanted(course)).cloned()
    }

    pub fn put(&self, course: SavedCourse) {
        let is_kept = storage::set(&format!("{KEY_PREFIX}{}", course.id), &course.text());
        self.unsaved.write().retain(|id| *id != course.id);
        if !is_kept {
            self.unsaved.write().push(course.id.clone());
        }
        let mut saved = self.saved.write();
        saved.retain(|other| other.id != course.id);
        saved.insert(0, course);
    }

    pub fn remove(&self, id: &str) {
        storage::remove(&format!("{KEY_PREFIX}{id}"));
        self.unsaved.write().retain(|other| other != id);
        self.saved.write().retain(|other| other.id != id);
    }

    fn put_text(&self, replaced: Option<SavedCourse>, origin: CourseOrigin, text: &str) -> SavedCourse {
        let now = js_sys::Date::now() as u64;
        let version = match replaced {
            Some(old) => Version { edited: now.max(old.edited + 1), id: old.id },
            None => Version { id: new_id(), edited: now },
        };
        let course = SavedCourse::new(version, origin, text.into());
        self.put(course.clone());
        course
    }

    /// Keeps a course that was opened. It replaces only a copy of the same text, or of the same hosted file.
    pub fn import(&self, origin: CourseOrigin, text: &str) -> SavedCourse {
        let is_hosted = matches!(origin, CourseOrigin::Site(_));
        let replaced = self.find(|saved| saved.origin == origin && (is_hosted || saved.file == text));
        self.put_text(replaced, origin, text)
    }

    /// Replaces the version that the edit started `from`. If that has changed since, or there is none, both are kept.
    pub fn save(&self, from: Option<&Version>, text: &str) -> SavedCourse {
        self.reread();
        let replaced = self.find(|saved| Some(&saved.version()) == from && saved.origin == CourseOrigin::Here);
        self.put_text(replaced, CourseOrigin::Here, text)
    }

    pub fn read(&self, text: &str, keys: Experiment) -> &'static Course {
        let mut parsed = self.parsed.write_value();
        if let Some((_, course)) =
            parsed.iter().find(|(parsed_text, course)| parsed_text == text && course.keys == keys)
        {
            return course;
        }
        let course = &*Box::leak(Box::new(Course { keys, ..Course::read(text, self.built_in) }));
        parsed.push((text.into(), course));
        course
    }

    /// A hosted one is asked for here, and `fetched` tells when to look again.
    pub fn named_by(&'static self, experiment: &Experiment) -> Result<&'static Course, CourseMissing> {
        let Some(key) = experiment.course_key() else { return Ok(self.built_in) };
        let value = experiment.get(key).trim();
        let saved = match key {
            Key::CourseZ => return self.packed_in_link(value),
            Key::Course => self.hosted(value)?,
            _ => self.find(|saved| saved.id == value).ok_or_else(|| CourseMissing::Failed(KEPT_ELSEWHERE.into()))?,
        };
        Ok(self.read(&saved.file, saved.keys()))
    }

    fn packed_in_link(&self, packed: &str) -> Result<&'static Course, CourseMissing> {
        let keys = Experiment::from_pairs([(Key::CourseZ.name(), packed)]);
        if let Some((_, course)) = self.parsed.read_value().iter().find(|(_, course)| course.keys == keys) {
            return Ok(course);
        }
        let Some(text) = unpack_text(packed, MAX_COURSE_BYTES).filter(|text| is_course(text)) else {
            return Err(CourseMissing::Failed(DAMAGED_LINK.into()));
        };
        let saved = self.import(CourseOrigin::Link, &text);
        Ok(self.read(&saved.file, if packed.len() > LONG_LINK_BYTES { saved.keys() } else { keys }))
    }

    fn hosted(&'static self, address: &str) -> Result<SavedCourse, CourseMissing> {
        let origin = CourseOrigin::Site(address.into());
        let kept = self.find(|saved| saved.origin == origin);
        let fetched = self.fetched.read_untracked().get(address).cloned();
        match (fetched, kept) {
            (Some(Err(CourseMissing::Loading)), _) => Err(CourseMissing::Loading),
            (Some(_), Some(kept)) => Ok(kept),
            (Some(Err(failure)), None) => Err(failure),
            (_, kept) => {
                self.fetched.write().insert(address.into(), Err(CourseMissing::Loading));
                spawn_local(self.fetch(address.into(), kept.is_some()));
                Err(CourseMissing::Loading)
            }
        }
    }

    async fn fetch(&self, address: String, is_kept: bool) {
        let patience_ms = if is_kept { PATIENCE_MS } else { PATIENCE_WITHOUT_COPY_MS };
        let outcome = match fetch_course(&address, patience_ms).await {
            Ok(text) => {
                self.import(CourseOrigin::Site(address.clone()), &text);
                Ok(())
            }
            Err(cause) => Err(CourseMissing::Failed(format!("The course {} {cause}.", quoted(&address)))),
        };
        self.fetched.write().insert(address, outcome);
    }
}

/// The error continues a sentence that names the address.
async fn fetch_course(address: &str, patience_ms: u64) -> Result<String, String> {
    let text = unless(sleep(patience_ms), fetch_text(address)).await.ok_or("did not arrive in time")??;
    if text.len() > MAX_COURSE_BYTES {
        return Err("is longer than the page's limit of 1 MiB".into());
    }
    if !is_course(&text) {
        return Err("is not a course's file".into());
    }
    Ok(text)
}
