//! Follows what each launch is given: in its call, by `clSetKernelArg` and its kin, or in a bind group.

use ndrange_values::{Number, Scalar};

use super::call::{Argument, Call};
use super::interpreter::Interpreter;
use super::value::{Array, Content, Value};
use crate::paste::host_arguments::{HostArgument, HostArguments};

/// What a bind group's bindings are set under, in the place of a kernel's name.
const BIND_GROUPS: &str = "bind groups";

/// Arguments are kept as global variables, so that paths join them as they join any other. No source can spell these names.
fn variable_prefix(kernel: &str) -> String {
    format!("argument of {kernel}: ")
}

/// A kernel goes by its own name if that is known, since it may be passed from one variable to another.
fn kernel_name(value: Option<&Value>, written: &str) -> String {
    if let Some(Content::Text(name)) = value.map(|value| &value.content) { name.to_string() } else { written.into() }
}

impl Interpreter<'_> {
    /// CUDA's variables on the device are set for a kernel with no name.
    pub fn set_argument(&mut self, kernel: &str, slot: &str, value: Value) {
        self.scopes.assign_global(&(variable_prefix(kernel) + slot).into(), value);
    }

    /// Says whether the call sets arguments. `object` is what its method is called on.
    pub fn argument_call(&mut self, call: &Call, object: Option<&Value>) -> bool {
        let mut kernel = kernel_name(object, call.receiver);
        let (index, value) = match (call.name, call.arguments) {
            ("clSetKernelArg", [first, index, size, value]) => {
                kernel = kernel_name(Some(&first.value), &first.written);
                (index, sized_value(size, value))
            }
            ("setArg", [index, size, value]) => (index, sized_value(size, value)),
            ("setArg" | "set_arg", [index, value]) => (index, value.value.clone()),
            ("setBindGroup", [index, group]) => {
                kernel = BIND_GROUPS.into();
                (index, group.value.clone())
            }
            ("set_args", arguments) => {
                for (index, argument) in arguments.iter().enumerate() {
                    self.set_argument(&kernel, &index.to_string(), argument.value.clone());
                }
                return true;
            }
            _ => return false,
        };
        if let Some(index) = index.value.as_index() {
            self.set_argument(&kernel, &index.to_string(), value);
        } else {
            for (slot, _) in self.scopes.globals_under(&variable_prefix(&kernel)) {
                self.set_argument(&kernel, &slot, Value::nameless());
            }
        }
        true
    }

    /// The arguments of a call that is a whole launch.
    pub fn arguments_of_launch(&mut self, call: &Call) -> HostArguments {
        let kernel = match call.name {
            "clEnqueueNDRangeKernel" | "clEnqueueTask" | "enqueue_nd_range_kernel" => call.arguments.get(1),
            "enqueueNDRangeKernel" | "enqueueTask" => call.arguments.first(),
            "dispatchWorkgroups" => return self.bound_buffers(),
            _ if call.keyword("block").is_some() => return self.listed_arguments(call.arguments),
            // PyOpenCL's kernel takes a queue and two sizes first.
            _ => return self.listed_arguments(call.arguments.get(3..).unwrap_or_default()),
        };
        let kernel = kernel.map(|kernel| kernel_name(Some(&kernel.value), &kernel.written)).unwrap_or_default();
        let set = self.scopes.globals_under(&variable_prefix(&kernel));
        self.stated(set.into_iter().map(|(slot, value)| (slot, Argument { written: String::new(), value })).collect())
    }

    /// With what has been copied to CUDA's variables on the device.
    pub fn listed_arguments(&mut self, listed: &[Argument]) -> HostArguments {
        let mut given =
            Vec::from_iter(listed.iter().enumerate().map(|(index, given)| (index.to_string(), given.clone())));
        for (name, value) in self.scopes.globals_under(&variable_prefix("")) {
            given.push((name.clone(), Argument { written: name, value }));
        }
        self.stated(given)
    }

    fn bound_buffers(&mut self) -> HostArguments {
        let mut given = Vec::new();
        for (group, bound) in self.scopes.globals_under(&variable_prefix(BIND_GROUPS)) {
            let Content::Bindings(bindings) = bound.content else { continue };
            for (binding, value) in bindings {
                given.push((format!("{group}.{binding}"), Argument { written: String::new(), value }));
            }
        }
        self.stated(given)
    }

    /// The kernel may write any of its buffers, so what they hold is unknown after it.
    fn stated(&mut self, given: Vec<(String, Argument)>) -> HostArguments {
        let mut arguments = HostArguments::new();
        for (slot, Argument { written, value }) in &given {
            let is_shifted = written.contains('+')
                || (written.starts_with('&') && written.ends_with(']') && !written.ends_with("[0]"));
            let somewhere_within = || is_shifted.then(|| HostArgument { offset: Some(0), ..HostArgument::default() });
            if let Some(argument) = self.as_argument(value).or_else(somewhere_within) {
                self.steps += argument.data.as_ref().map_or(1, Vec::len);
                arguments.insert(slot.clone(), HostArgument { written: written.clone(), ..argument });
            }
        }
        // A variable on the device has a name for its slot, and is most often constant.
        for (_, argument) in given.iter().filter(|(slot, _)| slot.starts_with(|first: char| first.is_ascii_digit())) {
            if let Content::Memory(memory) = &argument.value.content {
                self.buffer_contents[memory.allocation] = None;
            }
        }
        arguments
    }

    fn as_argument(&self, value: &Value) -> Option<HostArgument> {
        let none = HostArgument::default();
        Some(match &value.content {
            &Content::Number(scalar, bits) => {
                HostArgument { value: Number::of(scalar, bits).to_string().parse().ok(), ..none }
            }
            Content::LocalMemory(bytes) => HostArgument { local_bytes: bytes.as_size()?.try_into().ok(), ..none },
            Content::Memory(memory) => {
                let contents = self.buffer_contents[memory.allocation].as_ref();
                HostArgument {
                    bytes: memory.offset.and(memory.bytes),
                    offset: if memory.offset == Some(0) { None } else { memory.offset.or(Some(0)) },
                    allocation: Some(memory.allocation),
                    ..contents.map_or(HostArgument { scalar: memory.scalar, ..none }, with_data)
                }
            }
            // Python's libraries copy an array to the device for the caller.
            Content::Array(array) if self.is_python() => {
                HostArgument { bytes: array.bytes()?.as_size(), ..with_data(&Array::of_value(value)?) }
            }
            _ => return None,
        })
    }
}

fn with_data(array: &Array) -> HostArgument {
    let is_whole = array.scalar.is_some_and(|scalar: Scalar| !scalar.is_float());
    let as_json = |&number: &f64| if is_whole { (number as i64).into() } else { number.into() };
    let data = array.numbers.as_ref().map(|numbers| numbers.iter().map(as_json).collect());
    HostArgument { scalar: array.scalar, data, ..HostArgument::default() }
}

/// OpenCL takes a size with a null pointer for local memory.
fn sized_value(size: &Argument, value: &Argument) -> Value {
    if value.value.content == Content::Null || value.written == "0" {
        Content::LocalMemory(size.value.clone().into()).into()
    } else {
        value.value.clone()
    }
}
