//! All that happened in a simulation, kept so that any selection can be answered without simulating again.

use std::ops::ControlFlow;

use ndrange_findings::{Focus, Inspection};
use ndrange_launch::Range;

use crate::bytecode::{Code, Object};
use crate::describe::leaves;
use crate::event::{Event, Observer};
use crate::inspector::Inspector;

/// About 24 MiB in a browser.
const MAX_EVENTS: usize = 1 << 20;
/// Each moment looks at every variable. That many numbers count as one event, so that the time is bounded too.
const NUMBERS_PER_EVENT: usize = 32;

pub struct History {
    pub(crate) code: Code,
    pub(crate) objects: Vec<Object>,
    pub(crate) range: Range,
    pub(crate) events: Vec<Event>,
}

impl History {
    /// Even the shortest kernel gives each work-item several events, so a larger launch is not tried.
    pub(crate) fn may_fit(range: &Range) -> bool {
        range.item_count() as usize <= MAX_EVENTS / 16
    }

    /// A step is a turn of a loop, a call or a barrier, and each is at least one event.
    pub fn may_hold(steps: u64) -> bool {
        steps <= MAX_EVENTS as u64
    }

    /// `None` if the launch has no such item.
    pub fn inspect(&self, focus: &Focus) -> Option<Inspection> {
        let mut inspector = Inspector::new(focus, &self.range, &self.code, self.objects.clone())?;
        let _ = self.events.iter().try_for_each(|&event| inspector.observe(event));
        Some(inspector.finish())
    }
}

/// Keeps every event, or else none.
pub struct Chronicler {
    events: Option<Vec<Event>>,
    room: usize,
    moment_cost: usize,
}

impl Chronicler {
    pub fn new(code: &Code) -> Self {
        let numbers: usize = code.variables.iter().map(|variable| leaves(&variable.ty).len()).sum();
        Self { events: Some(Vec::new()), room: MAX_EVENTS, moment_cost: 1 + numbers / NUMBERS_PER_EVENT }
    }

    /// `None` if they did not fit.
    pub fn into_events(self) -> Option<Vec<Event>> {
        self.events
    }
}

impl Observer for Chronicler {
    fn follows_group(&self) -> bool {
        true
    }

    fn follows_item(&self) -> bool {
        true
    }

    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        let cost = if matches!(event, Event::Moment { .. }) { self.moment_cost } else { 1 };
        let Some((events, room)) = self.events.as_mut().zip(self.room.checked_sub(cost)) else {
            self.events = None;
            return ControlFlow::Break(());
        };
        events.push(event);
        self.room = room;
        ControlFlow::Continue(())
    }
}
