//! WGSL's rule that a whole group must provably reach each barrier together.
//!
//! Browsers enforce it and native wgpu does not. Checking it here gives one answer everywhere, in the source's terms.
//! As in the specification, values and points of control are vertices of a graph, with edges to what they depend on.

use std::collections::BTreeMap;

use ndrange_source::Line;
use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::pointers::Pointers;
use super::setting::{Cause, Obstacle, Result, Varying};
use super::steps::{Kind, LoopId, Routine, Step, flattened};
use crate::builtins::GROUP_VALUE;
use crate::ir::{Expression, Handle, ImageOperation, Node, Place, Variable, WorkItemQuery};
use crate::types::Space;

/// Each costs another pass over the kernel.
const MAX_BROADCAST_LINES: usize = 8;

/// What must be done to keep the rule.
#[derive(Default)]
pub struct Uniformity {
    /// The loops that a barrier depends on, whose budget must therefore be the same for a whole group.
    pub loops: FxHashSet<LoopId>,
    /// Tests of a flag that the group shares. One work-item reads it for all, which changes nothing unless they race.
    pub broadcast_lines: FxHashSet<Line>,
}

impl Uniformity {
    pub fn is_broadcast(&self, line: Line, condition: &Expression) -> bool {
        self.broadcast_lines.contains(&line) && condition.nodes().into_iter().any(reads_shared_memory)
    }
}

/// Whether it reads memory in which all of a group see the same.
fn reads_shared_memory(expression: &Expression) -> bool {
    let Node::Read(Place::Deref(pointer)) = &*expression.node else { return false };
    pointer.ty.target().is_some_and(|pointee| matches!(pointee.space, Space::Local | Space::Global))
}

/// A barrier that the rule refuses, with the branch that it depends on.
#[derive(Clone, Copy)]
pub struct Violation {
    pub barrier: Line,
    pub branch: Line,
    pub depends_on: Varying,
}

pub fn check(routines: &[Routine], pointers: &Pointers, budget: &Budget) -> Result<Uniformity> {
    let mut uniformity = Uniformity::default();
    if !budget.kernel().has_barrier {
        return Ok(uniformity);
    }
    let mut first_violation = None;
    loop {
        let violation = match Graph::of(routines, pointers, &uniformity).loops_before_barriers() {
            Ok(loops) => return Ok(Uniformity { loops, ..uniformity }),
            Err(violation) => violation,
        };
        // Later violations may come from a broadcast, which is not in the source.
        let Violation { barrier, branch, depends_on } = *first_violation.get_or_insert(violation);
        let may_broadcast = violation.depends_on == Varying::WritableMemory
            && uniformity.broadcast_lines.len() < MAX_BROADCAST_LINES
            && !uniformity.broadcast_lines.contains(&violation.branch);
        if !may_broadcast {
            return Err(Obstacle { line: barrier, cause: Cause::NotUniform { branch, depends_on } });
        }
        uniformity.broadcast_lines.insert(violation.branch);
    }
}

/// An index into `Graph::vertices`.
type VertexId = usize;

/// Every graph starts with these three.
const KERNEL_START: VertexId = 0;
const WORK_ITEM_ID: VertexId = 1;
const WRITABLE_MEMORY: VertexId = 2;

struct Vertex {
    role: Role,
    dependencies: Vec<VertexId>,
}

#[derive(Clone, Copy)]
enum Role {
    Plain,
    /// No barrier may depend on it.
    NonUniform(Varying),
    Branch {
        line: Line,
        is_broadcast: bool,
    },
    Loop(LoopId),
}

/// The vertex of each variable's present value. One that is missing is uniform.
type Values = BTreeMap<Handle<Variable>, VertexId>;

/// How things stand at the end of a step or a block.
struct End {
    /// What decides whether a work-item gets here.
    control: VertexId,
    /// `None` if none can.
    values: Option<Values>,
}

/// Where control leaves a block other than at its end, with the values there.
#[derive(Default)]
struct Exits {
    breaks: Vec<Values>,
    continues: Vec<Values>,
    returns: Vec<VertexId>,
}

impl Exits {
    fn count(&self) -> usize {
        self.breaks.len() + self.continues.len() + self.returns.len()
    }
}

struct Graph<'a> {
    routines: &'a [Routine],
    pointers: &'a Pointers,
    uniformity: &'a Uniformity,
    vertices: Vec<Vertex>,
    /// The line and the control of each barrier.
    barriers: Vec<(Line, VertexId)>,
    exits: Exits,
}

impl<'a> Graph<'a> {
    fn of(routines: &'a [Routine], pointers: &'a Pointers, uniformity: &'a Uniformity) -> Self {
        let roots = [Role::Plain, Role::NonUniform(Varying::WorkItemId), Role::NonUniform(Varying::WritableMemory)];
        let vertices = roots.map(|role| Vertex { role, dependencies: Vec::new() }).into();
        let mut graph =
            Self { routines, pointers, uniformity, vertices, barriers: Vec::new(), exits: Exits::default() };
        let kernel = &routines[routines.len() - 1];
        graph.block(&kernel.body, KERNEL_START, Values::new());
        graph
    }

    /// Follows the edges from each barrier, and gives the loops that it passes.
    fn loops_before_barriers(&self) -> std::result::Result<FxHashSet<LoopId>, Violation> {
        let mut loops = FxHashSet::default();
        let mut is_visited = vec![false; self.vertices.len()];
        for &(barrier, control) in &self.barriers {
            // Each vertex comes with the line of the last branch on the way to it.
            let mut to_visit = vec![(control, barrier)];
            while let Some((id, mut branch)) = to_visit.pop() {
                if is_visited[id] {
                    continue;
                }
                is_visited[id] = true;
                let vertex = &self.vertices[id];
                match vertex.role {
                    Role::NonUniform(depends_on) => return Err(Violation { barrier, branch, depends_on }),
                    Role::Branch { line, .. } => branch = line,
                    Role::Loop(id) => {
                        loops.insert(id);
                    }
                    Role::Plain => {}
                }
                to_visit.extend(vertex.dependencies.iter().map(|&dependency| (dependency, branch)));
            }
        }
        Ok(loops)
    }

    fn add_vertex(&mut self, role: Role, dependencies: Vec<VertexId>) -> VertexId {
        self.vertices.push(Vertex { role, dependencies });
        self.vertices.len() - 1
    }

    fn expression(&mut self, role: Role, expression: &Expression, control: VertexId, values: &Values) -> VertexId {
        use WorkItemQuery::{GlobalId, GlobalLinearId, LocalId, LocalLinearId};
        let is_broadcast = matches!(role, Role::Branch { is_broadcast: true, .. });
        let mut dependencies = Vec::new();
        for part in expression.nodes() {
            if is_broadcast && reads_shared_memory(part) {
                continue;
            }
            match &*part.node {
                Node::Read(Place::Variable(variable)) => dependencies.extend(values.get(variable)),
                Node::Read(Place::Deref(pointer)) if !self.pointers.is_read_only(pointer) => {
                    dependencies.push(WRITABLE_MEMORY);
                }
                Node::WorkItem(GlobalId | LocalId | GlobalLinearId | LocalLinearId, _) => {
                    dependencies.push(WORK_ITEM_ID);
                }
                _ => {}
            }
        }
        dependencies.push(control);
        self.add_vertex(role, dependencies)
    }

    /// The values where several paths meet. `None` if no path arrives.
    fn merged(&mut self, paths: Vec<Values>) -> Option<Values> {
        let mut paths = paths.into_iter();
        let mut merged = paths.next()?;
        for (variable, vertex) in paths.flatten() {
            let so_far = merged.entry(variable).or_insert(vertex);
            if *so_far != vertex {
                *so_far = self.add_vertex(Role::Plain, vec![*so_far, vertex]);
            }
        }
        Some(merged)
    }

    fn block(&mut self, steps: &[Step], control: VertexId, values: Values) -> End {
        let mut end = End { control, values: Some(values) };
        for step in steps {
            let Some(values) = end.values.take() else { break };
            end = self.step(step, end.control, values);
        }
        end
    }

    fn step(&mut self, step: &Step, control: VertexId, mut values: Values) -> End {
        let left_by_jump = End { control, values: None };
        // The vertex of the value that the step gives to a variable.
        let result = match &step.kind {
            Kind::Assign { value, .. } if is_group_value(value) => control,
            Kind::Assign { variable, lanes, value } => {
                let vertex = self.expression(Role::Plain, value, control, &values);
                // The other lanes keep the old value.
                if lanes.is_some() {
                    self.vertices[vertex].dependencies.extend(values.get(variable));
                }
                vertex
            }
            Kind::Image { operation: ImageOperation::Size, .. } => control,
            Kind::Atomic { .. } | Kind::Image { .. } => WRITABLE_MEMORY,
            Kind::Call { routine, arguments, .. } => self.call(*routine, arguments, control, &values),
            Kind::Barrier(_) => {
                self.barriers.push((step.line, control));
                control
            }
            Kind::Write { .. } | Kind::Copy { .. } | Kind::Clear(_) | Kind::Fail | Kind::GiveUp(_) => control,
            Kind::Subgroup { .. } => WORK_ITEM_ID,
            Kind::If { condition: selector, .. } | Kind::Switch { value: selector, .. } => {
                return self.branches(step, selector, control, values);
            }
            Kind::Loop { id, body, continuing, .. } => return self.whole_loop(*id, body, continuing, control, values),
            Kind::Break => {
                self.exits.breaks.push(values);
                return left_by_jump;
            }
            Kind::Continue => {
                self.exits.continues.push(values);
                return left_by_jump;
            }
            Kind::Return(value) => {
                let returned = match value {
                    Some(value) => self.expression(Role::Plain, value, control, &values),
                    None => control,
                };
                self.exits.returns.push(returned);
                return left_by_jump;
            }
        };
        if let Some(variable) = step.written() {
            values.insert(variable, result);
        }
        End { control, values: Some(values) }
    }

    /// Writes the callee out, and gives the vertex of its result.
    fn call(&mut self, routine: usize, arguments: &[Expression], control: VertexId, values: &Values) -> VertexId {
        let callee = &self.routines[routine];
        let mut parameters = Values::new();
        for (&parameter, argument) in callee.parameters.iter().zip(arguments) {
            parameters.insert(parameter, self.expression(Role::Plain, argument, control, values));
        }
        let callers_exits = std::mem::take(&mut self.exits);
        let end = self.block(&callee.body, control, parameters);
        let mut dependencies = std::mem::replace(&mut self.exits, callers_exits).returns;
        dependencies.push(end.control);
        self.add_vertex(Role::Plain, dependencies)
    }

    /// An `if` or a `switch`.
    fn branches(&mut self, step: &Step, selector: &Expression, control: VertexId, values: Values) -> End {
        let is_broadcast = matches!(step.kind, Kind::If { .. }) && self.uniformity.is_broadcast(step.line, selector);
        let inside = self.expression(Role::Branch { line: step.line, is_broadcast }, selector, control, &values);
        // A broadcast takes a barrier, and is right only if all work-items would have come to the same.
        if is_broadcast {
            self.barriers.push((step.line, inside));
        }
        let exits_before = self.exits.count();
        let breaks_before = self.exits.breaks.len();
        let mut end_controls = Vec::new();
        let mut paths = Vec::new();
        for block in step.blocks() {
            let end = self.block(block, inside, values.clone());
            end_controls.push(end.control);
            paths.extend(end.values);
        }
        if let Kind::Switch { .. } = step.kind {
            paths.extend(self.exits.breaks.drain(breaks_before..));
        }
        // Work-items come together again only if none can have left.
        let may_have_left = self.exits.count() != exits_before;
        let control = if may_have_left { self.add_vertex(Role::Plain, end_controls) } else { control };
        End { control, values: self.merged(paths) }
    }

    fn whole_loop(
        &mut self,
        id: LoopId,
        body: &[Step],
        continuing: &[Step],
        control: VertexId,
        mut values: Values,
    ) -> End {
        let inside = self.add_vertex(Role::Loop(id), vec![control]);
        // At the top of a turn, a variable that the loop sets has its value from before the loop or from the last turn.
        let mut carried = Values::new();
        for variable in [body, continuing].into_iter().flat_map(flattened).filter_map(Step::written) {
            let before_loop = Vec::from_iter(values.get(&variable).copied());
            carried.entry(variable).or_insert_with(|| self.add_vertex(Role::Plain, before_loop));
        }
        values.extend(&carried);

        let breaks_before = self.exits.breaks.len();
        let continues_before = self.exits.continues.len();
        let returns_before = self.exits.returns.len();
        // The budget can end a loop at the top of any turn.
        self.exits.breaks.push(values.clone());
        let mut end = self.block(body, inside, values);
        let mut paths_to_continuing = self.exits.continues.split_off(continues_before);
        paths_to_continuing.extend(end.values.take());
        if let Some(values) = self.merged(paths_to_continuing) {
            end = self.block(continuing, end.control, values);
        }
        if let Some(after_turn) = &end.values {
            for (variable, &vertex) in &carried {
                self.vertices[vertex].dependencies.extend(after_turn.get(variable));
            }
        }
        self.vertices[inside].dependencies.push(end.control);

        let may_have_returned = self.exits.returns.len() != returns_before;
        let paths_out = self.exits.breaks.split_off(breaks_before);
        End { control: if may_have_returned { inside } else { control }, values: self.merged(paths_out) }
    }
}

/// Whether it is the result of `workgroupUniformLoad`.
pub fn is_group_value(value: &Expression) -> bool {
    matches!(*value.node, Node::Builtin(builtin, _) if builtin.name == GROUP_VALUE.name)
}
