//! Reads a course from its one text. `docs/course-format.md` has the format.

use ndrange_experiment::{Experiment, Key, pack_text};
use ndrange_text::{Field, Fields, quoted};

use crate::course::Course;
use crate::exercise::Exercise;
use crate::lesson::Lesson;
use crate::path::{Activity, Chapter, Motif, Place, Unit};
use crate::section::{Mistake, Mistakes, Section, plain_text};

pub const MAX_COURSE_BYTES: usize = 1 << 20;
/// Each lesson step counts as one, and so does each exercise.
const MAX_ACTIVITIES: usize = 500;
const BLANK: &str = "The course has no lesson or exercise yet.";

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

/// One card of the path, before its parts have been looked up.
struct Card {
    motif: Option<Motif>,
    /// Each such as `lesson groups`.
    parts: Vec<String>,
    line: usize,
}

enum Outline {
    Chapter(String),
    Unit(Card),
    /// A lesson or an exercise gets a card where it stands, unless a `unit` line names it.
    Own(Card),
}

/// Why a text is not read at all, and the line to blame.
fn refusal(text: &str, fields: &Fields) -> Option<(usize, String)> {
    let activities = fields.iter().filter(|field| field.is(Field::HEADING) || field.is("starter") || field.is("unit"));
    let version = fields.iter().find(|field| field.is("version") && field.value != "1");
    match (version, activities.into_iter().nth(MAX_ACTIVITIES)) {
        _ if text.len() > MAX_COURSE_BYTES => Some((1, "A course can have at most 1 MiB of text.".into())),
        _ if text.contains('\0') => Some((1, "This file is not text.".into())),
        (Some(Field { value, line, .. }), _) => {
            Some((line, format!("This release reads courses of version 1, not {}. A newer one may.", quoted(value))))
        }
        (_, Some(Field { line, .. })) => {
            Some((line, format!("A course can have at most {MAX_ACTIVITIES} steps, exercises and units.")))
        }
        _ => text.find('\u{fffd}').map(|at| {
            (text[..at].matches('\n').count() + 1, "A character here cannot be read. Save the file as UTF-8.".into())
        }),
    }
}

impl Course {
    /// It may reuse the lessons and exercises of `built_in`.
    pub fn read(text: &str, built_in: &Self) -> Self {
        let mut course = Self::default();
        let mut all = Vec::new();
        course.take_text(text, built_in, &mut Mistakes { file: "", all: &mut all });
        if course.chapters.is_empty() && all.is_empty() {
            all.push(Mistake { file: String::new(), line: 1, message: BLANK.into() });
        }
        all.sort_by_key(|mistake| mistake.line);
        Self { mistakes: all, ..course }
    }

    /// Whether its only mistake is that it is empty.
    pub fn is_blank(&self) -> bool {
        matches!(&self.mistakes[..], [only] if only.message == BLANK)
    }

    /// The lessons and exercises that it has already count as its own. Those that the text does not place come last.
    pub(crate) fn take_text(&mut self, text: &str, built_in: &Self, mistakes: &mut Mistakes) {
        let text = plain_text(text);
        let fields = Fields::new(&text);
        match refusal(&text, &fields) {
            Some((line, message)) => mistakes.add(line, message),
            None => {
                let outline = self.take_fields(fields.as_slice(), mistakes);
                self.lay_out(outline, built_in, mistakes);
            }
        }
        self.text = text;
    }

    fn take_fields(&mut self, fields: &[Field], mistakes: &mut Mistakes) -> Vec<Outline> {
        let is_outline = |field: &Field| field.is("chapter") || field.is("unit");
        let is_one_part = !fields.iter().any(|field| field.is("course") || is_outline(field))
            && fields.iter().filter(|field| field.is("name")).count() == 1;
        let goes_on =
            |last: &Field, next: &Field| is_one_part || !(is_outline(last) || is_outline(next) || next.is("name"));
        let mut outline = Vec::new();
        for (place, part) in fields.chunk_by(goes_on).enumerate() {
            match part {
                [field] if field.is("chapter") => outline.push(Outline::Chapter(field.value.into())),
                [field] if field.is("unit") => outline.extend(Card::read(field, mistakes).map(Outline::Unit)),
                [first, ..] if is_one_part || first.is("name") => {
                    let card = |label| Outline::Own(Card { motif: None, parts: vec![label], line: first.line });
                    outline.extend(self.take_part(part, mistakes).map(card));
                }
                _ if place == 0 => self.take_head(Section::new(part, mistakes)),
                _ => mistakes.add(part[0].line, "A lesson or an exercise starts with a line such as “name: first”."),
            }
        }
        outline
    }

    fn take_head(&mut self, mut section: Section) {
        self.name = section.name("course").unwrap_or_default();
        self.title = section.text("title");
        self.about = section.optional("about").map(|field| field.value.into()).unwrap_or_default();
        section.optional("version");
        section.finish();
    }

    /// Adds a lesson or an exercise, and gives what a `unit` line would call it.
    fn take_part(&mut self, fields: &[Field], mistakes: &mut Mistakes) -> Option<String> {
        let has = |name| fields.iter().any(|field| field.is(name));
        let (label, is_new) = if has(Field::HEADING) || !["task", "starter", "launch"].into_iter().any(has) {
            let lesson = Lesson::read(fields, mistakes)?;
            (format!("lesson {}", lesson.name), self.add_lesson(lesson))
        } else {
            let exercise = Exercise::read(fields, mistakes)?;
            (format!("exercise {}", exercise.name), self.add_exercise(exercise))
        };
        if !is_new {
            mistakes.add(fields[0].line, format!("There is an earlier {label}. Give this one another name."));
        }
        is_new.then_some(label)
    }

    /// Links and saved work know a lesson by its name, so a second one of that name is refused.
    pub(crate) fn add_lesson(&mut self, lesson: Lesson) -> bool {
        let is_new = self.lessons.iter().all(|known| known.name != lesson.name);
        self.lessons.extend(is_new.then_some(lesson));
        is_new
    }

    pub(crate) fn add_exercise(&mut self, exercise: Exercise) -> bool {
        let is_new = self.exercise(&exercise.name).is_none();
        self.exercises.extend(is_new.then_some(exercise));
        is_new
    }

    /// Each lesson and exercise as a card of its own, under what a `unit` line would call it.
    fn cards(&self) -> Vec<(String, Unit)> {
        let unit = |title: &str, motif, activities| Unit { title: title.into(), motif, activities };
        let of_lessons = self.lessons.iter().enumerate().map(|(lesson, Lesson { name, title, steps, .. })| {
            let steps = (0..steps.len()).map(|step| Activity::Step(Place { lesson, step }));
            (format!("lesson {name}"), unit(title, Motif::Groups, steps.collect()))
        });
        let of_exercises = self.exercises.iter().enumerate().map(|(place, Exercise { name, title, .. })| {
            (format!("exercise {name}"), unit(title, Motif::Ramp, vec![Activity::Exercise(place)]))
        });
        of_lessons.chain(of_exercises).collect()
    }

    /// Copies what it names and lacks. Each comes with the picture that its card has there.
    fn reuse(&mut self, labels: &[String], built_in: &Self) -> Vec<(String, Unit)> {
        let own_count = [self.lessons.len(), self.exercises.len()];
        let mut motifs = Vec::new();
        for (label, unit) in built_in.cards().into_iter().filter(|(label, _)| labels.contains(label)) {
            let is_new = match unit.activities[0] {
                Activity::Step(place) => self.add_lesson(built_in.lessons[place.lesson].clone()),
                Activity::Exercise(place) => self.add_exercise(built_in.exercises[place].clone()),
            };
            motifs.extend(built_in.unit_of(unit.activities[0]).filter(|_| is_new).map(|unit| (label, unit.motif)));
        }
        let steps = self.places().filter(|place| place.lesson >= own_count[0]).map(Activity::Step);
        self.reused = steps.chain((own_count[1]..self.exercises.len()).map(Activity::Exercise)).collect();
        let mut cards = self.cards();
        for (label, unit) in &mut cards {
            unit.motif = motifs.iter().find(|(own, _)| own == label).map_or(unit.motif, |(_, motif)| *motif);
        }
        cards
    }

    fn lay_out(&mut self, outline: Vec<Outline>, built_in: &Self, mistakes: &mut Mistakes) {
        let parts_of = |entry: &Outline| if let Outline::Unit(card) = entry { card.parts.clone() } else { Vec::new() };
        let named = Vec::from_iter(outline.iter().flat_map(parts_of));
        let mut unplaced = self.reuse(&named, built_in);
        let known = Vec::from_iter(unplaced.iter().map(|(label, _)| label.clone()));
        let is_known = |label: &String| known.contains(label);
        let mut chapters = Vec::new();
        let mut chapter = Chapter { title: String::new(), units: Vec::new() };
        for entry in outline {
            match entry {
                Outline::Chapter(title) => {
                    chapters.push(std::mem::replace(&mut chapter, Chapter { title, units: Vec::new() }))
                }
                Outline::Own(card) if named.contains(&card.parts[0]) => {}
                Outline::Own(card) | Outline::Unit(card) => {
                    chapter.units.extend(card.unit(&mut unplaced, is_known, mistakes))
                }
            }
        }
        chapters.extend([
            chapter,
            Chapter { title: "More".into(), units: unplaced.into_iter().map(|(_, unit)| unit).collect() },
        ]);
        self.chapters = chapters.into_iter().filter(|chapter| !chapter.units.is_empty()).collect();

        // A file without a head goes by its first lesson or exercise.
        let first = self.cards().into_iter().next().filter(|_| self.name.is_empty() && self.title.is_empty());
        if let Some((label, unit)) = first {
            self.name = label.replace(' ', "-");
            self.title = unit.title;
        }
    }
}

impl Card {
    fn read(field: &Field, mistakes: &mut Mistakes) -> Option<Self> {
        let (picture, parts) =
            field.value.split_once('|').map_or((None, field.value), |(one, other)| (Some(one), other));
        let Ok(motif) = picture.map(|picture| picture.trim().parse()).transpose() else {
            mistakes.add(field.line, format!("There is no picture called {}.", quoted(picture?.trim())));
            return None;
        };
        let label = |part: &str| Vec::from_iter(part.split_whitespace()).join(" ");
        Some(Self { motif, parts: parts.split(',').map(label).collect(), line: field.line })
    }

    fn unit(
        self,
        unplaced: &mut Vec<(String, Unit)>,
        is_known: impl Fn(&String) -> bool,
        mistakes: &mut Mistakes,
    ) -> Option<Unit> {
        let mut whole = None::<Unit>;
        for part in &self.parts {
            let Some(found) = unplaced.iter().position(|(label, _)| label == part) else {
                let message = match is_known(part) {
                    true => format!("An earlier unit has {} already.", quoted(part)),
                    false => format!(
                        "There is no {}, here or built in. Names are as in links: “lesson groups”, “exercise guard”.",
                        quoted(part)
                    ),
                };
                mistakes.add(self.line, message);
                continue;
            };
            let (_, unit) = unplaced.remove(found);
            match &mut whole {
                Some(whole) => whole.activities.extend(unit.activities),
                None => whole = Some(Unit { motif: self.motif.unwrap_or(unit.motif), ..unit }),
            }
        }
        whole
    }
}
