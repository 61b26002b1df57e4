//! Takes the page's calls one at a time, and sends the engine's replies.

#![cfg(target_arch = "wasm32")]

use std::ops::ControlFlow;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use futures::lock::Mutex;
use ndrange_compiler::Diagnostic;
use ndrange_compiler::ir::Program;
use ndrange_engine::{Engine, Environment};
use ndrange_gpu_work::{GpuError, GpuProgram, GpuRun, GpuSequence};
use ndrange_protocol::{Call, Reply, from_js, to_js};
use ndrange_source::Line;
use ndrange_values::Bytes;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

// `js/worker-loader.js` has these functions. The front end for WGSL is a program of its own, so that few need to download it.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = loadWgslReader, catch)]
    async fn load_wgsl_reader() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = readWgsl, catch)]
    fn serialized_program(source: &str, options: &str) -> Result<Vec<u8>, JsValue>;
}

fn read_wgsl(source: &str, options: &str) -> Result<Program, Vec<Diagnostic>> {
    let bytes = serialized_program(source, options).expect("naga reads every shader within the limits");
    postcard::from_bytes(&bytes).expect("both programs are of one build")
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(reply: &Reply) {
    let (message, buffers) = to_js(reply).expect("every reply can be serialized");
    scope().post_message_with_transfer(&message, &buffers).expect("a reply's buffers have not moved before");
}

/// The page, as the engine sees it: it sends the calls, and has the GPU.
struct Page {
    calls: Mutex<UnboundedReceiver<JsValue>>,
}

impl Page {
    async fn next_call(&self) -> Call {
        let message = self.calls.lock().await.next().await.expect("the listener lives as long as the worker");
        from_js(message).expect("the page and the worker are of one build")
    }
}

impl Environment for Page {
    /// A busy worker cannot hear the page, which cancels a simulation by ending the worker.
    fn progress(&self, done: u32) -> ControlFlow<()> {
        send(&Reply::Progress(done));
        ControlFlow::Continue(())
    }

    fn slow_loop(&self, line: Line) {
        send(&Reply::SlowLoop(line));
    }

    async fn run_sequence_on_gpu(&self, sequence: GpuSequence, stops: Vec<usize>) -> Result<Vec<Vec<Bytes>>, GpuError> {
        send(&Reply::RunSequenceOnGpu(sequence, stops));
        match self.next_call().await {
            Call::RanSequenceOnGpu(buffers) => buffers,
            _ => panic!("the page made a new call before the last had ended"),
        }
    }

    async fn run_on_gpu(&self, program: GpuProgram) -> GpuRun {
        send(&Reply::RunOnGpu(program));
        match self.next_call().await {
            Call::RanOnGpu(run) => run,
            _ => panic!("the page made a new call before the last had ended"),
        }
    }
}

pub fn start() {
    std::panic::set_hook(Box::new(|panic| send(&Reply::Failed(panic.to_string()))));
    let (sender, calls) = unbounded();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        // This fails only if `serve` has ended, and then nobody is left to answer.
        let _ = sender.unbounded_send(event.data());
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(serve(Page { calls: Mutex::new(calls) }));
}

async fn serve(page: Page) {
    let mut engine = Engine::default().reading_wgsl(read_wgsl);
    loop {
        let call = page.next_call().await;
        if call.has_wgsl() && load_wgsl_reader().await.is_err() {
            send(&Reply::Failed("its part for WGSL did not load".into()));
            continue;
        }
        send(&engine.answer(call, &page).await);
    }
}
