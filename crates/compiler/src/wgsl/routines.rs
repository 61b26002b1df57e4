//! Writes each routine as a WGSL function, and decides where its variables are declared.

use ndrange_source::Line;
use ndrange_text::sort_by;
use rustc_hash::FxHashMap;

use super::steps::{Kind, Routine, Step, flattened};
use super::writer::{Keyword, Scope, Signature, Writer};
use crate::ir::{Handle, Variable};

/// How a routine uses a variable. Steps are numbered in the order of the text.
struct Uses {
    first_step: usize,
    last_step: usize,
    writes: usize,
}

struct VariableUses(FxHashMap<Handle<Variable>, Uses>);

impl VariableUses {
    fn of(body: &[Step]) -> Self {
        let mut by_variable = FxHashMap::default();
        for (number, step) in flattened(body).into_iter().enumerate() {
            for variable in step.variables_used() {
                let first_use = Uses { first_step: number, last_step: number, writes: 0 };
                by_variable.entry(variable).or_insert(first_use).last_step = number;
            }
            if let Some(variable) = step.written() {
                by_variable.entry(variable).and_modify(|uses| uses.writes += 1);
            }
        }
        Self(by_variable)
    }

    fn is_written(&self, variable: Handle<Variable>) -> bool {
        self.0.get(&variable).is_some_and(|uses| uses.writes > 0)
    }

    /// Finds the variables that can be declared where they are first set: those that are set before any other use,
    /// and not used after that block.
    fn find_inline_declarations(
        &self,
        steps: &[Step],
        next_step: &mut usize,
        keywords: &mut FxHashMap<Handle<Variable>, Keyword>,
    ) {
        let mut first_set_here = Vec::new();
        for step in steps {
            if let Some(variable) = step.written()
                && self.0[&variable].first_step == *next_step
                && ignores_old_value(step, variable)
            {
                first_set_here.push(variable);
            }
            *next_step += 1;
            for block in step.blocks() {
                self.find_inline_declarations(block, next_step, keywords);
            }
        }
        for variable in first_set_here {
            let uses = &self.0[&variable];
            if uses.last_step < *next_step {
                keywords.insert(variable, if uses.writes == 1 { Keyword::Let } else { Keyword::Var });
            }
        }
    }
}

fn ignores_old_value(step: &Step, variable: Handle<Variable>) -> bool {
    let keeps_some_lanes = matches!(step.kind, Kind::Assign { lanes: Some(_), .. });
    !keeps_some_lanes && step.variables_read().all(|read| read != variable)
}

impl Writer<'_> {
    pub fn routine(&mut self, index: usize, name: String) {
        let analysis = self.analysis;
        let routine = &analysis.routines[index];
        let line = analysis.program.functions[routine.function].span.line;
        let module_names = self.names.clone();
        let uses = VariableUses::of(&routine.body);
        self.enter_scope(index, &uses);
        let mut hoisted = Vec::from_iter(uses.0.keys().copied());
        hoisted
            .retain(|variable| !routine.parameters.contains(variable) && !self.scope.undeclared.contains_key(variable));
        sort_by(&mut hoisted, Ord::cmp);

        // The head is written last, as only the body shows what it must declare.
        let head_position = self.lines.len();
        self.block(&routine.body);
        self.line = line;
        let result_type = routine.result.map(|result| self.type_of(result));
        if let Some(ty) = &result_type
            && !routine.body.last().is_some_and(Step::jumps)
        {
            self.emit(format!("    return {ty}();"));
        }
        self.emit("}");
        self.emit_blank_line();

        let parameters = self.parameter_list(routine, &uses);
        for variable in hoisted {
            let declaration = format!("var {}: {};", self.name_of(variable), self.type_of(variable));
            self.scope.top_declarations.push(declaration);
        }
        let result = result_type.map_or_else(String::new, |ty| format!(" -> {ty}"));
        let mut head = vec![(line, format!("fn {name}({parameters}){result} {{"))];
        for declaration in &self.scope.top_declarations {
            head.push((Line::PRELUDE, format!("    {declaration}")));
        }
        self.lines.splice(head_position..head_position, head);
        self.signatures.push(Signature { name, takes_group: self.scope.uses_group });
        self.names = module_names;
    }

    fn enter_scope(&mut self, index: usize, uses: &VariableUses) {
        let routine = &self.analysis.routines[index];
        let is_kernel = index + 1 == self.analysis.routines.len();
        self.scope = Scope { routine: index, ..Scope::default() };
        uses.find_inline_declarations(&routine.body, &mut 0, &mut self.scope.undeclared);
        for &parameter in &routine.parameters {
            self.scope.undeclared.remove(&parameter);
            let is_buffer = is_kernel && self.analysis.storage.placements.contains_key(&parameter);
            if is_buffer && !uses.is_written(parameter) {
                self.scope.unmoved_buffers.insert(parameter);
            }
        }
    }

    fn parameter_list(&mut self, routine: &Routine, uses: &VariableUses) -> String {
        let mut parameters = Vec::new();
        for &parameter in &routine.parameters {
            if self.scope.unmoved_buffers.contains(&parameter) {
                continue;
            }
            let mut name = self.name_of(parameter);
            // WGSL's parameters cannot be changed, so the body works on a copy.
            if uses.is_written(parameter) {
                let original = self.names.fresh(&format!("given_{name}"));
                self.scope.top_declarations.push(format!("var {name} = {original};"));
                name = original;
            }
            parameters.push(format!("{name}: {}", self.type_of(parameter)));
        }
        if self.scope.uses_group {
            parameters.push("group_id: vec3u".into());
        }
        parameters.join(", ")
    }
}
