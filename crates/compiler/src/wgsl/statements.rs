//! Writes statements. `loops.rs` has the loops.

use ndrange_findings::Fault;
use ndrange_source::Line;
use ndrange_text::joined;

use super::accessors::Access;
use super::code::Code;
use super::report::Reason;
use super::steps::{Case, Fence, Kind, Step};
use super::syntax::{LANES, lane_letter, scalar_type};
use super::writer::{Keyword, Signature, Writer};
use crate::arithmetic::Binary;
use crate::ir::{Atomic, Expression, Handle, Node, Variable};

impl Writer<'_> {
    /// The steps, one level further in.
    pub fn block(&mut self, steps: &[Step]) {
        self.depth += 1;
        for (index, step) in steps.iter().enumerate() {
            match self.loop_initializer(step, &steps[index + 1..]) {
                Some(initializer) => self.scope.loop_initializer = initializer,
                None => self.step(step),
            }
        }
        self.depth -= 1;
    }

    /// The closing line belongs to the same line of the source as the opening one.
    fn closed_block(&mut self, steps: &[Step], closing: &str) {
        let line = self.line;
        self.block(steps);
        self.line = line;
        self.emit(closing);
    }

    fn step(&mut self, step: &Step) {
        self.line = step.line;
        match &step.kind {
            Kind::Assign { variable, lanes: None, value } => {
                let assignment = self.assignment(*variable, value);
                self.emit(assignment + ";");
            }
            Kind::Assign { variable, lanes: Some(lanes), value } => self.assign_lanes(*variable, lanes, value),
            Kind::Write { pointer, lanes, value } => self.write(pointer, lanes.as_deref(), value),
            Kind::Copy { to, from, units, unit_bytes } => self.copy(to, from, *units, *unit_bytes),
            Kind::Clear(object) => self.clear(*object),
            Kind::Call { routine, arguments, result } => {
                let call = self.routine_call(*routine, arguments);
                self.emit_call(call, *result);
            }
            Kind::Atomic { operation, pointer, operands, result } => {
                let call = self.atomic_call(*operation, pointer, operands, result.is_some());
                self.emit_call(call, *result);
            }
            Kind::Image { operation, image, operands, result } => {
                let call = self.image_call(*operation, image, operands);
                self.emit_call(call, *result);
            }
            Kind::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            Kind::Loop { id, body, continuing, counter } => self.loop_statement(*id, body, continuing, *counter),
            Kind::Switch { value, cases } => self.switch(value, cases),
            Kind::Fail => {
                let site = self.fault_site(Fault::FailedAssertion);
                self.emit(format!("{}({site}, 0);", self.library("report_fault")));
            }
            Kind::GiveUp(mishap) => {
                let call = self.give_up(Reason::from(*mishap));
                self.emit(call);
            }
            Kind::Subgroup { operands, result } => {
                self.uses_subgroups = true;
                let call = match &operands[..] {
                    [holds] => Code::Primary(format!("subgroupBallot({}).x", self.condition(holds))),
                    _ => Code::call("subgroupShuffle", self.value_list(operands)),
                };
                self.emit_call(call, Some(*result));
            }
            Kind::Break => self.emit("break;"),
            Kind::Continue => self.emit("continue;"),
            Kind::Return(value) => self.return_statement(value.as_ref()),
            Kind::Barrier(Fence::Workgroup) => self.emit("workgroupBarrier();"),
            Kind::Barrier(Fence::Storage) => self.emit("storageBarrier();"),
            Kind::Barrier(Fence::Both) => self.emit("storageBarrier(); workgroupBarrier();"),
        }
    }

    /// Without the semicolon, so that it also fits into the head of a `for`.
    pub fn assignment(&mut self, variable: Handle<Variable>, value: &Expression) -> String {
        let code = self.value_for(variable, value);
        if self.scope.undeclared.get(&variable) == Some(&Keyword::Let)
            && let Some(bounds) = self.bounds(value)
        {
            self.scope.bounds.insert(variable, bounds);
        }
        // `x = x + y` is written as `x += y`.
        if let Node::Binary(..) = *value.node
            && let Code::Binary { left, operator, right } = &code
            && *left == self.name_of(variable)
        {
            return format!("{left} {operator}= {right}");
        }
        format!("{} = {code}", self.left_side(variable))
    }

    /// The variable's name, with a keyword if this assignment is the one that declares it.
    fn left_side(&mut self, variable: Handle<Variable>) -> String {
        let name = self.name_of(variable);
        match self.scope.undeclared.remove(&variable) {
            Some(Keyword::Let) => format!("let {name}"),
            Some(Keyword::Var) => format!("var {name}"),
            None => name,
        }
    }

    fn assign_lanes(&mut self, variable: Handle<Variable>, lanes: &[u8], value: &Expression) {
        let name = self.name_of(variable);
        let code = self.value(value);
        // This refuses a vector that WGSL lacks, on the line that uses it.
        self.type_of(variable);
        if let [lane] = *lanes {
            self.emit(format!("{name}.{} = {code};", lane_letter(lane)));
            return;
        }
        let mut assignments = String::new();
        for (&lane, letter) in lanes.iter().zip(LANES) {
            assignments += &format!("{name}.{} = value.{letter}; ", lane_letter(lane));
        }
        self.emit(format!("{{ let value = {code}; {assignments}}}"));
    }

    fn clear(&mut self, object: Handle<Variable>) {
        let placement = &self.analysis.storage.placements[&object];
        let element = scalar_type(self.analysis.storage.arrays[placement.array].element);
        self.emit(format!("{} = array<{element}, {}>();", placement.name, placement.words()));
    }

    fn emit_call(&mut self, call: Code, result: Option<Handle<Variable>>) {
        let statement = match result {
            Some(variable) => format!("{} = {call};", self.left_side(variable)),
            None => format!("{call};"),
        };
        self.emit(statement);
    }

    fn routine_call(&mut self, routine: usize, arguments: &[Expression]) -> Code {
        let mut values = Vec::new();
        for (&parameter, argument) in self.analysis.routines[routine].parameters.iter().zip(arguments) {
            values.push(self.value_for(parameter, argument));
        }
        let Signature { name, takes_group } = &self.signatures[routine];
        if *takes_group {
            self.scope.uses_group = true;
            values.push("group_id".into());
        }
        Code::call(name, joined(values, ", "))
    }

    fn atomic_call(&mut self, operation: Atomic, pointer: &Expression, operands: &[Expression], is_used: bool) -> Code {
        let targets = self.analysis.pointers.targets(pointer);
        let (scalar, _) = self.number(&operands[0].ty);
        let is_sum = scalar.is_float() && operation == Atomic::Combine(Binary::Add) && !is_used;
        let access = if is_sum { Access::AddToSum } else { Access::Atomic(operation) };
        let accessor = self.accessor(&targets, access, scalar);
        let at = self.pointer(pointer);
        let operands = self.value_list(operands);
        let site = self.access_site(&targets, true);
        Code::call(accessor, format!("{at}, {operands}, {site}"))
    }

    fn return_statement(&mut self, value: Option<&Expression>) {
        if let Some(value) = value
            && let Some(result) = self.analysis.routines[self.scope.routine].result
        {
            let code = self.value_for(result, value);
            self.emit(format!("return {code};"));
        } else {
            self.emit("return;");
        }
    }

    /// One work-item evaluates it for its whole group, where a barrier needs that.
    pub fn branch_condition(&mut self, line: Line, condition: &Expression) -> Code {
        let code = self.condition(condition);
        if self.analysis.uniformity.is_broadcast(line, condition) {
            Code::call(self.library("for_the_group"), code)
        } else {
            code
        }
    }

    fn if_statement(&mut self, condition: &Expression, then: &[Step], otherwise: &[Step]) {
        let code = self.branch_condition(self.line, condition);
        if then.is_empty() {
            self.emit(format!("if {} {{", Code::unary('!', &code)));
            self.closed_block(otherwise, "}");
            return;
        }
        self.emit(format!("if {code} {{"));
        if otherwise.is_empty() {
            self.closed_block(then, "}");
        } else {
            self.closed_block(then, "} else {");
            self.closed_block(otherwise, "}");
        }
    }

    fn switch(&mut self, value: &Expression, cases: &[Case]) {
        let (scalar, _) = self.number(&value.ty);
        let code = self.value(value);
        self.emit(format!("switch {code} {{"));
        self.depth += 1;
        for case in cases {
            let selectors = case.values.iter().map(|value| match *value {
                Some(bits) => self.literal(scalar, &[bits]),
                None => "default".into(),
            });
            self.emit(format!("case {}: {{", joined(selectors, ", ")));
            self.closed_block(&case.steps, "}");
        }
        self.depth -= 1;
        self.emit("}");
    }
}
