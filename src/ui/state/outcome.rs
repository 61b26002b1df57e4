//! A kernel's report, in the form in which views share it.

use std::ops::Deref;
use std::rc::Rc;

use ndrange_launch::Ids;
use ndrange_protocol::{Buffer, Report, buffers_of, shared_buffers_of};
use ndrange_text::point;
use ndrange_trace::Provenance;
use send_wrapper::SendWrapper;

/// Large data that signals pass around without copying or comparing it. It equals only its own clones.
pub struct Shared<T>(SendWrapper<Rc<T>>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(SendWrapper::new(Rc::new(value)))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub struct Outcome {
    pub report: Rc<Report>,
    /// Those of the launch that is shown.
    pub buffers: Vec<Buffer>,
    shared: Option<Vec<Buffer>>,
}

impl Outcome {
    pub fn of(report: Rc<Report>) -> Shared<Self> {
        Shared::new(Self { buffers: buffers_of(&report), shared: shared_buffers_of(&report), report })
    }

    /// The buffers of the whole sequence, or of the only launch.
    pub fn results(&self) -> &[Buffer] {
        self.shared.as_ref().unwrap_or(&self.buffers)
    }

    /// Whether a finding, by its index, was met in the launch that is shown.
    pub fn shows(&self, finding: usize) -> bool {
        match (self.report.origin(finding), &self.report.sequence) {
            (Some(origin), Some(sequence)) => origin.launch == sequence.shown_index,
            _ => true,
        }
    }

    /// Whether the shown launch is small enough to be looked into unasked.
    pub fn is_small(&self) -> bool {
        self.report.unchecked.is_none() || self.report.has_history
    }

    pub fn dim(&self) -> usize {
        self.report.range.as_ref().map_or(1, |range| range.dim())
    }

    pub fn id_text(&self, id: Ids) -> String {
        point(&id[..self.dim()])
    }

    pub fn result_names(&self) -> Vec<String> {
        self.results().iter().map(|buffer| buffer.name.clone()).collect()
    }

    pub fn buffer(&self, name: &str) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| buffer.name == name)
    }

    /// Where its buffers come from.
    pub fn provenance(&self) -> Provenance {
        if self.report.not_on_gpu.is_none() { Provenance::Recorded } else { Provenance::Modelled }
    }
}
