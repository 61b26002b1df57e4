//! Makes a pair of words of every `long`, `ulong` and `double`, with calls to the library for what is done to them.
//!
//! This file has the variables and the statements. `wide_values.rs` has the expressions, `conversions.rs` the casts,
//! and `narrow.rs` says where one word is proved to be enough. A vector of such numbers always lies in memory.

use ndrange_gpu_work::Emulated;
use rustc_hash::FxHashSet;

use super::rewriter::{Rewriter, element, uint};
use super::wide_values::{Splitter, is_wide, pair_of, word};
use crate::arithmetic::Binary;
use crate::builders::{applied, converted, node, nothing};
use crate::builtins::PICK;
use crate::ir::{
    Action, Atomic, Expression, Function, Handle, Node, Place, Program, Statement, Variable, with_descendants,
};
use crate::types::{Scalar, Type};
use crate::wgsl::intervals::Intervals;
use crate::wgsl::setting::Setting;

/// `statements` are those that the kernel reaches.
pub fn is_needed(program: &Program, kernel: Handle<Function>, statements: &[&Statement]) -> bool {
    let parts = with_descendants(statements.iter().flat_map(|statement| statement.action.expressions()).collect());
    let has_wide_pointers = program.semantics().pointer_bits > u32::BITS;
    let may_wrap = |part: &Expression| matches!(&*part.node, Node::Offset(_, index, _) if index.ty == Type::UINT);
    parts.iter().any(|part| is_wide(&part.ty) || (has_wide_pointers && may_wrap(part)))
        || program.functions[kernel]
            .parameters
            .iter()
            .any(|&parameter| is_wide(&program.variables[parameter].qualified.ty))
}

/// Says what is emulated.
pub fn split_into_words(rewriter: &mut Rewriter, setting: &Setting) -> Vec<Emulated> {
    let intervals = Intervals::new(&rewriter.program, setting);
    let mut moved_pointers = FxHashSet::default();
    for statement in rewriter.program.statements_reached_from(rewriter.kernel) {
        if let Action::Store { place: Place::Variable(variable), .. } = statement.action {
            moved_pointers.insert(variable);
        }
    }
    let mut buffers = rewriter.program.functions[rewriter.kernel].parameters.clone();
    buffers.retain(|parameter| !moved_pointers.contains(parameter));
    let read_variables = rewriter.program.variables_read_from(rewriter.kernel);
    let mut splitter = Splitter { intervals, buffers, read_variables, emulated: Vec::new() };

    // The library's own 64-bit numbers are split too, which may call for more of it.
    let mut done = FxHashSet::default();
    loop {
        let mut functions = rewriter.program.callees_first(rewriter.kernel);
        functions.retain(|&function| done.insert(function));
        if functions.is_empty() {
            break;
        }
        for function in functions {
            let body = rewriter.take_body(function);
            let body = rewriter.rewritten(body, &mut |rewriter, action| splitter.statement(rewriter, action));
            rewriter.set_body(function, body);
        }
    }
    // Until here, each variable has kept the type that its uses expect.
    for variable in Vec::from_iter(rewriter.program.variables.iter().map(|(variable, _)| variable)) {
        let held = splitter.type_held_by(rewriter, variable);
        let variable = &mut rewriter.program.variables[variable];
        match held {
            Some(ty) => variable.qualified.ty = ty,
            None => variable.address_taken |= is_wide(&variable.qualified.ty),
        }
    }
    splitter.emulated
}

impl Splitter<'_> {
    fn statement(&mut self, rewriter: &mut Rewriter, mut action: Action) {
        match action {
            Action::Store { place, lanes, value } if is_wide(&value.ty) => {
                return self.store(rewriter, &place, lanes.as_deref(), &value);
            }
            Action::Call { function, arguments, result } => return self.call(rewriter, function, &arguments, result),
            Action::Atomic { operation, pointer, operands, result } if is_wide(&operands[0].ty) => {
                return self.atomic(rewriter, operation, &pointer, &operands[0], result);
            }
            Action::Switch { ref mut value, ref mut cases, .. } if is_wide(&value.ty) => {
                // Each case gets its position as its value, and a selector that matches none gets one past them.
                let selector = self.pair(rewriter, value);
                let selector = rewriter.saved(selector);
                *value = uint(cases.len() as u64);
                for (position, (case, _)) in (0..).zip(cases) {
                    let Some(bits) = case.as_mut() else { continue };
                    let wanted = pair_of(uint(*bits), uint(*bits >> 32));
                    let matches = self.comparison(rewriter, Binary::Equal, Scalar::ULong, selector.clone(), wanted);
                    *bits = position;
                    *value = rewriter
                        .saved(node(Type::UINT, Node::Builtin(&PICK, vec![value.clone(), uint(position), matches])));
                }
            }
            _ => {}
        }
        for expression in action.expressions_mut() {
            *expression = self.value(rewriter, expression);
        }
        rewriter.emit(action);
    }

    fn store(&mut self, rewriter: &mut Rewriter, place: &Place, lanes: Option<&[u8]>, value: &Expression) {
        if let Place::Variable(variable) = *place
            && let Some(ty) = self.type_held_by(rewriter, variable)
        {
            let value = self.as_held(rewriter, value, &ty);
            rewriter.assign(variable, value);
            return;
        }
        let mut pointer = self.pointer_to(rewriter, place);
        let mut pairs = self.pairs(rewriter, value);
        // In `v = v.yx`, every lane is read before any is written.
        if pairs.len() > 1 {
            pointer = rewriter.saved(pointer);
            pairs = pairs.into_iter().map(|pair| rewriter.saved(pair)).collect();
        }
        for (index, pair) in pairs.into_iter().enumerate() {
            rewriter.store_at(pointer.clone(), lanes.map_or(index as u32, |lanes| lanes[index].into()), pair);
        }
    }

    /// A scalar as a variable holds it: as a pair, or as one word.
    fn as_held(&mut self, rewriter: &mut Rewriter, value: &Expression, held: &Type) -> Expression {
        match held.number() {
            Some((scalar, 1)) => self.low_word(rewriter, value, scalar),
            _ => self.pair(rewriter, value),
        }
    }

    /// What lies in memory is passed there, and its argument is nothing.
    fn call(
        &mut self,
        rewriter: &mut Rewriter,
        function: Handle<Function>,
        values: &[Expression],
        mut result: Option<Handle<Variable>>,
    ) {
        let callee = &rewriter.program.functions[function];
        let returned = callee.result;
        let mut arguments = Vec::new();
        for (value, parameter) in values.iter().zip(callee.parameters.clone()) {
            if !is_wide(&value.ty) {
                arguments.push(self.value(rewriter, value));
            } else if let Some(held) = self.type_held_by(rewriter, parameter) {
                arguments.push(self.as_held(rewriter, value, &held));
            } else {
                self.store(rewriter, &Place::Variable(parameter), None, value);
                arguments.push(nothing());
            }
        }
        let copied = result
            .take_if(|&mut result| is_wide(&rewriter.read(result).ty) && self.type_held_by(rewriter, result).is_none());
        rewriter.emit(Action::Call { function, arguments, result });
        if let (Some(result), Some(returned)) = (copied, returned) {
            let value = rewriter.read(returned);
            self.store(rewriter, &Place::Variable(result), None, &value);
        }
    }

    /// A sum ends up right if each word is added by itself, with the carry. Its old value would not be.
    fn atomic(
        &mut self,
        rewriter: &mut Rewriter,
        operation: Atomic,
        pointer: &Expression,
        operand: &Expression,
        result: Handle<Variable>,
    ) {
        if operation != Atomic::Combine(Binary::Add)
            || !operand.ty.is_integer()
            || self.read_variables.contains(&result)
        {
            rewriter.refuse("WGSL has no atomics of 64 bits");
            return;
        }
        let pointer = self.value(rewriter, pointer);
        let pointer = rewriter.saved(pointer);
        let pair = self.pair(rewriter, operand);
        let pair = rewriter.saved(pair);
        let mut add = |index: u32, addend: Expression| {
            let old = rewriter.temporary(Type::UINT);
            let pointer = element(pointer.clone(), &Type::UINT, index);
            rewriter.emit(Action::Atomic { operation, pointer, operands: vec![addend], result: old });
            rewriter.read(old)
        };
        let old = add(0, word(&pair, 0));
        let carry = applied(Binary::Less, applied(Binary::Add, old.clone(), word(&pair, 0)), old);
        add(1, applied(Binary::Add, word(&pair, 1), converted(carry, Scalar::UInt, 1)));
        self.note(rewriter, Emulated::LongIntegers);
    }
}
