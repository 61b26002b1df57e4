//! Getting a GPU device, and getting another when it is lost.

use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_gpu::{Adapter, Gpu};
use ndrange_gpu_work::{AdapterLimits, GpuError};
use ndrange_launch::GroupLimits;

use crate::ui::browser::timing::after;

/// After this long the page goes on without a GPU, and takes one if it still comes.
const PATIENCE_MS: u64 = 6000;

/// Why there is no device.
#[derive(Clone, PartialEq)]
pub enum ConnectionError {
    InsecureAddress,
    NoWebGpu,
    NoAdapter,
    NoAnswer,
    NoDevice(String),
    LostTwice,
}

#[derive(Clone, PartialEq)]
enum State {
    Connecting,
    Ready(Adapter),
    Missing(ConnectionError),
}

#[derive(Clone, Copy)]
pub struct Connection {
    state: RwSignal<State>,
    /// Counts attempts, so that news of an old device is ignored.
    generation: RwSignal<u32>,
    /// Whether a device was lost and replaced since the last click.
    pub replaced: RwSignal<bool>,
    gpu: StoredValue<Option<Rc<Gpu>>, LocalStorage>,
}

impl Connection {
    pub fn new() -> Self {
        Self {
            state: RwSignal::new(State::Connecting),
            generation: RwSignal::new(0),
            replaced: RwSignal::new(false),
            gpu: StoredValue::new_local(None),
        }
    }

    pub fn is_connecting(self) -> bool {
        self.state.get() == State::Connecting
    }

    pub fn generation(self) -> u32 {
        self.generation.get()
    }

    pub fn adapter(self) -> Option<Adapter> {
        if let State::Ready(adapter) = self.state.get() { Some(adapter) } else { None }
    }

    pub fn limits(self) -> Option<AdapterLimits> {
        self.adapter().map(|adapter| adapter.limits)
    }

    pub fn group_limits(self) -> Option<GroupLimits> {
        self.limits().map(|limits| limits.group)
    }

    pub fn trouble(self) -> Option<ConnectionError> {
        if let State::Missing(trouble) = self.state.get() { Some(trouble) } else { None }
    }

    pub fn gpu(self) -> Option<Rc<Gpu>> {
        self.gpu.get_value()
    }

    pub fn retry(self) {
        self.replaced.set(false);
        self.connect();
    }

    pub fn connect(self) {
        let generation = self.start_over(State::Connecting);
        let web_gpu = js_sys::Reflect::get(&window().navigator(), &"gpu".into()).unwrap_or_default();
        if !web_gpu.is_object() {
            let trouble =
                if window().is_secure_context() { ConnectionError::NoWebGpu } else { ConnectionError::InsecureAddress };
            self.state.set(State::Missing(trouble));
            return;
        }
        let is_latest = move || self.generation.get_untracked() == generation;
        after(PATIENCE_MS, move || {
            if is_latest() && self.state.get_untracked() == State::Connecting {
                self.state.set(State::Missing(ConnectionError::NoAnswer));
            }
        });
        spawn_local(async move {
            let connected = Gpu::connect().await;
            if !is_latest() {
                return;
            }
            match connected {
                Ok((gpu, lost)) => {
                    self.state.set(State::Ready(gpu.adapter.clone()));
                    self.gpu.set_value(Some(Rc::new(gpu)));
                    if lost.await.is_ok() {
                        self.report_loss(generation);
                    }
                }
                Err(GpuError::NoDevice(answer)) => self.state.set(State::Missing(ConnectionError::NoDevice(answer))),
                Err(_) => self.state.set(State::Missing(ConnectionError::NoAdapter)),
            }
        });
    }

    /// One loss may be reported twice: by the device, and by the run that it broke.
    pub fn report_loss(self, generation: u32) {
        if self.generation.get_untracked() != generation {
            return;
        }
        if self.replaced.get_untracked() {
            self.start_over(State::Missing(ConnectionError::LostTwice));
        } else {
            self.replaced.set(true);
            self.connect();
        }
    }

    fn start_over(self, state: State) -> u32 {
        self.gpu.set_value(None);
        self.state.set(state);
        self.generation.update(|generation| *generation += 1);
        self.generation.get_untracked()
    }
}
