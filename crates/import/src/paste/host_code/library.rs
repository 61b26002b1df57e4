//! The functions of the standard libraries and of NumPy that sizes are made with.

use ndrange_values::Scalar;

use super::language::HostLanguage;
use super::operators::operation;
use super::syntax::Type;
use super::value::{Content, Value};

/// These functions are given addresses and arrays, but change nothing there.
const ONLY_READING: [&str; 12] = [
    "clSetKernelArg",
    "clEnqueueNDRangeKernel",
    "clEnqueueWriteBuffer",
    "clCreateBuffer",
    "enqueueNDRangeKernel",
    "enqueueWriteBuffer",
    "setArg",
    "Buffer",
    "printf",
    "fprintf",
    "sizeof",
    "cudaMemcpyToSymbol",
];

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
        (Type::Vector, [length] | [length, _]) if length.number().is_some() => {
            Content::Array(vec![length.clone()]).into()
        }
        (Type::Number(scalar), [only]) => only.clone().converted(scalar),
        (Type::Inferred, [only]) => only.clone(),
        // `cl::Kernel kernel(program, "name")`.
        (Type::Other, [_, name @ Value { content: Content::Text(_), .. }, ..]) => name.clone(),
        _ => Value::nameless(),
    }
}

/// `None` for a function that is not known.
pub fn function(name: &str, arguments: &[Value], language: HostLanguage) -> Option<Value> {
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
        ("clcreatekernel" | "kernel", _) => constructed(Type::Other, arguments),
        _ => match Type::named(&[name]) {
            ty @ (Type::Number(_) | Type::Dim3 | Type::NdRange | Type::Vector) if name != "size" => {
                constructed(ty, arguments)
            }
            _ if is_python => numpy(name, arguments)?,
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

/// `None` if a side is known to be no size.
fn array_of_shape(shape: Vec<Value>) -> Option<Value> {
    let is_size = |side: &Value| side.is_unknown() || side.as_index().is_some();
    shape.iter().all(is_size).then(|| Content::Array(shape).into())
}

fn numpy(name: &str, arguments: &[Value]) -> Option<Value> {
    // PyOpenCL's arrays take a queue first.
    let arguments = match arguments {
        [first, rest @ ..] if first.content == Content::Queue || name == "to_device" => rest,
        _ => arguments,
    };
    match (name, arguments) {
        ("zeros" | "ones" | "empty" | "full" | "random" | "random_sample", [shape, ..]) if !shape.is_unknown() => {
            array_of_shape(shape.parts())
        }
        ("rand" | "randn", [_, ..]) => array_of_shape(arguments.iter().flat_map(Value::parts).collect()),
        ("arange", [length]) => array_of_shape(vec![length.clone()]),
        ("array" | "asarray", [Value { content: Content::List(parts), .. }, ..])
            if parts.iter().all(|part| part.number().is_some()) =>
        {
            array_of_shape(vec![Value::whole(Scalar::Long, parts.len() as u64)])
        }
        ("array" | "asarray" | "to_device" | "empty_like" | "zeros_like" | "ones_like", [like, ..]) => {
            matches!(like.content, Content::Array(_)).then(|| like.clone())
        }
        ("len", [only]) => member(only, "length"),
        ("tuple" | "list", [list @ Value { content: Content::List(_), .. }]) => Some(list.clone()),
        _ => None,
    }
}

/// `object.name`. `None` for a member that is not known.
pub fn member(object: &Value, name: &str) -> Option<Value> {
    let value = match (&object.content, name) {
        (Content::List(parts), "x") => parts.first()?.clone(),
        (Content::List(parts), "y") => parts.get(1)?.clone(),
        (Content::List(parts), "z") => parts.get(2)?.clone(),
        (Content::List(parts), "size" | "length") => Value::whole(Scalar::ULong, parts.len() as u64),
        (Content::Array(shape), "shape") => Value::list(shape.clone()),
        (Content::Array(shape), "length") => shape.first()?.clone(),
        (Content::Array(shape), "size") => {
            shape.iter().cloned().reduce(|product, side| operation("*", &product, &side, HostLanguage::C))?
        }
        _ => return None,
    };
    Some(value.assuming(&object.assumed))
}

/// `object.name(arguments)`. `None` for a method that is not known.
pub fn method(object: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
    match (&object.content, name, arguments) {
        (Content::List(_), "data", []) | (Content::Array(_), "astype" | "copy", _) => Some(object.clone()),
        // It takes its shape as `rand` does.
        (Content::Array(_), "reshape", _) => numpy("rand", arguments),
        (Content::Number(..), "div_ceil", [by]) => {
            // Python's division keeps the fraction.
            function("ceil", &[operation("/", object, by, HostLanguage::Python)], HostLanguage::C)
        }
        (_, "size", []) => member(object, name).map(|size| size.converted(Scalar::ULong)),
        _ => None,
    }
}
