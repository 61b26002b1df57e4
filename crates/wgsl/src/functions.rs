//! Lowers a module: its variables, its functions, and each entry point as a kernel.

use naga::valid::ModuleInfo;
use naga::{AddressSpace, Binding, BuiltIn, Module, TypeInner};
use ndrange_compiler::builders::{constant, node};
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_compiler::ir::{Action, Expression, Function, Handle, Node, Place, Program, Variable, WorkItemQuery};
use ndrange_compiler::types::{Scalar, Space, Type};
use ndrange_compiler::{Diagnostic, Severity};
use ndrange_text::{quoted, sort_by_key};

use crate::body::{Body, Value};
use crate::lines::Lines;
use crate::module::{ALWAYS_SHOWN, HIDDEN, Lowering};
use crate::resources::resource;
use crate::rules::check_binding;
use crate::term::zero;
use crate::types::{Result, Types, as_untyped_pointer, space_of};

/// `resolved` is `written` with its overrides worked out, which drops the variables that nothing uses.
pub fn lower(
    written: &Module,
    resolved: &Module,
    info: &ModuleInfo,
    lines: &Lines,
) -> Result<(Program, Vec<Resource>)> {
    let mut lowering = Lowering::new(resolved, info, lines);
    let (parameters, mut resources) = lowering.declare_resources(written)?;
    lowering.declare_unbound_globals()?;
    for (handle, _) in resolved.functions.iter() {
        let lowered = lowering.helper(handle);
        lowering.functions.insert(handle, lowered);
    }
    for (index, entry) in resolved.entry_points.iter().enumerate() {
        for global in lowering.resources_of(info.get_entry_point(index)) {
            let position = parameters.iter().position(|parameter| *parameter == lowering.globals[&global]);
            resources[position.expect("every resource is a parameter")].users.push(entry.name.clone());
        }
        if let Err(error) = lowering.kernel(index, &parameters) {
            lowering.program.left_out.push((entry.name.as_str().into(), error));
        }
    }

    // A kernel that cannot be lowered is an error only if no other is left.
    let mut program = lowering.program;
    if program.left_out.len() == resolved.entry_points.len()
        && let Some((_, error)) = program.left_out.first()
    {
        return Err(error.clone());
    }
    for (name, error) in &program.left_out {
        let message = format!("{} cannot run here. {}", quoted(name), error.message);
        program.notes.push(Diagnostic { severity: Severity::Note, message, ..error.clone() });
    }
    Ok((program, resources))
}

impl Lowering<'_> {
    /// Gives the parameter and the description of each, in the order of group and binding.
    fn declare_resources(&mut self, written: &Module) -> Result<(Vec<Handle<Variable>>, Vec<Resource>)> {
        let mut bound = Vec::from_iter(written.global_variables.iter().filter(|(_, global)| global.binding.is_some()));
        sort_by_key(&mut bound, |(_, global)| global.binding);
        let mut types = Types::new(written);
        let mut parameters = Vec::new();
        let mut resources = Vec::new();
        for (handle, global) in bound {
            types.span = self.lines.start_of(written.global_variables.get_span(handle)).unwrap_or_default();
            let (description, ty) = resource(written, global, &mut types)?;
            let lines = if ty.number().is_some() { ALWAYS_SHOWN } else { HIDDEN };
            let parameter = self.variable(global.name.as_deref().unwrap_or_default(), ty, Space::Private, lines);
            // The two modules number their variables differently.
            if let Some((handle, _)) = self.module.global_variables.iter().find(|(_, used)| used.name == global.name) {
                self.globals.insert(handle, parameter);
            }
            if description.kind == ResourceKind::Sampler {
                self.program.samplers.push(parameter);
            }
            parameters.push(parameter);
            resources.push(description);
        }
        Ok((parameters, resources))
    }

    /// The `private` and `workgroup` variables.
    fn declare_unbound_globals(&mut self) -> Result<()> {
        for (handle, global) in self.module.global_variables.iter().filter(|(_, global)| global.binding.is_none()) {
            self.types.span = self.lines.start_of(self.module.global_variables.get_span(handle)).unwrap_or_default();
            let ty = self.types.named(global.ty)?;
            let name = global.name.as_deref().unwrap_or_default();
            let variable = self.variable(name, ty, space_of(global.space), ALWAYS_SHOWN);
            // Several functions share it, which only memory allows.
            self.program.variables[variable].address_taken = true;
            self.globals.insert(handle, variable);
        }
        Ok(())
    }

    /// A function that is no entry point.
    fn helper(&mut self, handle: naga::Handle<naga::Function>) -> Result<Handle<Function>> {
        let function = &self.module.functions[handle];
        let info = &self.info[handle];
        let mut body = Body::new(self, function, info);
        for argument in &function.arguments {
            let ty = body.lowering.types.named(argument.ty)?;
            let parameter = body.parameter(argument.name.as_deref().unwrap_or_default(), ty);
            let value = body.read(parameter);
            body.arguments.push(if value.ty.target().is_some() { Value::behind(value) } else { Value::Plain(value) });
        }
        for global in body.lowering.resources_of(info) {
            let Variable { name, qualified, .. } = &body.lowering.program.variables[body.lowering.globals[&global]];
            let name = name.clone();
            let ty = as_untyped_pointer(&qualified.ty);
            let parameter = body.parameter(&name, ty);
            body.lowering.program.variables[parameter].lines = HIDDEN;
            body.resources.insert(global, parameter);
        }
        if let Some(result) = &function.result {
            body.lowered.returns = body.lowering.types.named(result.ty)?;
            body.lowered.result = Some(body.temporary(body.lowered.returns.clone()));
        }
        body.finish()
    }

    fn kernel(&mut self, index: usize, parameters: &[Handle<Variable>]) -> Result<Handle<Function>> {
        let module = self.module;
        let info = self.info.get_entry_point(index);
        let entry = &module.entry_points[index];
        let mut body = Body::new(self, &entry.function, info);
        body.lowered.is_kernel = true;
        body.lowered.required_group = Some(entry.workgroup_size.map(u64::from));
        body.lowered.parameters = parameters.into();
        body.set_once.extend(parameters);
        for argument in &entry.function.arguments {
            let value = body.input(argument.binding.as_ref(), argument.ty)?;
            body.arguments.push(Value::Plain(value));
        }
        for (handle, global) in module.global_variables.iter() {
            let is_used = !info[handle].is_empty();
            if is_used {
                let span = body.lowering.lines.start_of(module.global_variables.get_span(handle));
                check_binding(global, span.unwrap_or(body.span()))?;
            }
            if !is_used || global.space != AddressSpace::Private {
                continue;
            }
            let initial = match global.init {
                Some(init) => body.constant(&module.global_expressions, init)?,
                None => None,
            };
            body.initialize(body.lowering.globals[&handle], initial);
        }
        body.finish()
    }
}

impl Body<'_, '_> {
    fn parameter(&mut self, name: &str, ty: Type) -> Handle<Variable> {
        let parameter = self.named_variable(name, ty);
        self.lowered.parameters.push(parameter);
        self.set_once.insert(parameter);
        parameter
    }

    /// An entry point's argument, which is a built-in value or a struct of them.
    fn input(&mut self, binding: Option<&Binding>, ty: naga::Handle<naga::Type>) -> Result<Expression> {
        if binding.is_none()
            && let TypeInner::Struct { members, .. } = &self.lowering.module.types[ty].inner
        {
            let mut parts = Vec::new();
            for member in members {
                parts.push(self.input(member.binding.as_ref(), member.ty)?);
            }
            let ty = self.lowering.types.named(ty)?;
            return Ok(self.composed(ty, parts));
        }
        let along = |query, axis| node(Type::UINT, Node::WorkItem(query, constant(Scalar::UInt, axis)));
        let query = match binding {
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)) => return Ok(along(WorkItemQuery::LocalLinearId, 0)),
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => WorkItemQuery::GlobalId,
            Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)) => WorkItemQuery::LocalId,
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => WorkItemQuery::GroupId,
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => WorkItemQuery::GroupCount,
            _ => return self.span().unsupported("NDRange Lab does not take WGSL's subgroups."),
        };
        let lanes = (0..3).map(|axis| along(query, axis)).collect();
        Ok(node(Type::Number(Scalar::UInt, 3), Node::Compose(lanes)))
    }

    /// Every variable of WGSL starts with a value, which is zero unless the source gives one.
    fn initialize(&mut self, variable: Handle<Variable>, initial: Option<Expression>) {
        let ty = self.lowering.program.variables[variable].qualified.ty.clone();
        match initial {
            Some(value) => self.store(Place::Variable(variable), value),
            None if ty.is_aggregate() => self.emit(Action::Clear(variable)),
            None => self.store(Place::Variable(variable), zero(ty)),
        }
    }

    /// Lowers the locals and the statements, and adds the function to the program.
    fn finish(mut self) -> Result<Handle<Function>> {
        let function = self.function;
        for (handle, local) in function.local_variables.iter() {
            self.move_to(function.local_variables.get_span(handle));
            let ty = self.lowering.types.named(local.ty)?;
            let variable = self.named_variable(local.name.as_deref().unwrap_or_default(), ty);
            self.locals.push(variable);
            // naga moves these to the top, and a stepper that visited their lines would seem to jump about.
            self.lowering.types.span = self.lowered.span;
            // One without a name holds the value of `&&` or `||`, which both branches set.
            if local.name.is_some() {
                let initial = local.init.map(|init| self.plain(init)).transpose()?;
                self.initialize(variable, initial);
            }
        }
        self.statements(&function.body)?;
        for &variable in &self.named {
            self.lowering.program.variables[variable].lines[1] = self.last_line;
        }
        Ok(self.lowering.program.functions.add(Function { body: Some(self.block), ..self.lowered }))
    }
}
