//! Lowers a module: its variables, its functions, and each entry point as a kernel.

use std::rc::Rc;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, Binding, BuiltIn, Module, TypeInner};
use ndrange_compiler::builders::{constant, node};
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_compiler::ir::{Action, Expression, Function, Handle, Node, Place, Program, Variable, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_compiler::{Diagnostic, Severity};
use ndrange_source::Line;
use ndrange_text::quoted;

use crate::body::{Body, Value};
use crate::lines::Lines;
use crate::module::Lowering;
use crate::resources::resource;
use crate::term::zero;
use crate::types::{Result, Types, pointer_into, space_of};

/// `settled` is `written` with its overrides worked out, which drops the variables that nothing uses.
pub fn lower(written: &Module, settled: &Module, info: &ModuleInfo, lines: &Lines) -> Result<(Program, Vec<Resource>)> {
    let (program, globals, functions, tables) = Default::default();
    let types = Types::new(settled);
    let mut lowering = Lowering { module: settled, info, lines, types, program, globals, functions, tables };
    let (parameters, mut resources) = lowering.resources(written)?;
    for (handle, _) in settled.functions.iter() {
        let lowered = lowering.helper(handle);
        lowering.functions.insert(handle, lowered);
    }
    for (place, entry) in settled.entry_points.iter().enumerate() {
        for global in lowering.resources_of(info.get_entry_point(place)) {
            let own = parameters.iter().position(|parameter| *parameter == lowering.globals[&global]);
            resources[own.expect("every resource is a parameter")].users.push(entry.name.clone());
        }
        if let Err(error) = lowering.kernel(place, &parameters) {
            lowering.program.left_out.push((entry.name.as_str().into(), error));
        }
    }
    let mut program = lowering.program;
    if let Some((_, error)) = program.left_out.first().filter(|_| program.left_out.len() == settled.entry_points.len())
    {
        return Err(error.clone());
    }
    let note = |(name, error): &(Rc<str>, Diagnostic)| Diagnostic {
        severity: Severity::Note,
        message: format!("{} cannot run here. {}", quoted(name), error.message),
        ..error.clone()
    };
    program.notes = program.left_out.iter().map(note).collect();
    Ok((program, resources))
}

impl Lowering<'_> {
    /// In the order of group and binding.
    fn resources(&mut self, written: &Module) -> Result<(Vec<Handle<Variable>>, Vec<Resource>)> {
        let mut bound = Vec::from_iter(written.global_variables.iter().filter(|(_, global)| global.binding.is_some()));
        bound.sort_by_key(|(_, global)| global.binding);
        let mut types = Types::new(written);
        let mut parameters = Vec::new();
        let mut resources = Vec::new();
        for (handle, global) in bound {
            types.span = self.lines.start_of(written.global_variables.get_span(handle)).unwrap_or_default();
            let (described, ty) = resource(written, global, &mut types)?;
            let lines = if ty.number().is_some() { [Line::in_main(1), Line::LAST] } else { [Line::PRELUDE; 2] };
            let parameter = self.variable(global.name.as_deref().unwrap_or_default(), ty, Space::Private, lines);
            let settled = self.module.global_variables.iter().find(|(_, other)| other.name == global.name);
            self.globals.extend(settled.map(|(handle, _)| (handle, parameter)));
            self.program.samplers.extend((described.kind == ResourceKind::Sampler).then_some(parameter));
            parameters.push(parameter);
            resources.push(described);
        }
        for (handle, global) in self.module.global_variables.iter().filter(|(_, global)| global.binding.is_none()) {
            self.types.span = self.lines.start_of(self.module.global_variables.get_span(handle)).unwrap_or_default();
            let ty = self.types.named(global.ty)?;
            let variable = self.variable(
                global.name.as_deref().unwrap_or_default(),
                ty,
                space_of(global.space),
                [Line::in_main(1), Line::LAST],
            );
            // Several functions share it, which only memory allows.
            self.program.variables[variable].address_taken = true;
            self.globals.insert(handle, variable);
        }
        Ok((parameters, resources))
    }

    fn helper(&mut self, handle: naga::Handle<naga::Function>) -> Result<Handle<Function>> {
        let function = &self.module.functions[handle];
        let info = &self.info[handle];
        let mut body = Body::new(self, function, info);
        for argument in &function.arguments {
            let ty = body.shared.types.named(argument.ty)?;
            let parameter = body.parameter(argument.name.as_deref().unwrap_or_default(), ty);
            let value = body.read(parameter);
            body.arguments.push(if value.ty.target().is_some() { Value::behind(value) } else { Value::Plain(value) });
        }
        for global in body.shared.resources_of(info) {
            let Variable { name, of, .. } = &body.shared.program.variables[body.shared.globals[&global]];
            let name = name.clone();
            let ty = of.ty.target().map_or(of.ty.clone(), |target| pointer_into(target.space));
            let parameter = body.parameter(&name, ty);
            body.shared.program.variables[parameter].lines = [Line::PRELUDE; 2];
            body.resources.insert(global, parameter);
        }
        if let Some(result) = &function.result {
            body.lowered.returns = body.shared.types.named(result.ty)?;
            body.lowered.result = Some(body.temporary(body.lowered.returns.clone()));
        }
        body.finish()
    }

    fn kernel(&mut self, place: usize, parameters: &[Handle<Variable>]) -> Result<Handle<Function>> {
        let module = self.module;
        let info = self.info.get_entry_point(place);
        let entry = &module.entry_points[place];
        let mut body = Body::new(self, &entry.function, info);
        body.lowered.is_kernel = true;
        body.lowered.required_group = Some(entry.workgroup_size.map(u64::from));
        body.lowered.parameters = parameters.into();
        body.unchanging.extend(parameters);
        for argument in &entry.function.arguments {
            let value = body.input(argument.binding.as_ref(), argument.ty)?;
            body.arguments.push(Value::Plain(value));
        }
        let used = module.global_variables.iter().filter(|(handle, _)| !info[*handle].is_empty());
        for (handle, global) in used.filter(|(_, global)| global.space == AddressSpace::Private) {
            let first = match global.init {
                Some(init) => body.constant(&module.global_expressions, init)?,
                None => None,
            };
            body.initialize(body.shared.globals[&handle], first);
        }
        body.finish()
    }
}

impl Body<'_, '_> {
    fn parameter(&mut self, name: &str, ty: Type) -> Handle<Variable> {
        let parameter = self.named_variable(name, ty);
        self.lowered.parameters.push(parameter);
        self.unchanging.insert(parameter);
        parameter
    }

    /// A built-in value, or a struct of them.
    fn input(&mut self, binding: Option<&Binding>, ty: naga::Handle<naga::Type>) -> Result<Expression> {
        let along = |query, axis| node(Type::UINT, Node::WorkItem(query, constant(Scalar::UInt, axis)));
        let query = match (binding, &self.shared.module.types[ty].inner) {
            (None, TypeInner::Struct { members, .. }) => {
                let parts = members.iter().map(|member| self.input(member.binding.as_ref(), member.ty));
                let parts = parts.collect::<Result<_>>()?;
                let ty = self.shared.types.named(ty)?;
                return Ok(self.composed(ty, parts));
            }
            (Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)), _) => {
                return Ok(along(WorkItemQuery::LocalLinearId, 0));
            }
            (Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)), _) => WorkItemQuery::GlobalId,
            (Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)), _) => WorkItemQuery::LocalId,
            (Some(Binding::BuiltIn(BuiltIn::WorkGroupId)), _) => WorkItemQuery::GroupId,
            (Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)), _) => WorkItemQuery::GroupCount,
            _ => return self.span().unsupported("NDRange Lab does not take WGSL's subgroups."),
        };
        Ok(node(Type::Number(Scalar::UInt, 3), Node::Compose([0, 1, 2].map(|axis| along(query, axis)).into())))
    }

    /// Every variable of WGSL starts with a value.
    pub fn initialize(&mut self, variable: Handle<Variable>, first: Option<Expression>) {
        let ty = self.shared.program.variables[variable].of.ty.clone();
        match first {
            None if ty.is_aggregate() => self.emit(Action::Clear(variable)),
            _ => self.store(Place::Variable(variable), first.unwrap_or_else(|| zero(ty))),
        }
    }

    fn finish(mut self) -> Result<Handle<Function>> {
        let function = self.function;
        for (handle, local) in function.local_variables.iter() {
            self.move_to(function.local_variables.get_span(handle));
            let ty = self.shared.types.named(local.ty)?;
            let variable = self.named_variable(local.name.as_deref().unwrap_or_default(), ty);
            self.locals.push(variable);
            // naga moves these to the top, and a stepper that visited their lines would seem to jump about.
            self.shared.types.span = self.lowered.span;
            // One without a name holds the value of `&&` or `||`, which both branches set.
            if local.name.is_some() {
                let first = local.init.map(|init| self.plain(init)).transpose()?;
                self.initialize(variable, first);
            }
        }
        self.statements(&function.body)?;
        for &variable in &self.named {
            self.shared.program.variables[variable].lines[1] = self.last_line;
        }
        Ok(self.shared.program.functions.add(Function { body: Some(self.block), ..self.lowered }))
    }
}
