//! Statements in the shapes that WGSL has. Only scalars, vectors and pointers are variables; all else is memory.

use ndrange_source::Line;

use crate::ir::{
    Atomic, Expression, Function, Handle, ImageOperation, Mishap, Node, Place, Variable, with_descendants,
};

pub type Steps = Vec<Step>;
pub type LoopId = usize;

/// A function that the kernel reaches, or the kernel itself.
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
    /// Copies a struct as so many units, each of so many bytes.
    Copy {
        to: Expression,
        from: Expression,
        units: u32,
        unit_bytes: u32,
    },
    Clear(Handle<Variable>),
    /// `routine` is an index into the list of routines, in which each comes before its callers.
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
    /// No case falls through, and one is the default.
    Switch {
        value: Expression,
        cases: Vec<Case>,
    },
    Image {
        operation: ImageOperation,
        image: Expression,
        operands: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
    /// With one operand it is a ballot. With two, it reads the first in the lane that the second names.
    Subgroup {
        operands: Vec<Expression>,
        result: Handle<Variable>,
    },
    /// An assertion has failed.
    Fail,
    GiveUp(Mishap),
    Break,
    Continue,
    Return(Option<Expression>),
    Barrier(Fence),
    Atomic {
        operation: Atomic,
        pointer: Expression,
        operands: Vec<Expression>,
        result: Option<Handle<Variable>>,
    },
}

pub struct Case {
    /// `None` stands for the default.
    pub values: Vec<Option<u64>>,
    pub steps: Steps,
}

/// The memory whose accesses a barrier orders.
pub enum Fence {
    Workgroup,
    Storage,
    Both,
}

/// The least and the greatest value of an integer.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub least: i64,
    pub most: i64,
}

impl Bounds {
    pub fn exactly(value: i64) -> Self {
        Self { least: value, most: value }
    }

    /// How far from 0 the integer can be.
    pub fn magnitude(self) -> i64 {
        self.most.max(-self.least)
    }
}

/// The variable of a loop whose turns are known before it runs.
#[derive(Clone, Copy)]
pub struct Counter {
    pub variable: Handle<Variable>,
    pub bounds: Bounds,
    pub turns: u64,
}

impl Step {
    /// Those that it evaluates itself, before any of its blocks.
    pub fn expressions(&self) -> Vec<&Expression> {
        match &self.kind {
            Kind::Assign { value, .. } | Kind::Switch { value, .. } | Kind::Return(Some(value)) => vec![value],
            Kind::If { condition, .. } => vec![condition],
            Kind::Write { pointer, value, .. } => vec![pointer, value],
            Kind::Copy { to, from, .. } => vec![to, from],
            Kind::Call { arguments, .. } | Kind::Subgroup { operands: arguments, .. } => Vec::from_iter(arguments),
            Kind::Atomic { pointer, operands, .. } | Kind::Image { image: pointer, operands, .. } => {
                [pointer].into_iter().chain(operands).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<&Steps> {
        match &self.kind {
            Kind::If { then, otherwise, .. } => vec![then, otherwise],
            Kind::Loop { body, continuing, .. } => vec![body, continuing],
            Kind::Switch { cases, .. } => cases.iter().map(|case| &case.steps).collect(),
            _ => Vec::new(),
        }
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expression> {
        match &mut self.kind {
            Kind::Assign { value, .. } | Kind::Switch { value, .. } | Kind::Return(Some(value)) => vec![value],
            Kind::If { condition, .. } => vec![condition],
            Kind::Write { pointer, value, .. } => vec![pointer, value],
            Kind::Copy { to, from, .. } => vec![to, from],
            Kind::Call { arguments, .. } | Kind::Subgroup { operands: arguments, .. } => Vec::from_iter(arguments),
            Kind::Atomic { pointer, operands, .. } | Kind::Image { image: pointer, operands, .. } => {
                [pointer].into_iter().chain(operands).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Steps> {
        match &mut self.kind {
            Kind::If { then, otherwise, .. } => vec![then, otherwise],
            Kind::Loop { body, continuing, .. } => vec![body, continuing],
            Kind::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.steps).collect(),
            _ => Vec::new(),
        }
    }

    /// The variable that it sets.
    pub fn written(&self) -> Option<Handle<Variable>> {
        match self.kind {
            Kind::Assign { variable, .. } | Kind::Subgroup { result: variable, .. } => Some(variable),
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

    /// Those that it reads, and the one that it writes.
    pub fn variables_used(&self) -> impl Iterator<Item = Handle<Variable>> {
        self.variables_read().chain(self.written())
    }

    pub fn jumps(&self) -> bool {
        matches!(self.kind, Kind::Break | Kind::Continue | Kind::Return(_))
    }

    /// The condition of `if (!condition) break;`.
    pub fn loop_test(&self) -> Option<&Expression> {
        let Kind::If { condition, then, otherwise } = &self.kind else { return None };
        let is_loop_test = then.is_empty() && matches!(otherwise[..], [Step { kind: Kind::Break, .. }]);
        is_loop_test.then_some(condition)
    }
}

pub fn variable_of(expression: &Expression) -> Option<Handle<Variable>> {
    if let Node::Read(Place::Variable(variable)) = *expression.node { Some(variable) } else { None }
}

/// Every step at any depth, in the order of the text.
pub fn flattened(steps: &[Step]) -> Vec<&Step> {
    let mut in_order = Vec::new();
    let mut stack = Vec::from_iter(steps.iter().rev());
    while let Some(step) = stack.pop() {
        in_order.push(step);
        stack.extend(step.blocks().into_iter().flatten().rev());
    }
    in_order
}
