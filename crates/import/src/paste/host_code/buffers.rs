//! The calls that make a buffer on the device, and those that copy into one.

use ndrange_values::Scalar;

use super::call::{Argument, Call};
use super::interpreter::Interpreter;
use super::syntax::{Expression, Node, Type};
use super::value::{Array, Content, Memory, Value};

/// After `cuda` or `hip`. Each takes the address of a pointer, and then a number of bytes.
const ALLOCATING: [&str; 4] = ["Malloc", "MallocManaged", "MallocHost", "HostAlloc"];
/// NVIDIA's cards pad each row to a multiple of so many bytes.
const PITCH_STEP: u64 = 512;

impl Interpreter<'_> {
    /// `None` if the call has nothing to do with buffers.
    pub fn buffer_call(&mut self, call: &Call, expressions: &[Expression]) -> Option<Value> {
        let values = call.values();
        let keyword = |name: &str| call.keyword(name).map(|argument| argument.value.clone());
        let name = call.name.trim_start_matches("cuda").trim_start_matches("hip").trim_end_matches("Async");
        match (name, &values[..]) {
            (_, [_, bytes, ..]) if ALLOCATING.contains(&name) => {
                let buffer = self.new_buffer(bytes, None);
                self.assign(&expressions[0], buffer);
            }
            ("MallocPitch", [_, _, row_bytes, rows]) => {
                let pitch = row_bytes.as_size().and_then(|bytes| bytes.checked_next_multiple_of(PITCH_STEP));
                let bytes = pitch.zip(rows.as_size()).map(|(pitch, rows)| pitch.saturating_mul(rows));
                let [pitch, bytes] = [pitch, bytes]
                    .map(|size| size.map_or_else(Value::nameless, |size| Value::whole(Scalar::ULong, size)));
                let buffer = self.new_buffer(&bytes, None);
                self.assign(&expressions[0], buffer);
                self.assign(&expressions[1], pitch);
            }
            ("Memcpy", [to, from, bytes, ..])
            | ("clEnqueueWriteBuffer", [_, to, _, _, bytes, from, ..])
            | ("enqueueWriteBuffer", [to, _, _, bytes, from, ..]) => self.copy(to, from, Some(bytes), expressions),
            ("Memset", [to, byte, bytes, ..]) => {
                let zeros = Array { shape: vec![bytes.clone()], scalar: Some(Scalar::UChar), numbers: None };
                self.copy(to, &zeros.filled_with(byte.real()).into(), Some(bytes), expressions);
            }
            ("MemcpyToSymbol", [_, from, bytes, rest @ ..]) => {
                let is_from_start = rest.first().is_none_or(|offset| offset.real() == Some(0.0));
                let contents = if is_from_start { self.new_buffer(bytes, Some(from)) } else { Value::nameless() };
                self.set_argument("", call.arguments[0].written.trim_matches('"'), contents);
            }
            ("memcpy_htod", [to, from]) | ("enqueue_copy", [_, to, from]) => {
                let is_whole = call.keyword("offset").is_none();
                self.copy(to, &if is_whole { from.clone() } else { Value::nameless() }, None, expressions);
            }
            ("writeBuffer", [to, offset, from, rest @ ..]) => {
                let is_whole = offset.real() == Some(0.0) && rest.is_empty();
                self.copy(to, &if is_whole { from.clone() } else { Value::nameless() }, None, expressions);
            }
            ("clCreateBuffer", _) => return Some(self.opencl_buffer(&values)),
            ("Buffer", _) if !call.keywords.is_empty() => {
                let from = keyword("hostbuf");
                let size = keyword("size").or(values.get(2).cloned());
                let bytes = size.or_else(|| Array::of_value(from.as_ref()?)?.bytes()).unwrap_or_else(Value::nameless);
                return Some(self.new_buffer(&bytes, from.as_ref()));
            }
            ("Buffer", _) => return Some(self.opencl_buffer(&values)),
            ("mem_alloc", [bytes]) => return Some(self.new_buffer(bytes, None)),
            ("createBuffer", [_]) => {
                let bytes = self.value_if_any(property(&expressions[0], "size"));
                return Some(self.new_buffer(&bytes, None));
            }
            ("createBindGroup", [_]) => return Some(self.bind_group(&expressions[0]).unwrap_or_else(Value::nameless)),
            ("Local" | "LocalMemory" | "__local", [bytes]) => {
                return Some(Content::LocalMemory(bytes.clone().into()).into());
            }
            _ => return None,
        }
        Some(Value::nameless())
    }

    /// Of a context, flags, a size and perhaps data; or in C++ of a context and two iterators.
    pub fn opencl_buffer(&mut self, arguments: &[Value]) -> Value {
        match arguments {
            [_, from @ Value { content: Content::Array(array), .. }, ..]
            | [from @ Value { content: Content::Array(array), .. }, ..] => {
                self.new_buffer(&array.bytes().unwrap_or_else(Value::nameless), Some(from))
            }
            [_, _, bytes, rest @ ..] => self.new_buffer(bytes, rest.first()),
            _ => Value::nameless(),
        }
    }

    fn new_buffer(&mut self, bytes: &Value, from: Option<&Value>) -> Value {
        let bytes = bytes.as_size();
        let memory = Memory { allocation: self.buffer_contents.len(), bytes, offset: Some(0), scalar: None };
        self.buffer_contents.push(from.and_then(|from| contents_for(&memory, from)));
        Content::Memory(memory.into()).into()
    }

    /// Without `bytes`, all of `from` is copied.
    fn copy(&mut self, to: &Value, from: &Value, bytes: Option<&Value>, expressions: &[Expression]) {
        let Content::Memory(memory) = &to.content else {
            for expression in expressions {
                self.forget_numbers_within(expression);
            }
            return;
        };
        let is_whole = memory.offset == Some(0) && bytes.is_none_or(|bytes| bytes.as_size() == memory.bytes);
        self.buffer_contents[memory.allocation] = contents_for(memory, from).filter(|_| is_whole);
    }

    fn bind_group(&mut self, descriptor: &Expression) -> Option<Value> {
        let Node::List(entries) = &property(descriptor, "entries")?.node else { return None };
        let mut bindings = Vec::new();
        for entry in entries {
            let binding = self.value(property(entry, "binding")?).as_index()?;
            let resource = property(entry, "resource")?;
            if property(resource, "offset").or(property(resource, "size")).is_none() {
                bindings.push((binding, self.value(property(resource, "buffer").unwrap_or(resource))));
            }
        }
        bindings.retain(|(_, resource)| matches!(resource.content, Content::Memory(_)));
        Some(Content::Bindings(bindings).into())
    }

    /// What `sizeof` gives for a type or a variable.
    pub fn size_of(&self, Argument { written, value }: &Argument) -> Option<Value> {
        let whole = |bytes: u32| Some(Value::whole(Scalar::ULong, bytes.into()));
        let name = written.trim_start_matches('*').trim_end_matches("[0]");
        let Some(variable) = self.scopes.get(name) else { return size_of_type(written).and_then(whole) };
        let scalar = variable.ty.scalar();
        match Array::of_value(value) {
            _ if name != written => whole(scalar?.size()),
            // It may as well be a reference.
            _ if variable.is_pointer => None,
            Some(array) => array.of_type(scalar).bytes(),
            None => whole(scalar.filter(|_| !matches!(value.content, Content::Memory(_)))?.size()),
        }
    }
}

/// The numbers of `from`, if they are known and fill all of the buffer.
fn contents_for(memory: &Memory, from: &Value) -> Option<Array> {
    let array = Array::of_value(from).filter(|array| array.numbers.is_some())?;
    (array.bytes()?.as_size() == memory.bytes).then_some(array)
}

/// The value of `name` in one of JavaScript's objects.
fn property<'a>(object: &'a Expression, name: &str) -> Option<&'a Expression> {
    let Node::List(properties) = &object.node else { return None };
    properties.iter().find_map(|property| match &property.node {
        Node::Keyword(key, value) if **key == *name => Some(&**value),
        Node::Name(short) if **short == *name => Some(property),
        _ => None,
    })
}

/// Only the sizes of numbers and of their vectors are known.
fn size_of_type(written: &str) -> Option<u32> {
    // A variable may well be called `size`.
    if written == "size" || written.contains('*') {
        return None;
    }
    // OpenCL's `uint8` and `uint16` are vectors.
    if !written.ends_with("_t")
        && let Some(digits) = written.find(|letter: char| letter.is_ascii_digit())
        && let Ok(lanes @ (2..=4 | 8 | 16)) = written[digits..].parse::<u32>()
    {
        let lanes = if written.starts_with("cl_") { lanes.next_power_of_two() } else { lanes };
        return Some(lanes * Type::named(&[&written[..digits]]).scalar()?.size());
    }
    Some(Type::named(&Vec::from_iter(written.split(' '))).scalar()?.size())
}
