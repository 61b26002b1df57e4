//! Reads a course from its one text. `docs/course-format.md` has the format.

use ndrange_experiment::{Experiment, Key, pack_text};
use ndrange_text::{Field, Fields, quoted, sort_by_key};

use crate::course::Course;
use crate::exercise::Exercise;
use crate::lesson::Lesson;
use crate::mistake::{Mistake, Mistakes};
use crate::outline::{OutlineEntry, UnitLine, exercise_label, lesson_label};
use crate::section::{Section, plain_text};

pub const MAX_COURSE_BYTES: usize = 1 << 20;
/// Each lesson step counts as one, and so does each exercise.
const MAX_ACTIVITIES: usize = 500;

/// Whether a text is meant as a course. One lesson or one exercise is a course too.
pub fn is_course(text: &str) -> bool {
    let text = plain_text(text);
    let fields = Fields::new(&text);
    let has = |name| fields.get(name).is_some();
    has("course") || (has("name") && (has("task") || has("ask")))
}

/// The keys of a link that holds the course itself.
pub fn packed_keys(text: &str) -> Experiment {
    Experiment::from_pairs([(Key::CourseZ.name(), pack_text(text))])
}

impl Course {
    /// It may reuse the lessons and exercises of `built_in`.
    pub fn read(text: &str, built_in: &Self) -> Self {
        let mut course = Self::default();
        let mut mistakes = Vec::new();
        course.take_text(text, built_in, &mut Mistakes { file: "", list: &mut mistakes });
        if course.chapters.is_empty() && mistakes.is_empty() {
            mistakes.push(Mistake::blank_course());
        }
        sort_by_key(&mut mistakes, |mistake| mistake.line);
        Self { mistakes, ..course }
    }

    /// The lessons and exercises that it has already count as its own. Those that the text does not place come last.
    pub(crate) fn take_text(&mut self, text: &str, built_in: &Self, mistakes: &mut Mistakes) {
        let text = plain_text(text);
        let fields = Fields::new(&text);
        if let Some(refusal) = refusal(&text, &fields) {
            mistakes.add(refusal.line, refusal.message);
        } else {
            let outline = self.take_fields(fields.as_slice(), mistakes);
            self.lay_out(outline, built_in, mistakes);
        }
        self.text = text;
    }

    /// Takes the head, the lessons and the exercises, and gives the outline that puts them in order.
    fn take_fields(&mut self, fields: &[Field], mistakes: &mut Mistakes) -> Vec<OutlineEntry> {
        // In a file that is just one lesson or exercise, any field may come first.
        let has_head_or_outline = fields.iter().any(|field| field.is("course") || is_of_outline(field));
        let is_single_part = !has_head_or_outline && fields.iter().filter(|field| field.is("name")).count() == 1;
        let belong_together = |previous: &Field, next: &Field| {
            is_single_part || !(is_of_outline(previous) || is_of_outline(next) || next.is("name"))
        };

        let mut outline = Vec::new();
        for (index, part) in fields.chunk_by(belong_together).enumerate() {
            let first = &part[0];
            if first.is("chapter") {
                outline.push(OutlineEntry::Chapter(first.value.into()));
            } else if first.is("unit") {
                if let Some(unit_line) = UnitLine::read(first, mistakes) {
                    outline.push(OutlineEntry::Unit(unit_line));
                }
            } else if is_single_part || first.is("name") {
                if let Some(label) = self.take_part(part, mistakes) {
                    outline.push(OutlineEntry::Part { label, line: first.line });
                }
            } else if index == 0 {
                self.take_head(Section::new(part, mistakes));
            } else {
                mistakes.add(first.line, "A lesson or an exercise starts with a line such as “name: first”.");
            }
        }
        outline
    }

    fn take_head(&mut self, mut section: Section) {
        self.name = section.name("course").unwrap_or_default();
        self.title = section.text("title");
        self.about = section.optional_text("about").unwrap_or_default().into();
        // `refusal` has checked its value.
        section.optional("version");
        section.finish();
    }

    /// Adds a lesson or an exercise, and gives its label.
    fn take_part(&mut self, fields: &[Field], mistakes: &mut Mistakes) -> Option<String> {
        let has = |name| fields.iter().any(|field| field.is(name));
        let is_exercise = !has(Field::HEADING) && (has("task") || has("starter") || has("launch"));
        let (label, is_new) = if is_exercise {
            let exercise = Exercise::read(fields, mistakes)?;
            (exercise_label(&exercise), self.add_exercise(exercise))
        } else {
            let lesson = Lesson::read(fields, mistakes)?;
            (lesson_label(&lesson), self.add_lesson(lesson))
        };
        if !is_new {
            mistakes.add(fields[0].line, format!("There is an earlier {label}. Give this one another name."));
            return None;
        }
        Some(label)
    }
}

fn is_of_outline(field: &Field) -> bool {
    field.is("chapter") || field.is("unit")
}

/// The mistake for which a text is not read at all, if it has one.
fn refusal(text: &str, fields: &Fields) -> Option<Mistake> {
    if text.len() > MAX_COURSE_BYTES {
        return Some(Mistake::at(1, "A course can have at most 1 MiB of text."));
    }
    if text.contains('\0') {
        return Some(Mistake::at(1, "This file is not text."));
    }
    if let Some(version) = fields.iter().find(|field| field.is("version") && field.value != "1") {
        let given = quoted(version.value);
        let message = format!("This release reads courses of version 1, not {given}. A newer one may.");
        return Some(Mistake::at(version.line, message));
    }
    let mut activities =
        fields.iter().filter(|field| field.is(Field::HEADING) || field.is("starter") || field.is("unit"));
    if let Some(surplus) = activities.nth(MAX_ACTIVITIES) {
        let message = format!("A course can have at most {MAX_ACTIVITIES} steps, exercises and units.");
        return Some(Mistake::at(surplus.line, message));
    }
    if let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
        let line = text[..offset].matches('\n').count() + 1;
        return Some(Mistake::at(line, "A character here cannot be read. Save the file as UTF-8."));
    }
    None
}
