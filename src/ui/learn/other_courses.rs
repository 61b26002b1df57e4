//! The way to the other courses that this browser keeps, and to a teacher's tools.

use leptos::prelude::*;
use ndrange_course::{Course, CoursePage};
use ndrange_experiment::View;
use ndrange_saved::SavedCourse;
use ndrange_text::quoted;

use crate::ui::state::{Store, store};
use crate::ui::teach::description_of;
use crate::ui::widgets::{Button, Link};

fn title_of(saved: &SavedCourse) -> String {
    saved.field("title").filter(|title| !title.is_empty()).unwrap_or("Untitled").into()
}

#[component]
pub fn OtherCourses(course: &'static Course) -> impl IntoView {
    let Store { content, courses, .. } = *store();
    let built_in = &content.course;
    let removed = RwSignal::new(Vec::<SavedCourse>::new());
    let entry = move |saved: SavedCourse| {
        let title = title_of(&saved);
        let description = description_of(&saved);
        let to = saved.keys().in_view(View::Learn);
        let label = format!("Remove {title}");
        let is_open = saved.keys() == course.keys;
        let remove = move || {
            courses.remove(&saved.id);
            removed.write().push(saved.clone());
        };
        view! {
            <li>
                <Link to is_current=is_open>{title}</Link>
                <span class="faint">{description}</span>
                {(!is_open).then(|| view! { <Button class="quiet" label on_press=remove>"Remove"</Button> })}
            </li>
        }
    };
    let undo = move || {
        let text = format!("{} was removed, and your answers to it stay. ", quoted(&title_of(removed.read().last()?)));
        let on_press = move || {
            if let Some(last) = removed.try_update(Vec::pop).flatten() {
                courses.put(last);
            }
        };
        Some(view! { {text} <Button class="link" on_press>"Undo"</Button> })
    };
    let link = move |page, text: &'static str| view! { <Link class="button" to=course.link_to(page)>{text}</Link> };
    let hand_in_or_edit = if course.is_built_in {
        link(CoursePage::HandIn, "Hand in")
    } else {
        link(CoursePage::Write, "Edit this course")
    };
    view! {
        <h3 class="chapter">"Courses"</h3>
        <section class="card courses" aria-label="Courses">
            <p>"A course is one text file. Drop your teacher's on this page to take it, or write your own."</p>
            <ul class="saved">
                <li>
                    <Link to=built_in.link_to(CoursePage::Overview) is_current=course.is_built_in>
                        {built_in.title.as_str()}
                    </Link>
                    <span class="faint">"NDRange Lab's own"</span>
                </li>
                <For each=move || courses.saved.get() key=|saved| (saved.id.clone(), saved.edited) children=entry />
            </ul>
            <p role="status">{undo}</p>
            <div class="toolbar">
                <Link class="button" to=built_in.link_to(CoursePage::Write)>"Write a course"</Link>
                {hand_in_or_edit}
                {link(CoursePage::Mark, "Mark a class")}
            </div>
        </section>
    }
}
