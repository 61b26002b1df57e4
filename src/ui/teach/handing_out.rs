//! The ways in which a course leaves the editor: as the teacher's file, and as a file or a link for students.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_course::{Course, packed_keys};
use ndrange_experiment::Experiment;
use ndrange_teaching::students_copy;

use crate::ui::browser::files::save_text;
use crate::ui::state::{Dialog, Shared, Store, Workers, store};
use crate::ui::widgets::{Button, News};

/// Only this browser knows a saved course, so a link for others holds its student's copy.
pub async fn students_keys(workers: &Workers, course: &Course) -> Result<Experiment, String> {
    Ok(packed_keys(&students_copy(course, &workers.quick).await?))
}

#[component]
pub fn HandingOut(course: Memo<Shared<Course>>, #[prop(into)] is_sound: Signal<bool>) -> impl IntoView {
    let Store { workers, dialog, .. } = *store();
    let news = RwSignal::new(None);
    Effect::new(move || {
        course.track();
        news.set(None);
    });
    let save_teachers_copy = move || {
        let course = course.get();
        news.set(Some(save_text(&format!("{} teacher", course.name), "txt", Ok(course.text.clone()))));
    };
    let is_ready = move || {
        news.set((!is_sound.get()).then(|| Err("Students get a course only once its check finds no mistake.".into())));
        is_sound.get()
    };
    let save_students_copy = move || {
        let course = course.get();
        if is_ready() {
            spawn_local(async move {
                let saved = save_text(&course.name, "txt", students_copy(&course, &workers.teaching).await);
                news.set(Some(
                    saved.map(|saved| saved + " It has expected results, and no reference or launch for marking."),
                ));
            });
        }
    };
    view! {
        <div class="toolbar">
            <Button class="primary" on_press=save_students_copy>"Save a student's copy"</Button>
            <Button on_press=move || dialog.set(is_ready().then_some(Dialog::Share))>"Link for students"</Button>
            <Button on_press=save_teachers_copy>"Save my own copy"</Button>
        </div>
        <News news />
    }
}
