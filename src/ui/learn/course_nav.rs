//! What every screen of the path has: where it stands, and the way back and on.

use leptos::prelude::*;
use ndrange_course::{Activity, Course, CoursePage};

use crate::ui::browser::dom::reveal;
use crate::ui::state::store;
use crate::ui::widgets::Link;

#[component]
pub fn LessonNav(course: &'static Course, activity: Activity) -> impl IntoView {
    let saved_progress = store().saved_progress;
    let unit = course.unit_of(activity);
    let segment = move |(number, &other): (u32, &Activity)| {
        let kind = if matches!(other, Activity::Step(_)) { "Step" } else { "Exercise" };
        let label = format!("{number}. {kind}: {}", course.title_of(other));
        view! {
            <Link to=course.experiment_for(other) label is_current=other == activity>
                <span class:done=move || saved_progress.is_done(course, other) />
            </Link>
        }
    };
    view! {
        <nav class="whereabouts" aria-label="This lesson">
            <p class="faint">
                <Link class="all-lessons" to=course.link_to(CoursePage::Overview)>"‹ All lessons"</Link>
                {unit.map(|unit| unit.title.as_str())} " "
                <ThirdPartyMark course />
            </p>
            <div class="segments">
                {(1..).zip(unit.iter().flat_map(|unit| &unit.activities)).map(segment).collect_view()}
            </div>
        </nav>
    }
}

/// The children stand between the two links.
#[component]
pub fn BackAndNext(
    course: &'static Course,
    activity: Activity,
    #[prop(into)] is_done: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let next = course.activity_of(&course.after(activity));
    let text = match next {
        None => "Finish",
        // An exercise's bar also has its check, and must fit a phone.
        Some(_) if matches!(activity, Activity::Exercise(_)) => "Next",
        Some(Activity::Exercise(_)) => "Next: an exercise",
        Some(next) if course.unit_of(next) != course.unit_of(activity) => "Next lesson",
        Some(_) => "Next",
    };
    let skip = move || view! { <Link class="faint" to=course.after(activity)>"Skip"</Link> };
    view! {
        <div class="toolbar onward">
            <Link class="faint back" to=course.before(Some(activity))>"‹ Back"</Link>
            <span class="last" />
            {children()}
            <Show when=move || is_done.get() fallback=skip>
                <Link class="button primary" to=course.after(activity)>{text} " ›"</Link>
            </Show>
        </div>
    }
}

/// Once it has been laid out, scrolls a part of the screen clear of Back and Next, in the `scrollers` around it.
pub fn reveal_soon(node: NodeRef<leptos::html::Div>, scrollers: &'static str) {
    request_animation_frame(move || {
        if let Some(node) = node.try_get_untracked().flatten() {
            reveal(&node, scrollers, Some(".onward"));
        }
    });
}

/// Says that we did not write a course, and do not vouch for it.
#[component]
pub fn ThirdPartyMark(course: &'static Course) -> impl IntoView {
    (!course.is_built_in).then(|| view! { <span class="not-ours">"A teacher's course, not by NDRange Lab"</span> })
}
