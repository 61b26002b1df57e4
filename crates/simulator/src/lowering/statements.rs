//! Lowers statements. All control flow becomes jumps to labels.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{
    self, Action, Atomic, Block, Expression, Function, Handle, ImageOperation, Place, Statement, Variable,
    WarpOperation,
};
use ndrange_compiler::types::{Scalar, Type};
use ndrange_findings::Verb;

use super::state::{Lowering, Purpose, scalar_of};
use crate::blocks::{Probe, ProbedAccess};
use crate::bytecode::{self, AtomicCall, Formula, ImageCall, Label, Op, PrintCall, Storage, WarpCall};
use crate::registers::{Register, Width};

fn label_of(label: Handle<ir::Label>) -> Label {
    label.index() as Label
}

fn innermost(labels: &[Label]) -> Label {
    labels[labels.len() - 1]
}

impl Lowering<'_> {
    pub fn block(&mut self, block: &Block) {
        for statement in block {
            self.line = statement.line;
            let does_work = !matches!(statement.action, Action::Loop { .. } | Action::Label(_));
            if self.purpose == Purpose::Stepping && does_work {
                self.emit(Op::Line { new_turn: false });
            }
            let start = self.code.ops.len();
            self.action(&statement.action);
            self.go_past_meetings_in(statement, start);
        }
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Store { place, lanes, value } => self.assignment(place, lanes.as_deref(), value),
            Action::Clear(variable) => {
                if let Storage::Memory(pointer) = self.storage_of_variable(*variable) {
                    self.emit(Op::Reset { pointer, zeros: true });
                }
            }
            Action::Declare(variable) => self.make_unset(*variable),
            Action::CheckIndex { array, index, length } => {
                let index = self.scalar(index);
                self.emit(Op::CheckIndex { array: array.clone(), index, length: *length });
            }
            Action::Call { function, arguments, result } => self.call(*function, arguments, *result),
            Action::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            Action::Loop { body, continuing } => self.loop_statement(body, continuing),
            Action::Switch { value, cases, body } => self.switch(value, cases, body),
            Action::Label(label) => self.place_label(label_of(*label)),
            Action::Goto(label) => self.emit(Op::Jump { label: label_of(*label) }),
            Action::Break => self.emit(Op::Jump { label: innermost(&self.break_labels) }),
            Action::Continue => self.emit(Op::Jump { label: innermost(&self.continue_labels) }),
            Action::Return => self.emit(Op::Return { link: self.link }),
            Action::Barrier { fences } => {
                let fences = self.scalar(fences);
                self.emit(Op::Barrier { fences });
            }
            &Action::Fence(fence) => self.emit(Op::Fence(fence)),
            Action::Atomic { operation, pointer, operands, result } => {
                self.atomic(*operation, pointer, operands, *result);
            }
            Action::Image { operation, image, operands, result } => self.image(*operation, image, operands, *result),
            Action::Warp { operation, operands, result } => self.warp(*operation, operands, *result),
            Action::Fail => self.emit(Op::FailAssertion),
            Action::GiveUp(_) => unreachable!("only a program that is rewritten for WGSL gives up"),
            Action::Print { format, arguments } => {
                let arguments = arguments.iter().map(|argument| (argument.ty.clone(), self.lanes(argument))).collect();
                self.emit(Op::Print(Box::new(PrintCall { format: format.clone(), arguments })));
            }
        }
    }

    fn assignment(&mut self, place: &Place, lanes: Option<&[u8]>, value: &Expression) {
        let first_new_register = self.code.registers.len() as Register;
        let values = self.lanes(value);
        // A scalar that has just been computed can go straight to the variable's register, which saves a move.
        if let [temporary] = values[..]
            && temporary >= first_new_register
            && lanes.is_none()
            && let Place::Variable(variable) = *place
            && let Storage::Registers(registers) = self.storage_of_variable(variable)
            && let Some(result) = self.code.ops.last_mut().and_then(Op::redirectable_result)
            && *result == temporary
        {
            *result = registers[0];
        } else {
            self.write(place, &value.ty, lanes, &values);
        }
    }

    fn write_variable(&mut self, variable: Handle<Variable>, values: &[Register]) {
        self.write(&Place::Variable(variable), self.type_of(variable), None, values);
    }

    fn call(&mut self, function: Handle<Function>, arguments: &[Expression], result: Option<Handle<Variable>>) {
        let callee = &self.program.functions[function];
        for (argument, &parameter) in arguments.iter().zip(&callee.parameters) {
            let value = self.lanes(argument);
            self.write(&Place::Variable(parameter), &argument.ty, None, &value);
        }
        self.emit_call(function);
        if let Some(result) = result
            && let Some(returned) = callee.result
        {
            let value = self.read(&Place::Variable(returned), self.type_of(result));
            self.write_variable(result, &value);
        }
    }

    fn if_statement(&mut self, condition: &Expression, then: &Block, otherwise: &Block) {
        let truth = self.scalar(condition);
        // This is how a loop tests its condition, and a plain run does it with one jump.
        let only_breaks = then.is_empty() && matches!(otherwise[..], [Statement { action: Action::Break, .. }]);
        if only_breaks && self.purpose == Purpose::Running {
            self.emit(Op::JumpIfZero { condition: truth, label: innermost(&self.break_labels) });
            return;
        }
        let otherwise_label = self.new_label();
        let end = self.new_label();
        self.emit_probe(truth, Probe::Branch);
        self.emit(Op::JumpIfZero { condition: truth, label: otherwise_label });
        self.block(then);
        if !otherwise.is_empty() {
            self.emit(Op::Jump { label: end });
        }
        self.place_label(otherwise_label);
        self.block(otherwise);
        self.place_label(end);
    }

    fn loop_statement(&mut self, body: &Block, continuing: &Block) {
        let line = self.line;
        let start = self.new_label();
        let end_of_body = self.new_label();
        let end = self.new_label();
        self.break_labels.push(end);
        self.continue_labels.push(end_of_body);
        self.place_label(start);
        self.block(body);
        self.place_label(end_of_body);
        if self.purpose == Purpose::Stepping {
            self.emit(Op::Line { new_turn: true });
        }
        self.block(continuing);
        // A loop that never ends is stopped at this jump, so the jump has the line that opens the loop.
        self.line = line;
        self.emit(Op::Jump { label: start });
        self.place_label(end);
        self.break_labels.pop();
        self.continue_labels.pop();
    }

    fn switch(&mut self, value: &Expression, cases: &[(Option<u64>, Handle<ir::Label>)], body: &Block) {
        let scalar = scalar_of(&value.ty);
        let value = self.scalar(value);
        let end = self.new_label();
        let mut default = end;
        for &(case, label) in cases {
            let Some(case) = case else {
                default = label_of(label);
                continue;
            };
            let case = self.constant(Width::of_scalar(scalar), case);
            let differs = self.compute(Width::Word, Formula::Binary(Binary::NotEqual, scalar), &[value, case]);
            self.emit_probe(differs, Probe::Branch);
            self.emit(Op::JumpIfZero { condition: differs, label: label_of(label) });
        }
        self.emit(Op::Jump { label: default });
        self.break_labels.push(end);
        self.block(body);
        self.break_labels.pop();
        self.place_label(end);
    }

    fn atomic(&mut self, operation: Atomic, pointer: &Expression, operands: &[Expression], result: Handle<Variable>) {
        let ty = &operands[0].ty;
        let scalar = scalar_of(ty);
        let pointer = self.scalar(pointer);
        let operand = self.scalar(&operands[0]);
        let replacement = operands.get(1).map_or(operand, |replacement| self.scalar(replacement));
        let access = ProbedAccess { verb: Verb::Updates, first_byte: 0, bytes: ty.size(), requests: 1 };
        self.emit_probe(pointer, Probe::Access(access));
        let place = bytecode::Place { scalar, pointer, displacement: 0, alignment: scalar.size() };
        let is_result_used = self.read_variables.contains(&result);
        let call = |to| Op::Atomic(AtomicCall { operation, place, to, is_result_used, operand, replacement });
        let old = self.result_of(Width::of(ty), call);
        if is_result_used {
            self.write(&Place::Variable(result), ty, None, &[old]);
        }
    }

    fn warp(&mut self, operation: WarpOperation, operands: &[Expression; 4], result: Handle<Variable>) {
        let [mask, value, selector, width] = operands.each_ref().map(|operand| self.scalar(operand));
        let call = |to| Op::Warp(WarpCall { operation, to, mask, value, selector, width });
        let outcome = self.result_of(Width::of(self.type_of(result)), call);
        self.write_variable(result, &[outcome]);
    }

    fn image(
        &mut self,
        operation: ImageOperation,
        image: &Expression,
        operands: &[Expression],
        result: Option<Handle<Variable>>,
    ) {
        let image = self.scalar(image);
        let inputs = operands.iter().flat_map(|operand| self.lanes(operand)).collect();
        let mut outputs = Vec::new();
        if let Some(result) = result {
            let ty = self.type_of(result);
            outputs.extend((0..ty.lanes()).map(|_| self.new_register(Width::of(ty))));
        }
        let has_whole_coordinates = operands.iter().any(|operand| operand.ty == Type::Number(Scalar::Int, 2));
        let call = ImageCall { operation, image, inputs, outputs: outputs.clone(), has_whole_coordinates };
        self.emit(Op::Image(Box::new(call)));
        if let Some(result) = result {
            self.write_variable(result, &outputs);
        }
    }
}
