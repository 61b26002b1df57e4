//! The order in which the page appears: the first picture, then the controls, then what lies below the first screen.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser::{after, next_frame, show_page, until_at_most};
use super::lab::Lab;
use super::widgets::live;

/// A slow GPU or a long run holds up the page no longer than this.
const PICTURE_WAIT_MS: u64 = 200;
const BARS_FIT_A_LINE: &str = "(width >= 1200px) and (pointer: fine)";

#[derive(Clone, Copy)]
pub struct Stage(RwSignal<bool>);

#[derive(Clone, Copy)]
pub struct Stages {
    pub picture: Stage,
    /// The masthead and the grid's toolbar. Where they can wrap, their room is not known, so they do not wait.
    pub bars: Stage,
    pub controls: Stage,
    pub folds: Stage,
}

impl Stage {
    pub fn has_come(self) -> bool {
        self.0.get()
    }

    /// The style sheet keeps the part's room meanwhile, so that the picture does not move.
    pub fn then(self, part: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
        self.erased(Box::new(part))
    }

    fn erased(self, part: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        live(move || self.has_come().then(|| untrack(&part)))
    }
}

impl Stages {
    pub fn begin(lab: Lab) -> Self {
        let [picture, controls, folds] = [(); 3].map(|()| Stage(RwSignal::new(false)));
        spawn_local(async move {
            until_at_most(PICTURE_WAIT_MS, move || lab.is_settled()).await;
            show_page();
            picture.0.set(true);
            next_frame().await;
            after(0, move || {
                controls.0.set(true);
                after(0, move || folds.0.set(true));
            });
        });
        let is_roomy = matches!(window().match_media(BARS_FIT_A_LINE), Ok(Some(query)) if query.matches());
        Self { picture, bars: if is_roomy { controls } else { Stage(RwSignal::new(true)) }, controls, folds }
    }
}
