//! A kernel's report, in the form in which views share it.

use std::ops::Deref;
use std::rc::Rc;

use ndrange_lab_core::output::{Buffer, buffers_of};
use ndrange_lab_core::protocol::Report;
use ndrange_launch::Ids;
use ndrange_text::point;
use ndrange_trace::{Finding, Truth};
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
    pub buffers: Vec<Buffer>,
}

impl Outcome {
    pub fn of(report: Rc<Report>) -> Shared<Self> {
        Shared::new(Self { buffers: buffers_of(&report), report })
    }

    /// In the words of the kernel's own language.
    pub fn explain(&self, finding: &Finding) -> String {
        finding.message_in(self.report.language.terms(), self.dim())
    }

    pub fn dim(&self) -> usize {
        self.report.range.as_ref().map_or(1, |range| range.dim())
    }

    pub fn id_text(&self, id: Ids) -> String {
        point(&id[..self.dim()])
    }

    pub fn buffer(&self, name: &str) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| buffer.name == name)
    }

    /// Where its buffers come from.
    pub fn truth(&self) -> Truth {
        if self.report.not_on_gpu.is_none() { Truth::Recorded } else { Truth::Modelled }
    }
}
