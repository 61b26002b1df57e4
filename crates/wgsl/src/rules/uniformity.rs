//! WGSL's rule that a whole workgroup must provably reach each barrier together.
//!
//! As in the specification, each function gets a graph of what its values and its control depend on, and a summary for
//! its callers. The back end has a rule of its own, for the shaders that it writes.

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, ImageClass, Module, Statement, StorageAccess,
    TypeInner,
};
use ndrange_compiler::Span;
use ndrange_source::Line;

use super::dependencies::{Graph, Meeting, Vertex};
use super::pointers::{Root, root_of, simple_statements};
use crate::lines::Lines;
use crate::types::Result;

// Every graph starts with its inputs: these, and then two for each parameter, its value and what it points to.
const UNIFORM: Vertex = 0;
const INVOCATION_ID: Vertex = 1;
const SHARED_MEMORY: Vertex = 2;
const PRIVATE_MEMORY: Vertex = 3;
/// Whether an invocation makes the call at all.
const CALL: Vertex = 4;
const FIRST_PARAMETER: Vertex = 5;

fn value_of_parameter(index: usize) -> Vertex {
    FIRST_PARAMETER + 2 * index
}

/// A vertex that must be uniform, for the sake of a barrier.
#[derive(Clone, Copy)]
struct Demand {
    vertex: Vertex,
    barrier: Span,
    branch: Option<Line>,
}

/// What a caller needs to know of a function. Its vertices are the function's inputs.
struct Summary {
    demands: Vec<Demand>,
    result: Vec<Vertex>,
    /// For each parameter that points to a variable of a function, what that variable depends on after the call.
    pointees: Vec<(usize, Vec<Vertex>)>,
}

pub fn check_uniformity(module: &Module, lines: &Lines) -> Result<()> {
    // A function comes after those that it calls.
    let mut summaries = Vec::new();
    for (_, function) in module.functions.iter() {
        summaries.push(Analysis::new(module, function, &summaries, lines).summary()?);
    }
    for entry in &module.entry_points {
        let mut analysis = Analysis::new(module, &entry.function, &summaries, lines);
        for (index, argument) in entry.function.arguments.iter().enumerate() {
            let is_uniform = match &module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => members.iter().all(|member| is_of_workgroup(&member.binding)),
                _ => is_of_workgroup(&argument.binding),
            };
            analysis.parameters[index] = if is_uniform { UNIFORM } else { INVOCATION_ID };
        }
        analysis.summary()?;
    }
    Ok(())
}

fn is_of_workgroup(binding: &Option<Binding>) -> bool {
    use BuiltIn::{NumSubgroups, NumWorkGroups, SubgroupSize, WorkGroupId};
    matches!(binding, Some(Binding::BuiltIn(WorkGroupId | NumWorkGroups | NumSubgroups | SubgroupSize)))
}

/// Fails if the demand has come to an input that differs between invocations.
fn check_demand(Demand { vertex, barrier, branch }: Demand) -> Result<()> {
    let cause = match vertex {
        INVOCATION_ID => "the invocation's own ID. Guard the work with an if, and leave the barrier outside it",
        SHARED_MEMORY => {
            "memory that invocations can write. Read a var<workgroup> with workgroupUniformLoad, or use a read-only buffer"
        }
        PRIVATE_MEMORY => "a var<private>, of which each invocation has its own. Use a variable of the function",
        _ => return Ok(()),
    };
    barrier.invalid(format!(
        "Browsers refuse this barrier, even if no invocation skips it: line {} depends on {cause}.",
        branch.unwrap_or(barrier.line).number
    ))
}

struct Analysis<'a> {
    module: &'a Module,
    function: &'a Function,
    summaries: &'a [Summary],
    lines: &'a Lines<'a>,
    /// Its variables are the function's, and then one for what each parameter points to.
    graph: Graph,
    parameters: Vec<Vertex>,
    /// By the index of each expression that has been emitted.
    expressions: Vec<Vertex>,
    /// What decides whether an invocation gets here.
    control: Vertex,
    is_reached: bool,
    demands: Vec<Demand>,
    result: Vertex,
    /// Where each kind of jump leads from here.
    breaks: Target,
    continues: Target,
    returns: Target,
}

#[derive(Default)]
struct Target {
    meeting: Meeting,
    jumps: usize,
}

impl<'a> Analysis<'a> {
    fn new(module: &'a Module, function: &'a Function, summaries: &'a [Summary], lines: &'a Lines) -> Self {
        let parameters = Vec::from_iter((0..function.arguments.len()).map(value_of_parameter));
        let mut graph = Graph::default();
        for _ in 0..value_of_parameter(parameters.len()) {
            graph.add(Vec::new());
        }
        graph.values = vec![CALL; function.local_variables.len()];
        graph.values.extend(parameters.iter().map(|value| value + 1));
        Self {
            module,
            function,
            summaries,
            lines,
            result: graph.add(Vec::new()),
            graph,
            parameters,
            expressions: vec![UNIFORM; function.expressions.len()],
            control: CALL,
            is_reached: true,
            demands: Vec::new(),
            breaks: Target::default(),
            continues: Target::default(),
            returns: Target::default(),
        }
    }

    fn summary(mut self) -> Result<Summary> {
        self.block(&self.function.body);
        self.graph.resume(&mut self.returns.meeting);
        let input_count = value_of_parameter(self.parameters.len());
        let mut demands = Vec::new();
        let mut is_visited = self.graph.unvisited();
        for demand in &self.demands {
            for (vertex, branch) in self.graph.reach(demand.vertex, input_count, &mut is_visited) {
                let demand = Demand { vertex, barrier: demand.barrier, branch: branch.or(demand.branch) };
                check_demand(demand)?;
                demands.push(demand);
            }
        }
        let inputs_of = |start| {
            let reached = self.graph.reach(start, input_count, &mut self.graph.unvisited());
            Vec::from_iter(reached.into_iter().map(|(input, _)| input))
        };
        let mut pointees = Vec::new();
        for index in 0..self.parameters.len() {
            if let Some(variable) = self.variable_of(Root::Parameter(index)) {
                pointees.push((index, inputs_of(self.graph.values[variable])));
            }
        }
        Ok(Summary { demands, result: inputs_of(self.result), pointees })
    }

    /// Its index among the graph's variables. Those of the module are not followed.
    fn variable_of(&self, root: Root) -> Option<usize> {
        match root {
            Root::Local(index) => Some(index),
            Root::Parameter(index) => {
                let space = self.module.types[self.function.arguments[index].ty].inner.pointer_space();
                (space == Some(AddressSpace::Function)).then_some(self.function.local_variables.len() + index)
            }
            Root::Global(_) => None,
        }
    }

    fn variable_behind(&self, pointer: Handle<Expression>) -> Option<usize> {
        self.variable_of(root_of(self.function, pointer)?)
    }

    fn value(&self, handle: Handle<Expression>) -> Vertex {
        match self.function.expressions[handle] {
            Expression::FunctionArgument(index) => self.parameters[index as usize],
            _ => self.expressions[handle.index()],
        }
    }

    /// What a read through a pointer depends on, besides the pointer.
    fn pointee(&self, pointer: Handle<Expression>) -> Vertex {
        if let Some(variable) = self.variable_behind(pointer) {
            return self.graph.values[variable];
        }
        let Some(Root::Global(global)) = root_of(self.function, pointer) else { return PRIVATE_MEMORY };
        match self.module.global_variables[global].space {
            AddressSpace::Private => PRIVATE_MEMORY,
            space if space.access().contains(StorageAccess::STORE) => SHARED_MEMORY,
            _ => UNIFORM,
        }
    }

    fn texels(&self, image: Handle<Expression>) -> Vertex {
        let ty = match root_of(self.function, image) {
            Some(Root::Global(global)) => self.module.global_variables[global].ty,
            Some(Root::Parameter(index)) => self.function.arguments[index].ty,
            _ => return UNIFORM,
        };
        match self.module.types[ty].inner {
            TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
                if access.contains(StorageAccess::STORE) =>
            {
                SHARED_MEMORY
            }
            _ => UNIFORM,
        }
    }

    fn emit(&mut self, handle: Handle<Expression>) {
        use Expression::*;
        let mut memory = UNIFORM;
        let operands = match self.function.expressions[handle] {
            Load { pointer } => {
                memory = self.pointee(pointer);
                vec![pointer]
            }
            ImageLoad { image, coordinate, level, .. } => {
                memory = self.texels(image);
                vec![coordinate, level.unwrap_or(coordinate)]
            }
            Compose { ref components, .. } => components.clone(),
            AccessIndex { base: only, .. } | Splat { value: only, .. } | Swizzle { vector: only, .. } => vec![only],
            Unary { expr: only, .. } | As { expr: only, .. } | Bitcast { expr: only, .. } => vec![only],
            Relational { argument: only, .. } | ImageSample { coordinate: only, .. } => vec![only],
            Access { base: left, index: right } | Binary { left, right, .. } => vec![left, right],
            Select { condition, accept, reject } => vec![condition, accept, reject],
            Math { arg, arg1, arg2, arg3, .. } => {
                vec![arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg), arg3.unwrap_or(arg)]
            }
            _ => Vec::new(),
        };
        let mut dependencies = vec![memory];
        for operand in operands {
            dependencies.push(self.value(operand));
        }
        self.expressions[handle.index()] = self.graph.add(dependencies);
    }

    fn block(&mut self, block: &Block) {
        for (statement, &span) in block.span_iter() {
            if self.is_reached {
                self.statement(statement, self.lines.start_of(span).unwrap_or(Span::START));
                self.is_reached &=
                    !matches!(statement, Statement::Break | Statement::Continue | Statement::Return { .. });
            }
        }
    }

    fn statement(&mut self, statement: &Statement, span: Span) {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.emit(handle);
                }
            }
            Statement::Block(ref block) => self.block(block),
            Statement::If { condition, ref accept, ref reject } => self.branches(condition, span, &[accept, reject]),
            Statement::Switch { selector, ref cases } => {
                let control = self.control;
                let outer_breaks = std::mem::take(&mut self.breaks);
                let jumps = self.jumps();
                // The cases that share a body are empty but for the last.
                let bodies = Vec::from_iter(cases.iter().filter(|case| !case.fall_through).map(|case| &case.body));
                self.branches(selector, span, &bodies);
                let breaks = std::mem::replace(&mut self.breaks, outer_breaks);
                self.meet(breaks.meeting);
                if self.jumps() - self.breaks.jumps == jumps {
                    self.control = control;
                }
            }
            Statement::Loop { ref body, ref continuing, break_if } => self.whole_loop(body, continuing, break_if),
            Statement::Break => self.breaks.jump_from(&mut self.graph),
            Statement::Continue => self.continues.jump_from(&mut self.graph),
            Statement::Return { value } => {
                self.graph.connect(self.result, self.control);
                self.graph.connect(self.result, value.map_or(UNIFORM, |value| self.value(value)));
                self.returns.jump_from(&mut self.graph);
            }
            Statement::ControlBarrier(_) => self.demand(self.control, span),
            Statement::WorkGroupUniformLoad { pointer, .. } => {
                self.demand(self.control, span);
                self.demand(self.value(pointer), span);
            }
            Statement::Atomic { result: Some(result), .. } => self.expressions[result.index()] = SHARED_MEMORY,
            Statement::Store { pointer, value } => self.store(pointer, vec![self.value(value)]),
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result),
            _ => {}
        }
    }

    fn demand(&mut self, vertex: Vertex, barrier: Span) {
        self.demands.push(Demand { vertex, barrier, branch: None });
    }

    fn store(&mut self, pointer: Handle<Expression>, mut dependencies: Vec<Vertex>) {
        let Some(variable) = self.variable_behind(pointer) else { return };
        dependencies.extend([self.control, self.value(pointer)]);
        // The rest of the variable keeps its value.
        if let Expression::Access { .. } | Expression::AccessIndex { .. } = self.function.expressions[pointer] {
            dependencies.push(self.graph.values[variable]);
        }
        let value = self.graph.add(dependencies);
        self.graph.set(variable, value);
    }

    fn call(&mut self, callee: Handle<Function>, arguments: &[Handle<Expression>], result: Option<Handle<Expression>>) {
        let summary = &self.summaries[callee.index()];
        let mut given = vec![UNIFORM, INVOCATION_ID, SHARED_MEMORY, PRIVATE_MEMORY, self.control];
        for &argument in arguments {
            given.extend([self.value(argument), self.pointee(argument)]);
        }
        let given_for = |inputs: &[Vertex]| Vec::from_iter(inputs.iter().map(|&input| given[input]));
        for demand in &summary.demands {
            self.demands.push(Demand { vertex: given[demand.vertex], ..*demand });
        }
        if let Some(result) = result {
            self.expressions[result.index()] = self.graph.add(given_for(&summary.result));
        }
        for (index, inputs) in &summary.pointees {
            self.store(arguments[*index], given_for(inputs));
        }
    }

    fn jumps(&self) -> usize {
        self.breaks.jumps + self.continues.jumps + self.returns.jumps
    }

    /// Goes on from where the present path meets those that jumped.
    fn meet(&mut self, mut meeting: Meeting) {
        if self.is_reached {
            self.graph.arrive(&mut meeting);
        }
        self.is_reached = self.graph.resume(&mut meeting);
    }

    fn branch_on(&mut self, selector: Handle<Expression>, span: Span) -> Vertex {
        self.graph.add_branch(span.line, vec![self.value(selector), self.control])
    }

    fn branches(&mut self, selector: Handle<Expression>, span: Span, blocks: &[&Block]) {
        let control = self.control;
        let jumps = self.jumps();
        let inside = self.branch_on(selector, span);
        let after = self.graph.add(Vec::new());
        let mut start = Meeting::default();
        let mut end = Meeting::default();
        self.graph.arrive(&mut start);
        for block in blocks {
            self.is_reached = self.graph.resume(&mut start);
            self.control = inside;
            self.block(block);
            self.graph.connect(after, self.control);
            if self.is_reached {
                self.graph.arrive(&mut end);
            }
        }
        self.is_reached = self.graph.resume(&mut end);
        // Invocations come together again only if none can have left.
        self.control = if self.jumps() == jumps { control } else { after };
    }

    fn whole_loop(&mut self, body: &Block, continuing: &Block, break_if: Option<Handle<Expression>>) {
        let control = self.control;
        let returns = self.returns.jumps;
        let outer_breaks = std::mem::take(&mut self.breaks);
        let outer_continues = std::mem::take(&mut self.continues);
        // At the top of a turn, control and values are those from before the loop or from the last turn.
        let top = self.graph.add(vec![control]);
        let mut carried = Vec::new();
        for variable in self.variables_set_in([body, continuing]) {
            let value = self.graph.add(vec![self.graph.values[variable]]);
            self.graph.set(variable, value);
            carried.push((variable, value));
        }
        self.control = top;
        self.block(body);
        let continues = std::mem::replace(&mut self.continues, outer_continues);
        self.meet(continues.meeting);
        self.block(continuing);
        if self.is_reached {
            if let Some(condition) = break_if {
                let span = self.lines.start_of(self.function.expressions.get_span(condition));
                self.control = self.branch_on(condition, span.unwrap_or(Span::START));
                self.breaks.jump_from(&mut self.graph);
            }
            self.graph.connect(top, self.control);
            for (variable, value) in carried {
                self.graph.connect(value, self.graph.values[variable]);
            }
        }
        let mut breaks = std::mem::replace(&mut self.breaks, outer_breaks);
        self.is_reached = self.graph.resume(&mut breaks.meeting);
        if self.returns.jumps == returns {
            self.control = control;
        }
    }

    fn variables_set_in(&self, blocks: [&Block; 2]) -> Vec<usize> {
        let mut statements = Vec::new();
        for block in blocks {
            simple_statements(block, &mut statements);
        }
        let mut variables = Vec::new();
        for (statement, _) in statements {
            let pointers = match statement {
                Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                Statement::Call { arguments, .. } => arguments,
                _ => continue,
            };
            variables.extend(pointers.iter().filter_map(|&pointer| self.variable_behind(pointer)));
        }
        variables
    }
}

impl Target {
    fn jump_from(&mut self, graph: &mut Graph) {
        graph.arrive(&mut self.meeting);
        self.jumps += 1;
    }
}
