//! Expressions on 64-bit numbers, as pairs of words. What needs a call is emitted before the statement that uses it.

use ndrange_gpu_work::Emulated;
use ndrange_source::Line;
use rustc_hash::FxHashSet;

use super::library::FAR_INDEX;
use super::rewriter::{PAIR, Rewriter, bits_as, element, uint};
use crate::arithmetic::Binary;
use crate::builders::{applied, constant, converted, node, number_like, swizzled};
use crate::builtins::{Builtin, Formula, PICK};
use crate::contraction::negation_in;
use crate::ir::{Expression, Handle, Node, Place, Variable};
use crate::types::{Scalar, Type};
use crate::wgsl::intervals::Intervals;

pub struct Splitter<'a> {
    pub intervals: Intervals<'a>,
    /// The kernel's parameters that always point to the start of their buffer.
    pub buffers: Vec<Handle<Variable>>,
    pub read_variables: FxHashSet<Handle<Variable>>,
    pub emulated: Vec<Emulated>,
}

pub fn is_wide(ty: &Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.size() == 8)
}

pub fn scalar_of(value: &Expression) -> Scalar {
    value.ty.scalar().unwrap_or(Scalar::UInt)
}

/// The low word of a pair at index 0, and the high one at 1.
pub fn word(pair: &Expression, index: u8) -> Expression {
    match &*pair.node {
        Node::Compose(words) if words.len() == 2 => words[usize::from(index)].clone(),
        _ => swizzled(pair.clone(), vec![index]),
    }
}

pub fn pair_of(low: Expression, high: Expression) -> Expression {
    node(PAIR, Node::Compose(vec![converted(low, Scalar::UInt, 1), converted(high, Scalar::UInt, 1)]))
}

pub fn builtin_call(name: &str, arguments: Vec<Expression>) -> Expression {
    let builtin = Builtin::named(name, scalar_of(&arguments[0]).is_float()).expect("a pass names only built-ins");
    node(arguments[0].ty.clone(), Node::Builtin(builtin, arguments))
}

impl Splitter<'_> {
    /// The type that a variable of one 64-bit number gets. `None` for any other, and for one in memory.
    pub fn type_held_by(&self, rewriter: &Rewriter, id: Handle<Variable>) -> Option<Type> {
        let variable = &rewriter.program.variables[id];
        if !is_wide(&variable.qualified.ty) || variable.qualified.ty.lanes() > 1 || variable.in_memory() {
            return None;
        }
        Some(self.intervals.word_for(&rewriter.read(id)).map_or(PAIR, |scalar| Type::Number(scalar, 1)))
    }

    /// What the library does for itself is part of what it was called for.
    pub fn note(&mut self, rewriter: &Rewriter, emulated: Emulated) {
        if rewriter.line != Line::PRELUDE && !self.emulated.contains(&emulated) {
            self.emulated.push(emulated);
        }
    }

    /// Calls the library's `<scalar>_<operation>`, or refuses if it has none.
    pub fn call_for(
        &mut self,
        rewriter: &mut Rewriter,
        scalar: Scalar,
        operation: &str,
        arguments: Vec<Expression>,
        returns: Type,
    ) -> Expression {
        let mut function = rewriter.library_function(&format!("{}_{operation}", scalar.name()));
        if scalar == Scalar::Long && function.is_none() {
            function = rewriter.library_function(&format!("ulong_{operation}"));
        }
        let has_doubles = scalar == Scalar::Double || operation.ends_with("double");
        self.note(rewriter, if has_doubles { Emulated::Doubles } else { Emulated::LongIntegers });
        let Some(function) = function else {
            let name = operation.split(' ').next().unwrap_or(operation);
            rewriter.refuse(format!("WGSL has no {}, and the page has no {name} of one for the GPU", scalar.name()));
            return node(returns, Node::Constant(vec![0, 0]));
        };
        rewriter.call(function, arguments, returns)
    }

    pub fn pointer_to(&mut self, rewriter: &mut Rewriter, place: &Place) -> Expression {
        match *place {
            Place::Deref(ref pointer) => self.value(rewriter, pointer),
            Place::Variable(variable) => rewriter.address(variable, PAIR),
        }
    }

    /// For an expression that is not of 64 bits itself, or else is only a condition.
    pub fn value(&mut self, rewriter: &mut Rewriter, expression: &Expression) -> Expression {
        let ty = &expression.ty;
        if is_wide(ty) {
            return self.value(rewriter, &applied(Binary::NotEqual, expression.clone(), number_like(expression, 0)));
        }
        let lanes = match &*expression.node {
            Node::Offset(base, index, stride) => {
                let index = self.index(rewriter, base, index);
                return Expression::new(ty.clone(), Node::Offset(self.value(rewriter, base), index, *stride));
            }
            Node::Binary(operator, left, right) if is_wide(&left.ty) => {
                return self.narrow_comparison(rewriter, *operator, left, right).unwrap_or_else(|| {
                    let [a, b] = [left, right].map(|operand| self.pair(rewriter, operand));
                    self.comparison(rewriter, *operator, scalar_of(left), a, b)
                });
            }
            Node::Convert(from, how) if is_wide(&from.ty) => {
                self.conversion(rewriter, from, scalar_of(expression), *how)
            }
            Node::Reinterpret(from) if is_wide(&from.ty) => {
                return bits_as(ty.clone(), self.words_together(rewriter, from));
            }
            Node::Builtin(builtin, arguments) if is_wide(&arguments[0].ty) => {
                self.builtin(rewriter, builtin, arguments)
            }
            _ => return expression.with_children(&mut |child| self.value(rewriter, child)),
        };
        match &lanes[..] {
            [only] => only.clone(),
            _ => node(ty.clone(), Node::Compose(lanes)),
        }
    }

    /// An index as one word. Where pointers have 64 bits, one that a word cannot hold must not wrap round.
    fn index(&mut self, rewriter: &mut Rewriter, base: &Expression, index: &Expression) -> Expression {
        let wraps = rewriter.program.semantics().pointer_bits == u32::BITS;
        let fitting = self.intervals.word_for(index);
        // From the start of a buffer, a word that turns negative is out of bounds all the same.
        let is_from_start = match *base.node {
            Node::Read(Place::Variable(variable)) => self.buffers.contains(&variable),
            ref other => matches!(other, Node::Address(_)),
        };
        if wraps || fitting == Some(Scalar::Int) || (fitting.is_some() && is_from_start) {
            return if is_wide(&index.ty) {
                self.low_word(rewriter, index, Scalar::Int)
            } else {
                self.value(rewriter, index)
            };
        }
        if fitting.is_some() {
            return builtin_call("min", vec![self.low_word(rewriter, index, Scalar::UInt), uint(FAR_INDEX)]);
        }
        let pair = self.pair(rewriter, index);
        rewriter.call_library("long_index", vec![pair], Type::INT)
    }

    /// For a scalar of 64 bits.
    pub fn pair(&mut self, rewriter: &mut Rewriter, expression: &Expression) -> Expression {
        self.pairs(rewriter, expression).remove(0)
    }

    /// A pair for each lane of an expression of 64 bits.
    pub fn pairs(&mut self, rewriter: &mut Rewriter, expression: &Expression) -> Vec<Expression> {
        match self.intervals.word_for(expression) {
            Some(scalar) if expression.constant().is_none() => {
                let word = self.low_word(rewriter, expression, scalar);
                vec![widened(rewriter, word)]
            }
            _ => self.pairs_in_full(rewriter, expression),
        }
    }

    /// As `pairs`, but its outermost operation is done in 64 bits even if fewer would do.
    pub fn pairs_in_full(&mut self, rewriter: &mut Rewriter, expression: &Expression) -> Vec<Expression> {
        let lane_count = u32::from(expression.ty.lanes());
        match &*expression.node {
            Node::Constant(lanes) => lanes.iter().map(|&bits| pair_of(uint(bits), uint(bits >> 32))).collect(),
            Node::Read(place) => self.read(rewriter, place, &Vec::from_iter(0..lane_count as u8)),
            Node::Binary(operator, left, right) => {
                let scalar = scalar_of(left);
                let is_negation = negation_in(expression).is_some();
                let mut results = Vec::new();
                for (a, b) in self.pairs(rewriter, left).into_iter().zip(self.pairs(rewriter, right)) {
                    results.push(if is_negation {
                        self.call_for(rewriter, scalar, "negate", vec![b], PAIR)
                    } else if operator.gives_truth() {
                        pair_of(self.comparison(rewriter, *operator, scalar, a, b), uint(0))
                    } else {
                        self.arithmetic(rewriter, *operator, scalar, a, b)
                    });
                }
                results
            }
            Node::Convert(from, how) => self.conversion(rewriter, from, scalar_of(expression), *how),
            Node::Reinterpret(from) if is_wide(&from.ty) => self.pairs(rewriter, from),
            Node::Reinterpret(from) if lane_count <= 2 => {
                let words = bits_as(Type::Number(Scalar::UInt, 2 * lane_count as u8), self.value(rewriter, from));
                if lane_count == 1 {
                    return vec![words];
                }
                let words = rewriter.saved(words);
                vec![swizzled(words.clone(), vec![0, 1]), swizzled(words, vec![2, 3])]
            }
            Node::Swizzle(vector, lanes) => match &*vector.node {
                Node::Read(place) if vector.ty.lanes() > 1 => self.read(rewriter, place, lanes),
                _ => {
                    let pairs = self.pairs(rewriter, vector);
                    let pairs = Vec::from_iter(pairs.into_iter().map(|pair| rewriter.saved(pair)));
                    lanes.iter().map(|&lane| pairs[usize::from(lane)].clone()).collect()
                }
            },
            Node::Compose(parts) => parts.iter().flat_map(|part| self.pairs(rewriter, part)).collect(),
            Node::Builtin(builtin, arguments) if is_wide(&arguments[0].ty) => {
                let lanes = self.builtin(rewriter, builtin, arguments).into_iter();
                lanes.map(|lane| if lane.ty == PAIR { lane } else { pair_of(lane, uint(0)) }).collect()
            }
            _ => {
                rewriter.refuse("WGSL's vectors have at most 4 lanes");
                vec![pair_of(uint(0), uint(0)); lane_count as usize]
            }
        }
    }

    fn read(&mut self, rewriter: &mut Rewriter, place: &Place, lanes: &[u8]) -> Vec<Expression> {
        if let Place::Variable(variable) = *place
            && self.type_held_by(rewriter, variable).is_some()
        {
            return vec![node(PAIR, Node::Read(place.clone()))];
        }
        let mut pointer = self.pointer_to(rewriter, place);
        if lanes.len() > 1 {
            pointer = rewriter.saved(pointer);
        }
        let read = |&lane: &u8| node(PAIR, Node::Read(Place::Deref(element(pointer.clone(), &PAIR, lane.into()))));
        lanes.iter().map(read).collect()
    }

    /// All its words as one vector.
    fn words_together(&mut self, rewriter: &mut Rewriter, value: &Expression) -> Expression {
        let mut pairs = self.pairs(rewriter, value);
        if pairs.len() == 1 {
            return pairs.remove(0);
        }
        node(Type::Number(Scalar::UInt, 2 * pairs.len() as u8), Node::Compose(pairs))
    }

    fn arithmetic(
        &mut self,
        rewriter: &mut Rewriter,
        operator: Binary,
        scalar: Scalar,
        a: Expression,
        mut b: Expression,
    ) -> Expression {
        if let (Binary::ShiftLeft | Binary::ShiftRight, Some(&[count, _])) = (operator, b.constant()) {
            self.note(rewriter, Emulated::LongIntegers);
            return shifted(&rewriter.saved(a), operator, scalar, count % 64);
        }
        let operation = match operator {
            Binary::Add => "add",
            Binary::Subtract => "subtract",
            Binary::Multiply => "multiply",
            Binary::Divide => "divide",
            Binary::Remainder => "remainder",
            Binary::ShiftLeft => "shift_left",
            Binary::ShiftRight => "shift_right",
            Binary::ShiftLeftOut => "shift_left_out",
            Binary::ShiftRightOut => "shift_right_out",
            _ => return applied(operator, a, b),
        };
        if operator.divides() && !scalar.is_float() && b.constant().is_none_or(|words| words == [0, 0]) {
            // The back end reports a word that is divided by 0, at this line.
            b = rewriter.saved(b);
            rewriter.saved(applied(Binary::Divide, uint(1), applied(Binary::BitOr, word(&b, 0), word(&b, 1))));
        }
        self.call_for(rewriter, scalar, operation, vec![a, b], PAIR)
    }

    /// Gives an `int` that is 0 or 1.
    pub fn comparison(
        &mut self,
        rewriter: &mut Rewriter,
        operator: Binary,
        scalar: Scalar,
        a: Expression,
        b: Expression,
    ) -> Expression {
        let not = |holds| applied(Binary::Equal, holds, constant(Scalar::Int, 0));
        let (operation, arguments, is_negated) = match operator {
            Binary::And | Binary::Or => {
                let zero = pair_of(uint(0), uint(0));
                let [a, b] =
                    [a, b].map(|operand| self.comparison(rewriter, Binary::NotEqual, scalar, operand, zero.clone()));
                return applied(if operator == Binary::And { Binary::BitAnd } else { Binary::BitOr }, a, b);
            }
            Binary::Equal | Binary::NotEqual if !scalar.is_float() => {
                let differing =
                    rewriter.saved(if b.constant() == Some(&[0, 0]) { a } else { applied(Binary::BitXor, a, b) });
                return applied(operator, applied(Binary::BitOr, word(&differing, 0), word(&differing, 1)), uint(0));
            }
            Binary::Equal | Binary::NotEqual => ("equal", vec![a, b], operator == Binary::NotEqual),
            Binary::Less => ("less", vec![a, b], false),
            Binary::Greater => ("less", vec![b, a], false),
            Binary::LessOrEqual if scalar.is_float() => ("less_or_equal", vec![a, b], false),
            Binary::GreaterOrEqual if scalar.is_float() => ("less_or_equal", vec![b, a], false),
            Binary::LessOrEqual => ("less", vec![b, a], true),
            _ => ("less", vec![a, b], true),
        };
        let holds = self.call_for(rewriter, scalar, operation, arguments, Type::INT);
        if is_negated { not(holds) } else { holds }
    }

    /// For each lane, a pair, or an `int` if the built-in is a test.
    fn builtin(
        &mut self,
        rewriter: &mut Rewriter,
        builtin: &'static Builtin,
        arguments: &[Expression],
    ) -> Vec<Expression> {
        let scalar = scalar_of(&arguments[0]);
        let is_pick = std::ptr::eq(builtin, &PICK);
        let mut lanes = vec![Vec::new(); arguments[0].ty.lanes().into()];
        for argument in arguments {
            let values = if is_wide(&argument.ty) {
                self.pairs(rewriter, argument)
            } else {
                vec![self.value(rewriter, argument)]
            };
            for (inputs, value) in lanes.iter_mut().zip(values) {
                inputs.push(value);
            }
        }
        let returns = if matches!(builtin.formula, Formula::Predicate(_)) { Type::INT } else { PAIR };
        let mut results = Vec::new();
        for mut inputs in lanes {
            if is_pick && inputs[2].ty == PAIR {
                inputs[2] = self.comparison(
                    rewriter,
                    Binary::NotEqual,
                    Scalar::ULong,
                    inputs[2].clone(),
                    pair_of(uint(0), uint(0)),
                );
            }
            results.push(if is_pick {
                node(PAIR, Node::Builtin(&PICK, inputs))
            } else {
                self.call_for(rewriter, scalar, builtin.name, inputs, returns.clone())
            });
        }
        results
    }
}

/// The pair that equals an integer of at most 32 bits.
pub fn widened(rewriter: &mut Rewriter, value: Expression) -> Expression {
    if !scalar_of(&value).is_signed() {
        return pair_of(value, uint(0));
    }
    let value = rewriter.saved(converted(value, Scalar::Int, 1));
    pair_of(value.clone(), applied(Binary::ShiftRight, value, constant(Scalar::Int, 31)))
}

/// `count` is below 64.
fn shifted(pair: &Expression, operator: Binary, scalar: Scalar, count: u64) -> Expression {
    let left = |index, count| applied(Binary::ShiftLeft, word(pair, index), uint(count));
    let right = |count| applied(Binary::ShiftRight, word(pair, 0), uint(count));
    let high_type = Scalar::integer(4, scalar.is_signed());
    let high_right =
        |count| applied(Binary::ShiftRight, converted(word(pair, 1), high_type, 1), constant(high_type, count));
    match (operator, count) {
        (_, 0) => pair.clone(),
        (Binary::ShiftLeft, 32..) => pair_of(uint(0), left(0, count - 32)),
        (Binary::ShiftLeft, _) => pair_of(left(0, count), applied(Binary::BitOr, left(1, count), right(32 - count))),
        (_, 32..) => pair_of(high_right(count - 32), if scalar.is_signed() { high_right(31) } else { uint(0) }),
        _ => pair_of(applied(Binary::BitOr, right(count), left(1, 32 - count)), high_right(count)),
    }
}
