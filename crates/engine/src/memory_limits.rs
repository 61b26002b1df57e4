//! The limits on a kernel's memory and threads that a real compiler, card or browser refuses it for.

use std::collections::BTreeSet;

use ndrange_compiler::ir::{Action, Function, Handle, Node, Place, Program, with_descendants};
use ndrange_compiler::types::Space;
use ndrange_experiment::{Code, Language, Problem, Settings, Status};
use ndrange_gpu_work::AdapterLimits;
use ndrange_launch::{Device, Range};
use ndrange_protocol::Request;
use ndrange_text::grouped;

use crate::refusal::Refusal;

/// CUDA's limit for a thread. The other languages leave it to the device, so it serves for them too.
const PRIVATE_BYTES: u64 = 512 << 10;

/// What a group gets on every NVIDIA card, in all three APIs, unless CUDA's host code asks for more.
const NVIDIA_LOCAL_BYTES: u64 = 48 << 10;
const ASKS_FOR_MORE: &str = "cudaFuncAttributeMaxDynamicSharedMemorySize";

/// WebGPU rounds the size of each workgroup variable up to this.
const WORKGROUP_VARIABLE_STEP: u64 = 16;

/// The bytes of the variables that a kernel and its functions use.
pub struct VariableBytes {
    private: u64,
    pub local: u64,
}

impl VariableBytes {
    /// A variable that nothing mentions takes no room, as in a real compiler.
    pub fn of(program: &Program, kernel: Handle<Function>) -> Self {
        let mut used = BTreeSet::new();
        for statement in program.statements_reached_from(kernel) {
            if let Action::Clear(variable) | Action::Store { place: Place::Variable(variable), .. } = statement.action {
                used.insert(variable);
            }
            for expression in with_descendants(statement.action.expressions()) {
                if let Node::Address(variable) | Node::Read(Place::Variable(variable)) = *expression.node {
                    used.insert(variable);
                }
            }
        }
        let step = if program.semantics().runs_untranslated { WORKGROUP_VARIABLE_STEP } else { 1 };
        let mut bytes = Self { private: 0, local: 0 };
        for variable in used.into_iter().map(|variable| &program.variables[variable]) {
            let size = u64::from(variable.qualified.ty.size());
            match variable.qualified.space {
                Space::Local => bytes.local += size.next_multiple_of(step),
                Space::Private if variable.in_memory() && !variable.name.is_empty() => bytes.private += size,
                _ => {}
            }
        }
        bytes
    }
}

/// `dynamic_bytes` is the local memory that the launch or its arguments add.
pub fn check_memory(
    request: &Request,
    kernel: &Function,
    bytes: &VariableBytes,
    dynamic_bytes: u64,
) -> Result<(), Refusal> {
    let language = request.source.language;
    let terms = language.terms();
    if bytes.private > PRIVATE_BYTES {
        let message = format!(
            "The variables of each {} take {} bytes, and the limit is {}. Put large arrays into a buffer.",
            terms.work_item,
            grouped(bytes.private),
            grouped(PRIVATE_BYTES)
        );
        return Err(match language {
            Language::Cuda => refusal(kernel, language, message),
            _ => Refusal::of(Status::Unsupported, Problem::at_line(kernel.span.line, Code::TooLarge, message)),
        });
    }
    let Some(settings) = &request.launch.settings else { return Ok(()) };
    // What the host asks for is only ever dynamic.
    let may_have_more = bytes.local <= NVIDIA_LOCAL_BYTES && request.source.text.contains(ASKS_FOR_MORE);
    let Some((limit, place)) = local_limit(settings, request.adapter, may_have_more) else { return Ok(()) };
    let total = bytes.local + dynamic_bytes;
    if total <= limit {
        return Ok(());
    }
    let mut message = format!(
        "Each {} needs {} bytes of {}, and the limit is {} {place}.",
        terms.group,
        grouped(total),
        terms.local_memory,
        grouped(limit)
    );
    if language == Language::Cuda && bytes.local <= limit && !may_have_more {
        message += &format!(" Host code can ask for more with {ASKS_FOR_MORE}.");
    }
    Err(refusal(kernel, language, message))
}

/// The local memory of a group, and the end of a sentence about it. `None` for an OpenCL device that is not known.
fn local_limit(
    settings: &Settings,
    adapter: Option<AdapterLimits>,
    may_have_more: bool,
) -> Option<(u64, &'static str)> {
    let place = settings.device.place(adapter.is_some());
    let default = AdapterLimits::webgpu_default().local_memory_bytes;
    Some(match (settings.language, settings.device) {
        (Language::Cuda, Device::Gtx1650Ti) if may_have_more => (64 << 10, place),
        (Language::Cuda, _) if may_have_more => (227 << 10, Device::H100.place(true)),
        (Language::Cuda, _) => (NVIDIA_LOCAL_BYTES, "on every card"),
        (Language::OpenCl, device) if device == Device::This || settings.has_typed_limits() => return None,
        (_, Device::Gtx1650Ti | Device::H100) => (NVIDIA_LOCAL_BYTES, place),
        (_, Device::WebGpuDefault) => (default, place),
        (_, Device::This) => (adapter.map_or(default, |adapter| adapter.local_memory_bytes), place),
    })
}

pub fn check_launch_bounds(kernel: &Function, range: &Range) -> Result<(), Refusal> {
    let Some(limit) = kernel.largest_group else { return Ok(()) };
    for enqueue in range.plan.enqueues() {
        let threads: u64 = enqueue.local.iter().product();
        if threads > limit.into() {
            let message = format!(
                "The kernel's __launch_bounds__ allows {} threads in a block, but this launch has {}.",
                grouped(limit),
                grouped(threads)
            );
            return Err(refusal(kernel, Language::Cuda, message));
        }
    }
    Ok(())
}

fn refusal(kernel: &Function, language: Language, message: String) -> Refusal {
    let code = match language {
        Language::OpenCl => Code::ClOutOfResources,
        Language::Cuda => Code::CudaInvalidValue,
        Language::Wgsl => Code::WebGpuValidation,
    };
    Refusal::of(Status::Invalid, Problem::at_line(kernel.span.line, code, message))
}
