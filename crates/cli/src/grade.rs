//! `grade`: marks a class's files, on every core.

use std::panic::{AssertUnwindSafe, catch_unwind};

use indicatif::{ProgressBar, ProgressStyle};
use ndrange_course::Course;
use ndrange_protocol::{Ask, Call, Reply};
use ndrange_teaching::{Mark, MarkedFile, compare_files, mark_file, marks_csv, unfit_for_marking};
use pollster::block_on;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::class_files::{ClassFile, files_in};
use crate::course::read_course;
use crate::engine::{ENGINE, new_engine};
use crate::options::Class;
use crate::outcome::{Exit, Outcome};
use crate::reports::{class_json, class_lines, gradescope_json};

/// Even a fault in the engine must cost only the answer that met it.
struct GuardedEngine;

impl Ask for GuardedEngine {
    async fn ask(&self, call: Call) -> Result<Reply, String> {
        ENGINE.with(|engine| {
            let ask = || block_on(engine.ask(call));
            catch_unwind(AssertUnwindSafe(ask)).unwrap_or_else(|_| {
                engine.0.replace(new_engine());
                Err("The engine hit a fault of its own.".into())
            })
        })
    }
}

fn marked_class(course: &Course, files: &[ClassFile]) -> Result<Vec<MarkedFile>, String> {
    // The bar is drawn only on a terminal.
    let style = ProgressStyle::with_template("Marking {wide_bar} {pos} of {len} files");
    let progress = ProgressBar::new(files.len() as u64).with_style(style.map_err(|cause| cause.to_string())?);
    let marked = |file: &ClassFile| block_on(mark_file(course, file.name(), file.text(), &GuardedEngine));
    let mut class: Vec<_> = files.par_iter().map(marked).inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();
    compare_files(&mut class, |name| name.nfc().collect());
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

    // Gradescope would record any score, whereas it reports an autograder that gives none.
    let unchecked = class.iter().flat_map(|file| &file.marks).find(|mark| mark.unchecked.is_some());
    if let Some(mark) = unchecked.filter(|_| options.gradescope) {
        return Err(mark.reason());
    }

    let is_solved =
        |file: &MarkedFile| (file.trouble.is_none() || file.is_duplicate) && file.marks.iter().all(Mark::is_solved);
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
