//! What every screen of the path has: where it stands, and the way back and on.

use leptos::prelude::*;
use ndrange_lab_core::content::Activity;

use crate::ui::state::{Course, Store, store};
use crate::ui::widgets::Link;

#[component]
pub fn Whereabouts(activity: Activity) -> impl IntoView {
    let Store { content, course, .. } = *store();
    let unit = content.unit_of(activity);
    let segment = move |(number, &own): (u32, &Activity)| {
        let kind = if matches!(own, Activity::Step(_)) { "Step" } else { "Exercise" };
        let label = format!("{number}. {kind}: {}", content.title_of(own));
        view! {
            <Link to=content.experiment_for(own) label is_current=own == activity>
                <span class:done=move || course.is_done(own) />
            </Link>
        }
    };
    view! {
        <nav class="whereabouts" aria-label="This lesson">
            <p class="faint"><Link class="all-lessons" to=Course::overview()>"‹ All lessons"</Link> {unit.map(|unit| unit.title.as_str())}</p>
            <div class="segments">{(1..).zip(unit.iter().flat_map(|unit| &unit.activities)).map(segment).collect_view()}</div>
        </nav>
    }
}

/// The children stand between the two links.
#[component]
pub fn Onward(activity: Activity, #[prop(into)] is_done: Signal<bool>, children: Children) -> impl IntoView {
    let Store { content, course, .. } = *store();
    let next = content.activity_of(&course.after(activity));
    let text = match next {
        None => "Finish",
        Some(Activity::Exercise(_)) => "Next: an exercise",
        Some(next) if content.unit_of(next) != content.unit_of(activity) => "Next lesson",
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
