//! The rules on variables, on their bindings, and on the constants that built-in functions are given.

use naga::{
    AddressSpace, Expression, Function, GlobalVariable, Handle, Literal, MathFunction, Module, ScalarKind,
    StorageAccess, Type, TypeInner,
};
use ndrange_compiler::Span;
use ndrange_text::grouped;

use crate::lines::Lines;
use crate::types::Result;

/// WebGPU's `maxBindGroups` and `maxBindingsPerBindGroup`, which Chromium raises on no adapter.
const GROUPS: u32 = 4;
const BINDINGS: u32 = 1000;
/// Chromium's limit on one variable of an invocation's own.
const MAX_PRIVATE_BYTES: u32 = 65_536;
/// The largest exponent that `ldexp` takes as a constant.
const MAX_EXPONENT: f64 = 128.0;

/// For a resource that a kernel uses.
pub fn check_binding(global: &GlobalVariable, span: Span) -> Result<()> {
    match &global.binding {
        Some(slot) if slot.group >= GROUPS => span.invalid("WebGPU has four bind groups, from @group(0) to @group(3)."),
        Some(slot) if slot.binding >= BINDINGS => span.invalid("WebGPU's bindings go up to @binding(999)."),
        _ => Ok(()),
    }
}

fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entry_points)
}

pub fn check_variables(module: &Module, lines: &Lines) -> Result<()> {
    let check_size = |ty: Handle<Type>, span: naga::Span| {
        if module.types[ty].inner.size(module.to_ctx()) <= MAX_PRIVATE_BYTES {
            return Ok(());
        }
        let limit = grouped(MAX_PRIVATE_BYTES);
        let message = format!("Chromium refuses a variable of more than {limit} bytes here. Use a storage buffer.");
        lines.start_of(span).unwrap_or(Span::START).invalid(message)
    };
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        if global.space == AddressSpace::Private {
            check_size(global.ty, span)?;
        }
        if global.space == (AddressSpace::Storage { access: StorageAccess::LOAD }) && has_atomic(module, global.ty) {
            let message = "A buffer with atomics must be declared as var<storage, read_write>.";
            return lines.start_of(span).unwrap_or(Span::START).invalid(message);
        }
    }
    for function in functions(module) {
        for (handle, local) in function.local_variables.iter() {
            check_size(local.ty, function.local_variables.get_span(handle))?;
        }
    }
    Ok(())
}

fn has_atomic(module: &Module, whole: Handle<Type>) -> bool {
    // A type comes after its parts.
    let mut found = Vec::<bool>::new();
    for (_, ty) in module.types.iter().take(whole.index() + 1) {
        found.push(match &ty.inner {
            TypeInner::Atomic(_) => true,
            TypeInner::Array { base, .. } => found[base.index()],
            TypeInner::Struct { members, .. } => members.iter().any(|member| found[member.ty.index()]),
            _ => false,
        });
    }
    found[whole.index()]
}

/// Some calls are errors if their constant arguments alone make them meaningless.
pub fn check_constant_arguments(module: &Module, lines: &Lines) -> Result<()> {
    for function in functions(module) {
        for (handle, expression) in function.expressions.iter() {
            if let Some(message) = flaw_of_call(module, function, expression) {
                return lines.start_of(function.expressions.get_span(handle)).unwrap_or(Span::START).invalid(message);
            }
        }
    }
    Ok(())
}

fn flaw_of_call(module: &Module, function: &Function, call: &Expression) -> Option<&'static str> {
    let number = |argument| match constant_literal(module, function, argument)? {
        Literal::F32(value) => Some(f64::from(value)),
        Literal::I32(value) => Some(value.into()),
        Literal::U32(value) => Some(value.into()),
        _ => None,
    };
    match *call {
        Expression::Math { fun: MathFunction::Clamp, arg1, arg2, .. } if number(arg1?)? > number(arg2?)? => {
            Some("The lower bound of this clamp is above its upper one. Write clamp(value, low, high).")
        }
        Expression::Math { fun: MathFunction::SmoothStep, arg, arg1, .. } if number(arg)? == number(arg1?)? => {
            Some("The two edges of a smoothstep must differ.")
        }
        Expression::Math { fun: MathFunction::Ldexp, arg1, .. } if number(arg1?)? > MAX_EXPONENT => {
            Some("The exponent of an ldexp can be at most 128.")
        }
        Expression::Bitcast { expr, ty }
            if module.types[ty].inner.scalar_kind() == Some(ScalarKind::Float)
                && !matches!(constant_literal(module, function, expr)?, Literal::F32(_)) =>
        {
            let is_finite = f32::from_bits(number(expr)? as i64 as u32).is_finite();
            (!is_finite).then_some("A constant cannot be infinite or NaN. Put the bits in a let, and cast that.")
        }
        _ => None,
    }
}

/// Of a scalar, or of a vector whose lanes were given as one. A `let` is no constant, whatever it holds.
fn constant_literal(module: &Module, function: &Function, mut handle: Handle<Expression>) -> Option<Literal> {
    if function.named_expressions.contains_key(&handle) {
        return None;
    }
    if let Expression::Splat { value, .. } = function.expressions[handle] {
        return constant_literal(module, function, value);
    }
    let mut arena = &function.expressions;
    while let Expression::Constant(constant) = arena[handle] {
        arena = &module.global_expressions;
        handle = module.constants[constant].init;
    }
    if let Expression::Literal(literal) = arena[handle] { Some(literal) } else { None }
}
