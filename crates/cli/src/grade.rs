//! `grade`: marks a class's files, on every core.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use ndrange_course::Course;
use ndrange_teaching::{Mark, MarkedFile, mark_file, marks_csv, note_namesakes, unfit_for_marking};
use pollster::block_on;
use rayon::prelude::*;

use crate::course::read_course;
use crate::engine::{ENGINE, new_engine};
use crate::files::read_text;
use crate::options::Class;
use crate::outcome::{Exit, Outcome};
use crate::reports::{class_json, class_lines, gradescope_json};

/// A folder stands for the files in it and in its folders, but for hidden ones.
fn files_in(path: &Path) -> Result<Vec<PathBuf>, String> {
    let cannot_read = |cause| format!("Cannot read {}: {cause}.", path.display());
    if !path.metadata().map_err(cannot_read)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    let mut entries = Vec::new();
    for entry in path.read_dir().map_err(cannot_read)? {
        entries.push(entry.map_err(cannot_read)?);
    }
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        // A link to a folder is not followed, since it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_in(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    Ok(files)
}

/// A file that cannot be read still gets its row, which says why.
fn marked(course: &Course, path: &Path) -> MarkedFile {
    let file = path.display().to_string();
    ENGINE.with(|engine| {
        let mark = || block_on(mark_file(course, file.clone(), read_text(path), engine));
        // Even a fault in the engine must cost only this row.
        catch_unwind(AssertUnwindSafe(mark)).unwrap_or_else(|_| {
            engine.0.replace(new_engine());
            MarkedFile::unmarked(file, "The engine hit a fault of its own on this file.".into())
        })
    })
}

fn marked_class(course: &Course, files: &[PathBuf]) -> Result<Vec<MarkedFile>, String> {
    // The bar is drawn only on a terminal.
    let style = ProgressStyle::with_template("Marking {wide_bar} {pos} of {len} files");
    let progress = ProgressBar::new(files.len() as u64).with_style(style.map_err(|cause| cause.to_string())?);
    let mut class: Vec<_> = files.par_iter().map(|path| marked(course, path)).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    note_namesakes(&mut class);
    Ok(class)
}

pub fn grade(options: &Class, as_json: bool) -> Result<Outcome, String> {
    let course = read_course(&options.course)?;
    if let Some(cause) = ENGINE.with(|engine| block_on(unfit_for_marking(&course, engine)))? {
        return Err(cause);
    }
    if course.is_students_copy() {
        eprintln!("warning: This is a student's copy, which lacks any launches that you kept for marking.");
    }
    let mut files = Vec::new();
    for path in &options.files {
        files.extend(files_in(path)?);
    }
    if files.is_empty() && !options.gradescope {
        return Err("There is no file to mark.".into());
    }
    let class = marked_class(&course, &files)?;

    let is_solved = |file: &MarkedFile| file.trouble.is_none() && file.marks.iter().all(Mark::is_solved);
    let exit = Exit::clean_or_finding(!class.is_empty() && class.iter().all(is_solved));
    Ok(if options.gradescope {
        Outcome::json(&gradescope_json(&course, &class), exit)
    } else if options.csv {
        Outcome::text(marks_csv(&course, &class), exit)
    } else if as_json {
        Outcome::json(&class_json(&course, &class), exit)
    } else {
        Outcome::lines(&class_lines(&course, &class), exit)
    })
}
