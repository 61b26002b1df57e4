//! Statements in the shapes that WGSL has. Only scalars, vectors and pointers are variables; all else is memory.

use ndrange_source::Line;

use crate::ir::{Atomic, Expression, Function, Handle, ImageOperation, Node, Place, Variable, with_descendants};

pub type Steps = Vec<Step>;
pub type LoopId = usize;

pub struct Routine {
    pub function: Handle<Function>,
    /// Those that are variables. The caller writes the others to memory.
    pub parameters: Vec<Handle<Variable>>,
    pub result: Option<Handle<Variable>>,
    pub body: Steps,
}

pub struct Step {
    pub line: Line,
    pub kind: Kind,
}

pub enum Kind {
    Assign {
        variable: Handle<Variable>,
        lanes: Option<Vec<u8>>,
        value: Expression,
    },
    Write {
        pointer: Expression,
        lanes: Option<Vec<u8>>,
        value: Expression,
    },
    /// Of so many units, each of so many bytes.
    Copy {
        to: Expression,
        from: Expression,
        units: u32,
        unit_bytes: u32,
    },
    Clear(Handle<Variable>),
    /// `routine` counts among the routines, which come before their callers.
    Call {
        routine: usize,
        arguments: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
    If {
        condition: Expression,
        then: Steps,
        otherwise: Steps,
    },
    Loop {
        id: LoopId,
        body: Steps,
        continuing: Steps,
        counter: Option<Counter>,
    },
    /// No case falls through, and one has the default, `None`.
    Switch {
        value: Expression,
        cases: Vec<(Vec<Option<u64>>, Steps)>,
    },
    Image {
        operation: ImageOperation,
        image: Expression,
        operands: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
    /// An assertion has failed.
    Fail,
    Break,
    Continue,
    Return(Option<Expression>),
    Barrier {
        fences: u64,
    },
    Atomic {
        operation: Atomic,
        pointer: Expression,
        operands: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
}

/// The variable of a loop whose turns are known before it runs.
#[derive(Clone, Copy)]
pub struct Counter {
    pub variable: Handle<Variable>,
    pub first: i64,
    pub last: i64,
    pub turns: u64,
}

/// One list of a step's parts, shared and mutable.
macro_rules! parts {
    ($expressions:ident, $blocks:ident, $($borrow:tt)+) => {
        /// Those that it evaluates itself, before any of its blocks.
        pub fn $expressions($($borrow)+ self) -> Vec<$($borrow)+ Expression> {
            match $($borrow)+ self.kind {
                Kind::Assign { value, .. } | Kind::Switch { value, .. } | Kind::Return(Some(value)) => vec![value],
                Kind::If { condition, .. } => vec![condition],
                Kind::Write { pointer, value, .. } => vec![pointer, value],
                Kind::Copy { to, from, .. } => vec![to, from],
                Kind::Call { arguments, .. } => Vec::from_iter(arguments),
                Kind::Atomic { pointer, operands, .. } | Kind::Image { image: pointer, operands, .. } => {
                    [pointer].into_iter().chain(operands).collect()
                }
                _ => Vec::new(),
            }
        }

        pub fn $blocks($($borrow)+ self) -> Vec<$($borrow)+ Steps> {
            match $($borrow)+ self.kind {
                Kind::If { then, otherwise, .. } => vec![then, otherwise],
                Kind::Loop { body, continuing, .. } => vec![body, continuing],
                Kind::Switch { cases, .. } => IntoIterator::into_iter(cases).map(|(_, steps)| steps).collect(),
                _ => Vec::new(),
            }
        }
    };
}

impl Step {
    parts!(expressions, blocks, &);
    parts!(expressions_mut, blocks_mut, &mut);

    pub fn written(&self) -> Option<Handle<Variable>> {
        match self.kind {
            Kind::Assign { variable, .. } => Some(variable),
            Kind::Call { result, .. } | Kind::Atomic { result, .. } | Kind::Image { result, .. } => result,
            _ => None,
        }
    }

    /// Each node of its own expressions.
    pub fn nodes(&self) -> Vec<&Expression> {
        with_descendants(self.expressions())
    }

    /// Once for each read.
    pub fn variables_read(&self) -> impl Iterator<Item = Handle<Variable>> {
        self.nodes().into_iter().filter_map(variable_of)
    }

    pub fn jumps(&self) -> bool {
        matches!(self.kind, Kind::Break | Kind::Continue | Kind::Return(_))
    }

    /// The condition of `if (!condition) break;`.
    pub fn loop_test(&self) -> Option<&Expression> {
        let Kind::If { condition, then, otherwise } = &self.kind else { return None };
        matches!((&then[..], &otherwise[..]), ([], [Step { kind: Kind::Break, .. }])).then_some(condition)
    }
}

pub fn variable_of(expression: &Expression) -> Option<Handle<Variable>> {
    if let Node::Read(Place::Variable(variable)) = *expression.node { Some(variable) } else { None }
}

/// Every step at any depth, in the order of the text.
pub fn flattened(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::new();
    let mut waiting = Vec::from_iter(steps.iter().rev());
    while let Some(step) = waiting.pop() {
        all.push(step);
        waiting.extend(step.blocks().into_iter().flatten().rev());
    }
    all
}
