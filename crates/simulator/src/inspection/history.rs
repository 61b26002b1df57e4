//! All that happened in a simulation, kept so that any selection can be answered without simulating again.

use std::ops::ControlFlow;

use ndrange_findings::{Focus, Inspection};
use ndrange_launch::Range;

use super::event::{Event, Observer};
use super::inspector::Inspector;
use super::leaves::leaves_of;
use crate::bytecode::Code;
use crate::object::Object;

/// That is about 24 MiB in a browser.
const MAX_EVENTS: usize = 1 << 20;
/// Even a short kernel gives each work-item about so many events.
const EVENTS_PER_ITEM: usize = 16;
/// Each moment looks at every variable. So many leaves count as one event, so that the time is bounded too.
const LEAVES_PER_EVENT: usize = 32;

pub struct History {
    code: Code,
    objects: Vec<Object>,
    range: Range,
    events: Vec<Event>,
}

impl History {
    /// A launch that cannot fit is not tried.
    pub(crate) fn may_fit(range: &Range) -> bool {
        range.item_count() as usize <= MAX_EVENTS / EVENTS_PER_ITEM
    }

    /// A step is a turn of a loop, a call or a barrier, and each is at least one event.
    pub fn may_hold(steps: u64) -> bool {
        steps <= MAX_EVENTS as u64
    }

    /// `None` if the launch has no such item.
    pub fn inspect(&self, focus: &Focus) -> Option<Inspection> {
        let mut inspector = Inspector::new(focus, &self.range, &self.code, self.objects.clone())?;
        for &event in &self.events {
            inspector.read(event);
        }
        Some(inspector.finish(None))
    }
}

/// It keeps every event, or none if they do not all fit.
pub struct HistoryRecorder {
    events: Option<Vec<Event>>,
    /// How many more events fit.
    room: usize,
    /// How many events a moment counts as.
    moment_cost: usize,
}

impl HistoryRecorder {
    pub fn new(code: &Code) -> Self {
        let leaves: usize = code.variables.iter().map(|variable| leaves_of(&variable.ty).len()).sum();
        Self { events: Some(Vec::new()), room: MAX_EVENTS, moment_cost: 1 + leaves / LEAVES_PER_EVENT }
    }

    /// `None` if the events did not fit.
    pub fn finish(self, code: Code, objects: Vec<Object>, range: &Range) -> Option<History> {
        let events = self.events?;
        Some(History { code, objects, range: range.clone(), events })
    }
}

impl Observer for HistoryRecorder {
    fn follows_group(&self) -> bool {
        true
    }

    fn follows_item(&self) -> bool {
        true
    }

    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        let cost = if matches!(event, Event::Moment { .. }) { self.moment_cost } else { 1 };
        if cost > self.room {
            self.events = None;
        }
        let Some(events) = &mut self.events else { return ControlFlow::Break(()) };
        events.push(event);
        self.room -= cost;
        ControlFlow::Continue(())
    }
}
