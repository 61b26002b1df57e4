//! Writes loops as WGSL's `while`, `for` or `loop`, each with the test of its budget.

use super::report::line_word;
use super::steps::{Counter, Kind, LoopId, Step, flattened};
use super::writer::Writer;
use crate::ir::{Expression, Handle, Variable};

/// The parts of a loop that fits WGSL's `for`.
struct ForLoop<'a> {
    test: &'a Expression,
    /// The variable that each turn sets.
    counter: Handle<Variable>,
    next_value: &'a Expression,
}

impl<'a> ForLoop<'a> {
    fn of(body: &'a [Step], continuing: &'a [Step]) -> Option<Self> {
        let [Step { kind: Kind::Assign { variable, lanes: None, value }, .. }] = continuing else { return None };
        Some(Self { test: body.first()?.loop_test()?, counter: *variable, next_value: value })
    }
}

impl Writer<'_> {
    /// The step's code, if it declares a counter that only the next loop uses. It then belongs in the loop's head: a
    /// browser guards every loop that it cannot prove to end, and it proves that only of this form.
    pub fn loop_initializer(&mut self, step: &Step, later_steps: &[Step]) -> Option<String> {
        let Kind::Assign { variable, lanes: None, ref value } = step.kind else { return None };
        let (next_step, after_loop) = later_steps.split_first()?;
        let Kind::Loop { body, continuing, .. } = &next_step.kind else { return None };
        if ForLoop::of(body, continuing)?.counter != variable || !self.scope.undeclared.contains_key(&variable) {
            return None;
        }
        if flattened(after_loop).into_iter().flat_map(Step::variables_used).any(|used| used == variable) {
            return None;
        }
        self.line = step.line;
        Some(self.assignment(variable, value))
    }

    pub fn loop_statement(&mut self, id: LoopId, body: &[Step], continuing: &[Step], counter: Option<Counter>) {
        let line = self.line;
        if let Some(counter) = counter {
            self.scope.bounds.insert(counter.variable, counter.bounds);
        }
        if let Some(head) = self.head_with_test(body, continuing) {
            self.emit(head);
            self.budget_test(id);
            // The first step is the test, which the head has taken.
            self.block(&body[1..]);
        } else {
            self.emit("loop {");
            self.budget_test(id);
            self.block(body);
            self.line = line;
            self.continuing_block(continuing);
        }
        self.line = line;
        self.emit("}");
        if let Some(counter) = counter {
            self.scope.bounds.remove(&counter.variable);
        }
    }

    /// The head of a `while` or a `for`, if the loop fits one.
    fn head_with_test(&mut self, body: &[Step], continuing: &[Step]) -> Option<String> {
        let first_step = body.first()?;
        if continuing.is_empty() {
            let test = self.branch_condition(first_step.line, first_step.loop_test()?);
            return Some(format!("while {test} {{"));
        }
        let ForLoop { test, counter, next_value } = ForLoop::of(body, continuing)?;
        if self.scope.undeclared.contains_key(&counter) {
            return None;
        }
        let initializer = std::mem::take(&mut self.scope.loop_initializer);
        // The test and the update also see the counter just past its last value, so its bounds do not hold in them.
        let bounds = self.scope.bounds.remove(&counter);
        let test = self.branch_condition(first_step.line, test);
        let update = self.assignment(counter, next_value);
        if let Some(bounds) = bounds {
            self.scope.bounds.insert(counter, bounds);
        }
        Some(format!("for ({initializer}; {test}; {update}) {{"))
    }

    fn continuing_block(&mut self, steps: &[Step]) {
        let Some((last_step, earlier_steps)) = steps.split_last() else { return };
        let line = self.line;
        self.depth += 1;
        self.emit("continuing {");
        if let Some(test) = last_step.loop_test() {
            self.block(earlier_steps);
            self.line = last_step.line;
            let test = self.branch_condition(last_step.line, test).operand();
            self.emit(format!("    break if !{test};"));
        } else {
            self.block(steps);
        }
        self.line = line;
        self.emit("}");
        self.depth -= 1;
    }

    /// The first line inside a loop. `runtime.wgsl` says how the three tests differ.
    fn budget_test(&mut self, id: LoopId) {
        if !self.analysis.is_guarded {
            return;
        }
        let Some(cost) = self.analysis.budget.loops.get(&id) else { return };
        let mut arguments = format!("{}u, {}u", cost.steps, line_word(self.line));
        let (function, turn_counter) = if cost.has_barrier {
            ("group_out_of_steps", Some("turns".into()))
        } else if self.analysis.uniformity.loops.contains(&id) {
            ("out_of_turns", Some(self.names.fresh("turns")))
        } else {
            ("out_of_steps", None)
        };
        if let Some(turn_counter) = turn_counter {
            arguments = format!("&{turn_counter}, {arguments}");
            let declaration = format!("var {turn_counter} = 0u;");
            if !self.scope.top_declarations.contains(&declaration) {
                self.scope.top_declarations.push(declaration);
            }
        }
        let function = self.library(function);
        self.emit(format!("    if {function}({arguments}) {{ break; }}"));
    }
}
