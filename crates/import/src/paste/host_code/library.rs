//! The functions of the standard libraries and of NumPy that sizes are made with.

use ndrange_values::Scalar;

use super::arrays::element_type;
use super::call::Call;
use super::language::HostLanguage;
use super::operators::operation;
use super::syntax::Type;
use super::value::{Array, Content, Value};

/// These functions are given addresses and arrays, but change nothing there.
const ONLY_READING: [&str; 6] = ["clEnqueueNDRangeKernel", "enqueueNDRangeKernel", "printf", "fprintf", "print", "log"];

pub fn only_reads(function: &str) -> bool {
    ONLY_READING.contains(&function)
}

/// The starts of the names of methods that change the list that they are called on.
const CHANGING_METHODS: [&str; 13] = [
    "push", "append", "emplace", "resize", "insert", "extend", "pop", "erase", "clear", "assign", "reverse", "fill",
    "swap",
];

pub fn changes_list(method: &str) -> bool {
    CHANGING_METHODS.iter().any(|start| method.starts_with(start))
}

/// What `ty(arguments)` makes.
pub fn constructed(ty: Type, arguments: &[Value]) -> Value {
    match (ty, arguments) {
        (Type::Dim3, _) => {
            let mut sizes = Vec::from_iter(arguments.iter().flat_map(Value::parts));
            sizes.resize(3, Value::whole(Scalar::UInt, 1));
            Value::list(sizes).converted(Scalar::UInt)
        }
        (Type::NdRange, []) => Content::Null.into(),
        (Type::NdRange, [only]) if only.content == Content::Null => only.clone(),
        (Type::NdRange, _) => Value::list(arguments.iter().flat_map(Value::parts).collect()).converted(Scalar::ULong),
        (Type::Vector(scalar), [length, fill @ ..]) if length.number().is_some() && fill.len() < 2 => {
            let number = fill.first().and_then(Value::real);
            Array { shape: vec![length.clone()], scalar: None, numbers: None }
                .filled_with(number)
                .of_type(scalar)
                .into()
        }
        (Type::Number(scalar), [only]) => only.clone().converted(scalar),
        (Type::Inferred, [only]) => only.clone(),
        // `cl::Kernel kernel(program, "name")`.
        (Type::Other, [_, name @ Value { content: Content::Text(_), .. }, ..]) => name.clone(),
        _ => Value::nameless(),
    }
}

/// `None` for a function that is not known.
pub fn function(call: &Call, language: HostLanguage) -> Option<Value> {
    let name = call.name;
    let arguments = &call.values()[..];
    let numeric = |formula: fn(f64) -> f64| {
        let result = arguments[0].real().map(|real| Value::double(formula(real)).content);
        Value::derived(result, &[&arguments[0]])
    };
    let is_python = language == HostLanguage::Python;
    // C's `ceilf` is taken for `ceil`, and so on.
    Some(match (name.to_ascii_lowercase().trim_end_matches('f'), arguments) {
        ("ceil", [_]) => numeric(f64::ceil),
        ("floor", [_]) => numeric(f64::floor),
        ("trunc", [_]) => numeric(f64::trunc),
        ("sqrt", [_]) => numeric(f64::sqrt),
        ("log2", [_]) => numeric(f64::log2),
        ("round", [_]) => numeric(if is_python { f64::round_ties_even } else { f64::round }),
        ("pow", [base, power]) => operation("**", &base.clone().converted(Scalar::Double), power, language),
        ("min" | "fmin", [left, right]) => extreme("<", left, right, language),
        ("max" | "fmax", [left, right]) => extreme(">", left, right, language),
        ("int" | "intp", [only]) if is_python => only.clone().converted(Scalar::Long),
        ("float", [only]) if is_python => only.clone().converted(Scalar::Double),
        ("commandqueue", _) => Content::Queue.into(),
        ("clcreatekernel" | "kernel" | "make_kernel" | "kernelfunctor", _) => constructed(Type::Other, arguments),
        ("get_function", [name]) => name.clone(),
        (_, [only]) if name.ends_with("Array") && !is_python => typed_array(element_type(name)?, only)?.into(),
        _ => match Type::named(&[name]) {
            ty @ (Type::Number(_) | Type::Dim3 | Type::NdRange | Type::Vector(_)) if name != "size" => {
                constructed(ty, arguments)
            }
            _ if is_python => numpy(call, arguments)?,
            _ => return None,
        },
    })
}

/// `left` if the comparison holds and otherwise `right`, in the wider of their types.
fn extreme(comparison: &str, left: &Value, right: &Value, language: HostLanguage) -> Value {
    let mut content = None;
    if let Some(holds) = operation(comparison, left, right, language).truth()
        && let Some((left_type, _)) = left.number()
        && let Some((right_type, _)) = right.number()
    {
        let chosen = if holds { left } else { right };
        content = Some(chosen.clone().converted(left_type.max(right_type)).content);
    }
    Value::derived(content, &[left, right])
}

/// JavaScript's `new Float32Array(…)`, of a length or of numbers.
fn typed_array(scalar: Scalar, from: &Value) -> Option<Array> {
    let array = match from.content {
        Content::Number(..) => Array::of_shape(vec![from.clone()])?,
        _ => Array::of_value(from)?,
    };
    Some(array.of_type(Some(scalar)))
}

fn numpy(call: &Call, arguments: &[Value]) -> Option<Value> {
    // PyOpenCL's arrays take a queue first.
    let arguments = match arguments {
        [first, rest @ ..] if first.content == Content::Queue || (call.name == "to_device" && !rest.is_empty()) => rest,
        _ => arguments,
    };
    let doubles = |shape: Vec<Value>| Some(Array::of_shape(shape)?.of_type(Some(Scalar::Double)));
    let (array, typed_from) = match (call.name, arguments) {
        ("len", [only]) => return member(only, "length"),
        ("tuple" | "list", [list @ Value { content: Content::List(_), .. }]) => return Some(list.clone()),
        (_, [first, ..]) if first.is_unknown() && !["rand", "randn", "arange"].contains(&call.name) => return None,
        ("zeros", [shape, ..]) => (doubles(shape.parts())?.filled_with(Some(0.0)), 1),
        ("ones", [shape, ..]) => (doubles(shape.parts())?.filled_with(Some(1.0)), 1),
        ("empty" | "random" | "random_sample", [shape, ..]) => (doubles(shape.parts())?, 1),
        ("full", [shape, fill, ..]) => (Array::of_shape(shape.parts())?.filled_with(fill.real()), 2),
        ("rand" | "randn", [_, ..]) => (doubles(arguments.iter().flat_map(Value::parts).collect())?, arguments.len()),
        ("arange", [length]) => (Array::of_shape(vec![length.clone()])?.counting().of_type(Some(Scalar::Long)), 1),
        ("array" | "asarray" | "ascontiguousarray" | "to_device" | "to_gpu" | "In" | "InOut", [like, ..]) => {
            (Array::of_value(like)?, 1)
        }
        ("empty_like" | "Out", [like, ..]) => (Array::of_value(like)?.changed(), 1),
        ("zeros_like", [like, ..]) => (Array::of_value(like)?.filled_with(Some(0.0)), 1),
        ("ones_like", [like, ..]) => (Array::of_value(like)?.filled_with(Some(1.0)), 1),
        _ => return None,
    };
    let positional = call.arguments.get(call.arguments.len() - arguments.len() + typed_from);
    Some(match call.keyword("dtype").or(positional) {
        Some(dtype) => array.of_type(element_type(&dtype.written)).into(),
        None => array.into(),
    })
}

/// `object.name`. `None` for a member that is not known.
pub fn member(object: &Value, name: &str) -> Option<Value> {
    let value = match (&object.content, name) {
        (Content::List(parts), "x") => parts.first()?.clone(),
        (Content::List(parts), "y") => parts.get(1)?.clone(),
        (Content::List(parts), "z") => parts.get(2)?.clone(),
        (Content::List(parts), "size" | "length") => Value::whole(Scalar::ULong, parts.len() as u64),
        (Content::Array(array), "shape") => Value::list(array.shape.clone()),
        (Content::Array(array), "length") => array.shape.first()?.clone(),
        (Content::Array(array), "size") => array.count(),
        (Content::Array(array), "nbytes" | "byteLength") => array.bytes()?,
        (Content::Array(_), "data" | "buffer") => object.clone(),
        (Content::Memory(memory), "size") => Value::whole(Scalar::ULong, memory.bytes?),
        _ => return None,
    };
    Some(value.assuming(&object.assumed))
}

/// `object.name(arguments)`. `None` for a method that is not known.
pub fn method(object: &Value, call: &Call) -> Option<Value> {
    match (&object.content, call.name, &call.values()[..]) {
        (Content::List(_), "data", []) | (Content::Array(_), "copy" | "data" | "begin", []) => Some(object.clone()),
        (Content::Array(array), "astype", [_, ..]) => {
            Some(array.clone().of_type(element_type(&call.arguments[0].written)).into())
        }
        (Content::Array(array), "reshape", sides) => {
            let shape = Array::of_shape(sides.iter().flat_map(Value::parts).collect())?.shape;
            Some(Array { shape, ..array.clone() }.into())
        }
        (Content::Number(..), "div_ceil", [by]) => {
            // Python's division keeps the fraction.
            let quotient = operation("/", object, by, HostLanguage::Python);
            Some(Value::derived(quotient.real().map(|real| Value::double(real.ceil()).content), &[&quotient]))
        }
        (_, "size", []) => member(object, "size").map(|size| size.converted(Scalar::ULong)),
        _ => None,
    }
}
