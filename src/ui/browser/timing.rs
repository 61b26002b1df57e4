//! Waiting on the browser and on signals.

use std::pin::pin;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{Either, select};
use leptos::prelude::*;

/// A frame that has not come by then is not waited for.
const LONGEST_FRAME_MS: i32 = 250;

/// Resolves once `condition`, which reads signals, holds.
pub fn until(condition: impl Fn() -> bool + Send + Sync + 'static) -> impl Future<Output = ()> {
    until_true(ArcMemo::new(move |_| condition()))
}

async fn until_true(holds: ArcMemo<bool>) {
    // It may stop holding again before this task is woken.
    while !holds.get_untracked() {
        let (sender, receiver) = oneshot::channel();
        let mut sender = Some(sender);
        let holds = holds.clone();
        let _watcher = RenderEffect::new(move |_| {
            if holds.get()
                && let Some(sender) = sender.take()
            {
                let _ = sender.send(());
            }
        });
        let _ = receiver.await;
    }
}

/// Resolves at the next frame. A page that is out of sight gets none, and does not wait long.
pub async fn next_frame() {
    leptos::task::tick().await;
    if document().hidden() {
        return;
    }
    let frame = js_sys::Promise::new(&mut |resolve, _| {
        let _ = window().request_animation_frame(&resolve);
        let _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, LONGEST_FRAME_MS);
    });
    let _ = wasm_bindgen_futures::JsFuture::from(frame).await;
}

pub fn after(milliseconds: u64, action: impl FnOnce() + 'static) {
    set_timeout(action, Duration::from_millis(milliseconds));
}

pub async fn sleep(milliseconds: u64) {
    let (sender, receiver) = oneshot::channel();
    after(milliseconds, move || {
        let _ = sender.send(());
    });
    let _ = receiver.await;
}

/// What `work` gives, unless `interruption` comes first. The work is then dropped.
pub async fn unless<T>(interruption: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(interruption)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

/// In the visitor's own way of writing a time.
pub fn time_text(milliseconds: u64) -> String {
    let style = js_sys::JSON::parse(r#"{ "dateStyle": "medium", "timeStyle": "short" }"#).unwrap_or_default();
    js_sys::Date::new(&(milliseconds as f64).into()).to_locale_string("default", &style).into()
}
