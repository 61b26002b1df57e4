//! Writes functions and their statements.

use ndrange_findings::Fault;
use ndrange_source::Line;
use ndrange_text::joined;
use rustc_hash::FxHashMap;

use super::accessors::Access;
use super::code::Code;
use super::report::{Site, line_word};
use super::steps::{Kind, LoopId, Step, flattened};
use super::syntax::{LANES, scalar_type};
use super::writer::{Scope, Signature, Writer};
use crate::arithmetic::Binary;
use crate::ir::{Atomic, Expression, Handle, Node, Variable};

/// How each variable of a routine is used, with steps numbered in the order of the text.
#[derive(Default)]
struct Mentions {
    first_and_last: FxHashMap<Handle<Variable>, (usize, usize)>,
    writes: FxHashMap<Handle<Variable>, usize>,
}

impl Mentions {
    fn of(body: &[Step]) -> Self {
        let mut mentions = Self::default();
        for (number, step) in flattened(body).into_iter().enumerate() {
            for variable in step.variables_read().chain(step.written()) {
                mentions.first_and_last.entry(variable).or_insert((number, number)).1 = number;
            }
            if let Some(variable) = step.written() {
                *mentions.writes.entry(variable).or_default() += 1;
            }
        }
        mentions
    }

    /// Finds the variables that are set before any other use, and not used after that block.
    fn find_late(&self, steps: &[Step], number: &mut usize, late: &mut FxHashMap<Handle<Variable>, &'static str>) {
        let mut candidates = Vec::new();
        for step in steps {
            let sets_all = |&variable: &Handle<Variable>| {
                !matches!(step.kind, Kind::Assign { lanes: Some(_), .. })
                    && step.variables_read().all(|read| read != variable)
            };
            candidates.extend(
                step.written().filter(|variable| self.first_and_last[variable].0 == *number && sets_all(variable)),
            );
            *number += 1;
            step.blocks().into_iter().for_each(|block| self.find_late(block, number, late));
        }
        candidates.retain(|variable| self.first_and_last[variable].1 < *number);
        late.extend(
            candidates.into_iter().map(|variable| (variable, if self.writes[&variable] == 1 { "let" } else { "var" })),
        );
    }
}

/// The test of a loop that fits WGSL's `for`, with the variable that each turn sets and its new value.
fn for_parts<'a>(
    body: &'a [Step],
    continuing: &'a [Step],
) -> Option<(&'a Expression, Handle<Variable>, &'a Expression)> {
    let [Step { kind: Kind::Assign { variable, lanes: None, value }, .. }] = continuing else { return None };
    Some((body.first()?.loop_test()?, *variable, value))
}

impl Writer<'_> {
    pub fn routine(&mut self, number: usize, name: String) {
        let facts = self.facts;
        let outer_names = self.names.clone();
        let routine = &facts.routines[number];
        let mentions = Mentions::of(&routine.body);
        let line = facts.program.functions[routine.function].span.line;
        self.scope = Scope { routine: number, ..Scope::default() };
        mentions.find_late(&routine.body, &mut 0, &mut self.scope.declared_late);
        for &parameter in &routine.parameters {
            self.scope.declared_late.remove(&parameter);
            let is_buffer = number + 1 == facts.routines.len() && facts.storage.homes.contains_key(&parameter);
            self.scope.fixed.extend((is_buffer && !mentions.writes.contains_key(&parameter)).then_some(parameter));
        }

        let mut early = Vec::from_iter(mentions.first_and_last.keys().copied());
        early.retain(|variable| {
            !routine.parameters.contains(variable) && !self.scope.declared_late.contains_key(variable)
        });
        early.sort_unstable();

        let start = self.lines.len();
        self.block(&routine.body);
        self.line = line;
        self.depth = 1;
        let result = routine.result.map(|result| self.type_of(result));
        if let Some(ty) = result.as_ref().filter(|_| !routine.body.last().is_some_and(Step::jumps)) {
            self.emit(format!("return {ty}();"));
        }
        self.depth = 0;
        self.emit("}");
        self.lines.push((Line::PRELUDE, String::new()));

        let mut parameters = Vec::new();
        for &parameter in &routine.parameters {
            if !self.scope.fixed.contains(&parameter) {
                let mut name = self.name_of(parameter);
                // WGSL's parameters cannot be changed.
                if mentions.writes.contains_key(&parameter) {
                    let given = self.names.fresh(&format!("given_{name}"));
                    self.scope.declared_early.push(format!("var {name} = {given};"));
                    name = given;
                }
                parameters.push(format!("{name}: {}", self.type_of(parameter)));
            }
        }
        for variable in early {
            let declaration = format!("var {}: {};", self.name_of(variable), self.type_of(variable));
            self.scope.declared_early.push(declaration);
        }
        parameters.extend(self.scope.uses_group.then(|| "group_id: vec3u".into()));
        let result = result.map_or_else(String::new, |ty| format!(" -> {ty}"));
        let head = (line, format!("fn {name}({}){result} {{", joined(parameters, ", ")));
        let declarations =
            self.scope.declared_early.iter().map(|declaration| (Line::PRELUDE, format!("    {declaration}")));
        self.lines.splice(start..start, [head].into_iter().chain(declarations));
        self.signatures.push(Signature { name, takes_group: self.scope.uses_group });
        self.names = outer_names;
    }

    fn block(&mut self, steps: &[Step]) {
        self.depth += 1;
        for (place, step) in steps.iter().enumerate() {
            match self.loop_start(step, &steps[place + 1..]) {
                Some(start) => self.scope.loop_start = start,
                None => self.step(step),
            }
        }
        self.depth -= 1;
    }

    /// The step's code, if it declares a counter that only the next loop uses. It then belongs in the loop's head: a
    /// browser guards every loop that it cannot prove to end, and it proves that only of this form.
    fn loop_start(&mut self, step: &Step, later: &[Step]) -> Option<String> {
        let (
            Kind::Assign { variable, lanes: None, value },
            [Step { kind: Kind::Loop { body, continuing, .. }, .. }, rest @ ..],
        ) = (&step.kind, later)
        else {
            return None;
        };
        let is_mentioned = |step: &Step| step.variables_read().chain(step.written()).any(|used| used == *variable);
        let is_counter = for_parts(body, continuing).is_some_and(|(_, stepped, _)| stepped == *variable);
        let is_own = is_counter
            && self.scope.declared_late.contains_key(variable)
            && !flattened(rest).into_iter().any(is_mentioned);
        is_own.then(|| {
            self.line = step.line;
            self.assignment(*variable, value)
        })
    }

    /// A block, and the line that closes it.
    fn block_to(&mut self, steps: &[Step], closing: &str) {
        let line = self.line;
        self.block(steps);
        self.line = line;
        self.emit(closing);
    }

    /// Without the semicolon.
    fn setting(&mut self, variable: Option<Handle<Variable>>, code: Code) -> String {
        let Some(variable) = variable else { return code.to_string() };
        // Only the first setting declares.
        let keyword =
            self.scope.declared_late.remove(&variable).map_or_else(String::new, |keyword| format!("{keyword} "));
        format!("{keyword}{} = {code}", self.name_of(variable))
    }

    fn assignment(&mut self, variable: Handle<Variable>, value: &Expression) -> String {
        let code = self.value_for(variable, value);
        if self.scope.declared_late.get(&variable) == Some(&"let") {
            self.scope.bounds.extend(self.bounds(value).map(|bounds| (variable, bounds)));
        }

        if let (Node::Binary(..), Code::Binary { left, operator, right }) = (&*value.node, &code)
            && *left == self.name_of(variable)
        {
            return format!("{left} {operator}= {right}");
        }
        self.setting(Some(variable), code)
    }

    fn step(&mut self, step: &Step) {
        self.line = step.line;
        let code = match &step.kind {
            Kind::Assign { variable, lanes: None, value } => self.assignment(*variable, value),
            Kind::Assign { variable, lanes: Some(lanes), value } => return self.assign_lanes(*variable, lanes, value),
            Kind::Write { pointer, lanes, value } => return self.write(pointer, lanes.as_deref(), value),
            Kind::Copy { to, from, units, unit_bytes } => return self.copy(to, from, *units, *unit_bytes),
            Kind::Clear(object) => {
                let home = &self.facts.storage.homes[object];
                let cell = scalar_type(self.facts.storage.arrays[home.array].cell);
                format!("{} = array<{cell}, {}>()", home.name, home.bytes.div_ceil(4).max(1))
            }
            Kind::Call { routine, arguments, result } => {
                let given = self.facts.routines[*routine].parameters.iter().zip(arguments);
                let mut list: Vec<_> =
                    given.map(|(&parameter, argument)| self.value_for(parameter, argument)).collect();
                let Signature { name, takes_group } = &self.signatures[*routine];
                self.scope.uses_group |= takes_group;
                list.extend(takes_group.then(|| "group_id".into()));
                self.setting(*result, Code::call(name, joined(list, ", ")))
            }
            Kind::Atomic { operation, pointer, operands, result } => {
                let targets = self.facts.pointers.targets(pointer);
                let (scalar, _) = self.number(&operands[0].ty);
                let is_sum = scalar.is_float() && *operation == Atomic::Combine(Binary::Add) && result.is_none();
                let function =
                    self.accessor(&targets, if is_sum { Access::AddToSum } else { Access::Atomic(*operation) }, scalar);
                let list = [self.pointer(pointer).to_string(), self.list(operands), self.sites_of(&targets, true)];
                self.setting(*result, Code::call(function, list.join(", ")))
            }
            Kind::Image { operation, image, operands, result } => {
                let call = self.image_call(*operation, image, operands);
                self.setting(*result, call)
            }
            Kind::If { condition, then, otherwise } => return self.branch(condition, then, otherwise),
            Kind::Loop { id, body, continuing, counter } => {
                self.scope.bounds.extend(counter.map(|counter| (counter.variable, (counter.first, counter.last))));
                self.repeat(*id, body, continuing);
                if let Some(counter) = counter {
                    self.scope.bounds.remove(&counter.variable);
                }
                return;
            }
            Kind::Switch { value, cases } => return self.switch(value, cases),
            Kind::Fail => {
                let site = self.site(vec![Site::plain(self.line, Fault::FailedAssertion)]);
                format!("{}({site}, 0)", self.library("report_fault"))
            }
            Kind::Break => "break".into(),
            Kind::Continue => "continue".into(),
            Kind::Return(value) => match self.facts.routines[self.scope.routine].result.zip(value.as_ref()) {
                Some((result, value)) => format!("return {}", self.value_for(result, value)),
                None => "return".into(),
            },
            Kind::Barrier { fences: 2 } => "storageBarrier()".into(),
            Kind::Barrier { fences: 0 | 1 } => "workgroupBarrier()".into(),
            Kind::Barrier { .. } => "storageBarrier(); workgroupBarrier()".into(),
        };
        self.emit(code + ";");
    }

    fn assign_lanes(&mut self, variable: Handle<Variable>, lanes: &[u8], value: &Expression) {
        let name = self.name_of(variable);
        let code = self.value(value);
        self.type_of(variable);
        let target = |lane: u8| format!("{name}.{}", LANES[usize::from(lane) % 4]);
        if let [lane] = *lanes {
            return self.emit(format!("{} = {code};", target(lane)));
        }
        let parts = lanes.iter().zip(LANES).map(|(&lane, letter)| format!("{} = value.{letter};", target(lane)));
        self.emit(format!("{{ let value = {code}; {} }}", joined(parts, " ")));
    }

    fn test(&mut self, line: Line, condition: &Expression) -> Code {
        let code = self.condition(condition);
        if self.facts.uniformity.is_agreed(line, condition) {
            Code::call(self.library("for_the_group"), code)
        } else {
            code
        }
    }

    fn branch(&mut self, condition: &Expression, then: &[Step], otherwise: &[Step]) {
        let code = self.test(self.line, condition);
        if then.is_empty() {
            self.emit(format!("if {} {{", Code::unary('!', &code)));
        } else {
            self.emit(format!("if {code} {{"));
            self.block_to(then, if otherwise.is_empty() { "}" } else { "} else {" });
        }
        if then.is_empty() || !otherwise.is_empty() {
            self.block_to(otherwise, "}");
        }
    }

    fn switch(&mut self, value: &Expression, cases: &[(Vec<Option<u64>>, Vec<Step>)]) {
        let (scalar, _) = self.number(&value.ty);
        let code = self.value(value);
        self.emit(format!("switch {code} {{"));
        self.depth += 1;
        for (values, steps) in cases {
            let values =
                values.iter().map(|value| value.map_or("default".into(), |bits| self.literal(scalar, &[bits])));
            self.emit(format!("case {}: {{", joined(values, ", ")));
            self.block_to(steps, "}");
        }
        self.depth -= 1;
        self.emit("}");
    }

    fn repeat(&mut self, id: LoopId, body: &[Step], continuing: &[Step]) {
        let line = self.line;
        let test = body.first().and_then(Step::loop_test);
        let head = match (test, for_parts(body, continuing)) {
            (Some(test), _) if continuing.is_empty() => Some(format!("while {} {{", self.test(body[0].line, test))),
            (_, Some((test, variable, value))) if !self.scope.declared_late.contains_key(&variable) => {
                // The test and the step also see the counter just past its last value.
                let start = std::mem::take(&mut self.scope.loop_start);
                let bounds = self.scope.bounds.remove(&variable);
                let head = format!(
                    "for ({start}; {}; {}) {{",
                    self.test(body[0].line, test),
                    self.assignment(variable, value)
                );
                self.scope.bounds.extend(bounds.map(|bounds| (variable, bounds)));
                Some(head)
            }
            _ => None,
        };
        self.emit(head.as_deref().unwrap_or("loop {"));
        self.depth += 1;
        self.test_budget(id);
        self.depth -= 1;
        self.block(&body[usize::from(head.is_some())..]);
        self.line = line;
        if head.is_none() && !continuing.is_empty() {
            let test = continuing.last().and_then(Step::loop_test);
            self.depth += 1;
            self.emit("continuing {");
            self.block(&continuing[..continuing.len() - usize::from(test.is_some())]);
            if let Some((test, last)) = test.zip(continuing.last()) {
                self.line = last.line;
                let code = self.test(last.line, test).operand();
                self.emit(format!("    break if !{code};"));
            }
            self.line = line;
            self.emit("}");
            self.depth -= 1;
        }
        self.emit("}");
    }

    fn test_budget(&mut self, id: LoopId) {
        let Some(cost) = self.facts.budget.loops.get(&id).filter(|_| self.facts.is_guarded) else { return };
        let (function, counter) = match cost.has_barrier {
            true => ("group_out_of_steps", Some("turns".into())),
            false if self.facts.uniformity.loops.contains(&id) => ("out_of_turns", Some(self.names.fresh("turns"))),
            false => ("out_of_steps", None),
        };
        let function = self.library(function);
        let declaration = counter.as_ref().map(|counter| format!("var {counter} = 0u;"));
        self.scope.declared_early.extend(declaration.filter(|new| !self.scope.declared_early.contains(new)));
        let counter = counter.map_or_else(String::new, |counter| format!("&{counter}, "));
        self.emit(format!("if {function}({counter}{}u, {}u) {{ break; }}", cost.steps, line_word(self.line)));
    }
}
