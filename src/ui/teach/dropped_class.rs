//! Takes in the files of a class, and finds the course to mark them with.

use leptos::prelude::*;
use ndrange_course::{Course, CoursePage, MAX_COURSE_BYTES, is_course};
use ndrange_protocol::{Call, Reply};
use ndrange_saved::CourseOrigin;
use ndrange_teaching::{MAX_HAND_IN_BYTES, TOO_LARGE_TO_HAND_IN, is_hand_in};
use ndrange_text::{is_zip_name, sort_by};
use web_sys::File;

use crate::ui::browser::files::{UNREADABLE_FILE, bytes_of, file_of, read_text};
use crate::ui::state::{Store, SubmittedFile};

const MAX_ZIP_BYTES: f64 = (256 << 20) as f64;

/// The teacher's course may come with them. Any other file gets a row, if only to say what is wrong with it.
/// Unless the visitor `is_marking`, files with no hand-in among them are refused.
pub async fn open_hand_ins(store: &'static Store, files: Vec<File>, is_marking: bool) -> Result<(), String> {
    let Store { current_course, navigation, marking, dialog, .. } = *store;
    let mut class = Vec::new();
    for file in files {
        let name = file.name();
        if !is_zip_name(&name) {
            class.push(SubmittedFile { name, text: text_of(&file).await });
        } else if let Err(cause) = add_zip(store, &file, &mut class).await {
            class.push(SubmittedFile { name, text: Err(cause) });
        }
    }
    if !is_marking && !class.iter().any(|file| file.text.as_deref().is_ok_and(is_hand_in)) {
        return Err(match &class[..] {
            [SubmittedFile { text: Err(cause), .. }] => cause.clone(),
            _ => "This zip or folder holds no answers to mark. To open a kernel, give the page its files themselves."
                .into(),
        });
    }
    // Most files decide, since a student may hand in answers to the wrong course.
    let mut names = Vec::from_iter(class.iter().filter_map(SubmittedFile::course));
    sort_by(&mut names, Ord::cmp);
    let wanted = names.chunk_by(PartialEq::eq).max_by_key(|alike| alike.len()).map_or("", |alike| &alike[0]);
    let open = current_course.course.get_untracked();
    // A stray file of another course must not turn a table that is there into another course's.
    let has_marks = marking.marked.read_untracked().iter().any(|file| file.trouble.is_none());
    let known = if has_marks && marking.is_against(open) { Some(open) } else { course_for(store, wanted) };
    let course = take_course(store, &mut class, known).or(known).unwrap_or(open);
    dialog.set(None);
    marking.open(course, class);
    navigation.open(course.link_to(CoursePage::Mark));
    Ok(())
}

async fn text_of(file: &File) -> Result<String, String> {
    // A text in UTF-16 takes twice the room.
    if file.size() > 2.0 * MAX_HAND_IN_BYTES as f64 {
        return Err(TOO_LARGE_TO_HAND_IN.into());
    }
    read_text(file).await
}

async fn add_zip(store: &Store, zip: &File, class: &mut Vec<SubmittedFile>) -> Result<(), String> {
    if zip.size() > MAX_ZIP_BYTES {
        return Err("The zip is larger than the limit of 256 MiB. Unpack it, and drop its folder.".into());
    }
    let call = Call::Unzip(bytes_of(zip).await.ok_or(UNREADABLE_FILE)?.to_vec().into());
    let answer_in = |reply| if let Reply::Unzipped(files) = reply { Some(files) } else { None };
    for file in store.workers.ask(call, answer_in).await?? {
        let name = format!("{}/{}", zip.name(), file.path);
        let text = match file.bytes.and_then(|bytes| Ok(file_of(&name, &bytes).ok_or(UNREADABLE_FILE)?)) {
            Ok(file) => text_of(&file).await,
            Err(cause) => Err(cause),
        };
        class.push(SubmittedFile { name, text });
    }
    Ok(())
}

/// Takes the course that the teacher has dropped out of the class. What a student has handed in must never mark
/// the class, so one in a folder or a zip is not taken, nor a student's copy if there is another to go by.
fn take_course(
    Store { courses, content, .. }: &'static Store,
    class: &mut Vec<SubmittedFile>,
    known: Option<&Course>,
) -> Option<&'static Course> {
    let mut taken = None;
    for (index, file) in class.iter().enumerate().filter(|(_, file)| !file.name.contains('/')) {
        let Ok(text) = &file.text else { continue };
        if text.len() > MAX_COURSE_BYTES || is_hand_in(text) || !is_course(text) {
            continue;
        }
        if !Course::read(text, &content.course).is_students_copy() {
            taken = Some(index);
            break;
        }
        taken = taken.or(known.is_none().then_some(index));
    }
    let saved = courses.import(CourseOrigin::Here, &class.remove(taken?).text.ok()?);
    Some(courses.read(&saved.file, saved.keys()))
}

/// The course of this name that this browser has. A teacher's copy is best.
fn course_for(Store { current_course, content, courses, .. }: &'static Store, wanted: &str) -> Option<&'static Course> {
    let mut candidates = vec![current_course.course.get_untracked()];
    for saved in courses.saved.get_untracked() {
        if saved.field("course").is_none_or(|name| name == wanted) {
            candidates.push(courses.read(&saved.file, saved.keys()));
        }
    }
    candidates.push(&content.course);
    candidates.retain(|course| course.name == wanted);
    candidates.into_iter().min_by_key(|course| course.is_students_copy())
}
