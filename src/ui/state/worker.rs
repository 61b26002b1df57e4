//! The page's end of the line to the engine, which runs in web workers.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::lock::Mutex;
use ndrange_experiment::{Code, Problem};
use ndrange_gpu_work::{GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_protocol::{Ask, Call, Reply, from_js, to_js};
use ndrange_values::Bytes;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent};

use crate::ui::browser::boot::address_of;

/// What the engine borrows the page's GPU for.
pub enum GpuWork {
    Program(GpuProgram),
    Sequence(GpuSequence, Vec<usize>),
}

impl GpuWork {
    /// The outputs are those at each stop, of which a program has one.
    pub fn answered_with(self, outputs: Result<Vec<Vec<Bytes>>, GpuError>) -> Call {
        match self {
            Self::Program(program) => {
                Call::RanOnGpu(GpuRun { bindings: program.bindings, outputs: outputs.map(|stops| stops.concat()) })
            }
            Self::Sequence(..) => Call::RanSequenceOnGpu(outputs),
        }
    }
}

pub struct Worker {
    /// `None` until the first call, and after one that failed or was dropped.
    idle: SendWrapper<Mutex<Option<Thread>>>,
}

impl Worker {
    pub fn new() -> Self {
        Self { idle: SendWrapper::new(Mutex::new(None)) }
    }

    /// For a call that needs no GPU and shows no progress.
    pub async fn call_quietly(&self, call: Call) -> Result<Reply, Problem> {
        self.call(call, |_| {}, async |work: GpuWork| work.answered_with(Err(GpuError::NoAdapter))).await
    }

    /// Gives the call's last reply. Calls take turns. Dropping one that is under way ends the worker, which is how a
    /// simulation is cancelled.
    pub async fn call(
        &self,
        call: Call,
        on_news: impl Fn(Reply),
        on_gpu: impl AsyncFn(GpuWork) -> Call,
    ) -> Result<Reply, Problem> {
        let mut idle = self.idle.lock().await;
        let mut thread = match idle.take() {
            Some(thread) => thread,
            None => Thread::start()?,
        };
        thread.send(&call)?;
        loop {
            match thread.replies.next().await.unwrap_or_else(|| Reply::Failed("it ended".into())) {
                news @ (Reply::Progress(_) | Reply::SlowLoop(_)) => on_news(news),
                Reply::RunOnGpu(program) => thread.send(&on_gpu(GpuWork::Program(program)).await)?,
                Reply::RunSequenceOnGpu(sequence, stops) => {
                    thread.send(&on_gpu(GpuWork::Sequence(sequence, stops)).await)?;
                }
                Reply::Failed(cause) => return Err(failure(&cause)),
                last => {
                    *idle = Some(thread);
                    return Ok(last);
                }
            }
        }
    }
}

impl Ask for Worker {
    async fn ask(&self, call: Call) -> Result<Reply, String> {
        self.call_quietly(call).await.map_err(|problem| problem.message)
    }
}

fn failure(cause: &str) -> Problem {
    Problem::new(
        Code::WorkerFailed,
        format!("The compiler could not run ({cause}). Check the connection, or reload in case the site has changed."),
    )
}

/// For a reply that does not belong to the call that was made.
pub fn unexpected() -> Problem {
    failure("it gave an answer to another question")
}

struct Thread {
    worker: web_sys::Worker,
    replies: UnboundedReceiver<Reply>,
}

impl Thread {
    fn start() -> Result<Self, Problem> {
        let worker = web_sys::Worker::new(&address_of("worker-loader.js"))
            .map_err(|_| failure("the browser refused a worker"))?;
        let (sender, replies) = unbounded();
        let listen = |kind: &str, reply_in: fn(Event) -> Reply| {
            let sender = sender.clone();
            let listener = Closure::<dyn Fn(Event)>::new(move |event| {
                let _ = sender.unbounded_send(reply_in(event));
            });
            let _ = worker.add_event_listener_with_callback(kind, listener.into_js_value().unchecked_ref());
        };
        listen("message", |event| {
            from_js(event.unchecked_into::<MessageEvent>().data())
                .unwrap_or_else(|cause| Reply::Failed(cause.to_string()))
        });
        listen("error", |event| {
            event.prevent_default();
            match event.dyn_ref::<ErrorEvent>() {
                Some(error) => Reply::Failed(error.message()),
                None => Reply::Failed("its files did not load".into()),
            }
        });
        Ok(Self { worker, replies })
    }

    fn send(&self, call: &Call) -> Result<(), Problem> {
        let (message, buffers) = to_js(call).map_err(|cause| failure(&cause.to_string()))?;
        self.worker.post_message_with_transfer(&message, &buffers).map_err(|_| failure("it could not be reached"))
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
