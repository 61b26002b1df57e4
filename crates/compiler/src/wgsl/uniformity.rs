//! WGSL's rule that a whole group must provably reach each barrier together.
//!
//! Browsers enforce it and native wgpu does not. Checking it here gives one answer everywhere, in the source's terms.
//! As in the specification, values and points of control are nodes of a graph, with edges to what they depend on.

use std::collections::BTreeMap;

use ndrange_source::Line;
use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::pointers::Pointers;
use super::setting::{Cause, Obstacle, Result};
use super::steps::{Kind, LoopId, Routine, Step, flattened};
use crate::builtins::GROUP_VALUE;
use crate::ir::{Expression, Handle, ImageOperation, Node, Place, Variable, WorkItemQuery};
use crate::types::Space;

type Vertex = usize;
/// The vertex of each variable's present value. One that is missing is uniform.
type Values = BTreeMap<Handle<Variable>, Vertex>;

/// Each costs another pass over the kernel.
const MOST_AGREED_LINES: usize = 8;

const UNIFORM: Vertex = 0;
const OWN_ID: Vertex = 1;
const SHARED_MEMORY: Vertex = 2;

#[derive(Clone, Copy)]
enum Note {
    Plain,
    Branch { line: Line, is_agreed: bool },
    Loop(LoopId),
}

/// Where control leaves a block other than at its end, with the values there.
#[derive(Default)]
struct Exits {
    breaks: Vec<Values>,
    continues: Vec<Values>,
    returns: Vec<Vertex>,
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
    vertices: Vec<(Note, Vec<Vertex>)>,
    /// The line and the control of each barrier.
    barriers: Vec<(Line, Vertex)>,
    exits: Exits,
}

/// What must be done to keep the rule.
#[derive(Default)]
pub struct Uniformity {
    /// The loops that a barrier depends on, whose budget must therefore be the same for a whole group.
    pub loops: FxHashSet<LoopId>,
    /// Tests of a flag that the group shares. One work-item reads it for all, which changes nothing unless they race.
    pub agreed_lines: FxHashSet<Line>,
}

impl Uniformity {
    pub fn is_agreed(&self, line: Line, condition: &Expression) -> bool {
        self.agreed_lines.contains(&line) && condition.nodes().into_iter().any(reads_for_all)
    }
}

/// Whether it reads memory in which all of a group see the same.
fn reads_for_all(part: &Expression) -> bool {
    let Node::Read(Place::Behind(pointer)) = &*part.node else { return false };
    pointer.ty.target().is_some_and(|target| matches!(target.space, Space::Local | Space::Global))
}

/// A barrier that the rule refuses, with the branch that it depends on.
#[derive(Clone, Copy)]
struct Breach {
    barrier: Line,
    branch: Line,
    cause: Vertex,
}

pub fn check(routines: &[Routine], pointers: &Pointers, budget: &Budget) -> Result<Uniformity> {
    let mut uniformity = Uniformity::default();
    let mut first = None;
    if !budget.routines[routines.len() - 1].has_barrier {
        return Ok(uniformity);
    }
    loop {
        let breach = match Graph::of(routines, pointers, &uniformity).loops_before_barriers() {
            Ok(loops) => return Ok(Uniformity { loops, ..uniformity }),
            Err(breach) => breach,
        };
        let may_agree = breach.cause == SHARED_MEMORY
            && uniformity.agreed_lines.len() < MOST_AGREED_LINES
            && uniformity.agreed_lines.insert(breach.branch);
        let Breach { barrier, branch, cause } = *first.get_or_insert(breach);
        if !may_agree {
            return Err(Obstacle {
                line: barrier,
                cause: Cause::NotUniform { branch, depends_on_id: cause == OWN_ID },
            });
        }
    }
}

/// The lines of a barrier, and of a branch around it that depends on a work-item's own ID.
pub fn barrier_under_own_id(routines: &[Routine], pointers: &Pointers) -> Option<[Line; 2]> {
    let breach = Graph::of(routines, pointers, &Uniformity::default()).loops_before_barriers().err()?;
    (breach.cause == OWN_ID).then_some([breach.barrier, breach.branch])
}

impl<'a> Graph<'a> {
    fn of(routines: &'a [Routine], pointers: &'a Pointers, uniformity: &'a Uniformity) -> Self {
        let vertices = vec![(Note::Plain, Vec::new()); 3];
        let barriers = Vec::new();
        let exits = Exits::default();
        let mut graph = Self { routines, pointers, uniformity, vertices, barriers, exits };
        graph.block(&routines[routines.len() - 1].body, UNIFORM, Values::new());
        graph
    }

    fn loops_before_barriers(&self) -> std::result::Result<FxHashSet<LoopId>, Breach> {
        let mut loops = FxHashSet::default();
        let mut seen = vec![false; self.vertices.len()];
        for &(barrier, control) in &self.barriers {
            let mut waiting = vec![(control, barrier)];
            while let Some((vertex, mut branch)) = waiting.pop() {
                if let OWN_ID | SHARED_MEMORY = vertex {
                    return Err(Breach { barrier, branch, cause: vertex });
                }
                if !std::mem::replace(&mut seen[vertex], true) {
                    let (note, sources) = &self.vertices[vertex];
                    match *note {
                        Note::Branch { line, .. } => branch = line,
                        Note::Loop(id) => drop(loops.insert(id)),
                        Note::Plain => {}
                    }
                    waiting.extend(sources.iter().map(|&source| (source, branch)));
                }
            }
        }
        Ok(loops)
    }

    fn vertex(&mut self, note: Note, sources: Vec<Vertex>) -> Vertex {
        self.vertices.push((note, sources));
        self.vertices.len() - 1
    }

    fn value(&mut self, note: Note, expression: &Expression, control: Vertex, values: &Values) -> Vertex {
        use WorkItemQuery::{GlobalId, GlobalLinearId, LocalId, LocalLinearId};
        let source = |part: &Expression| match &*part.node {
            Node::Read(Place::Variable(variable)) => values.get(variable).copied(),
            _ if matches!(note, Note::Branch { is_agreed: true, .. }) && reads_for_all(part) => None,
            Node::Read(Place::Behind(pointer)) if !self.pointers.is_read_only(pointer) => Some(SHARED_MEMORY),
            Node::WorkItem(GlobalId | LocalId | GlobalLinearId | LocalLinearId, _) => Some(OWN_ID),
            _ => None,
        };
        let sources = expression.nodes().into_iter().filter_map(source).chain([control]).collect();
        self.vertex(note, sources)
    }

    /// `None` if no path arrives.
    fn merged(&mut self, paths: impl IntoIterator<Item = Values>) -> Option<Values> {
        paths.into_iter().reduce(|mut merged, other| {
            for (variable, vertex) in other {
                let known = merged.entry(variable).or_insert(vertex);
                if *known != vertex {
                    *known = self.vertex(Note::Plain, vec![*known, vertex]);
                }
            }
            merged
        })
    }

    /// Gives the control at the end, and the values if the end can be reached.
    fn block(&mut self, steps: &[Step], control: Vertex, values: Values) -> (Vertex, Option<Values>) {
        steps.iter().fold((control, Some(values)), |(control, values), step| match values {
            Some(values) => self.step(step, control, values),
            None => (control, None),
        })
    }

    fn step(&mut self, step: &Step, control: Vertex, mut values: Values) -> (Vertex, Option<Values>) {
        match &step.kind {
            Kind::Assign { variable, value, .. } if matches!(*value.node, Node::Builtin(own, _) if own.name == GROUP_VALUE.name) =>
            {
                values.insert(*variable, control);
            }
            Kind::Assign { variable, lanes, value } => {
                let vertex = self.value(Note::Plain, value, control, &values);
                let old = values.insert(*variable, vertex);
                self.vertices[vertex].1.extend(old.filter(|_| lanes.is_some()));
            }
            Kind::Image { operation: ImageOperation::Size, result, .. } => {
                values.extend(result.map(|result| (result, control)))
            }
            Kind::Atomic { result, .. } | Kind::Image { result, .. } => {
                values.extend(result.map(|result| (result, SHARED_MEMORY)))
            }
            Kind::Barrier { .. } => self.barriers.push((step.line, control)),
            Kind::Call { routine, arguments, result } => {
                let callee = &self.routines[*routine];
                let passed = arguments.iter().map(|argument| self.value(Note::Plain, argument, control, &values));
                let passed = callee.parameters.iter().copied().zip(passed).collect();
                let outer = std::mem::take(&mut self.exits);
                let (end, _) = self.block(&callee.body, control, passed);
                let mut sources = std::mem::replace(&mut self.exits, outer).returns;
                sources.push(end);
                let returned = self.vertex(Note::Plain, sources);
                values.extend(result.map(|result| (result, returned)));
            }
            Kind::If { condition: choice, .. } | Kind::Switch { value: choice, .. } => {
                return self.branches(step, choice, control, values);
            }
            Kind::Loop { id, body, continuing, .. } => return self.repeated(*id, [body, continuing], control, values),
            Kind::Break => self.exits.breaks.push(std::mem::take(&mut values)),
            Kind::Continue => self.exits.continues.push(std::mem::take(&mut values)),
            Kind::Return(value) => {
                let returned = value.as_ref().map_or(control, |value| self.value(Note::Plain, value, control, &values));
                self.exits.returns.push(returned);
            }
            Kind::Write { .. } | Kind::Copy { .. } | Kind::Clear(_) | Kind::Fail => {}
        }
        (control, (!step.jumps()).then_some(values))
    }

    fn branches(
        &mut self,
        step: &Step,
        choice: &Expression,
        control: Vertex,
        values: Values,
    ) -> (Vertex, Option<Values>) {
        let is_agreed = matches!(step.kind, Kind::If { .. }) && self.uniformity.is_agreed(step.line, choice);
        let inside = self.value(Note::Branch { line: step.line, is_agreed }, choice, control, &values);
        // Agreeing takes a barrier, and is right only if all would have come to the same.
        self.barriers.extend(is_agreed.then_some((step.line, inside)));
        let exits = self.exits.count();
        let breaks = self.exits.breaks.len();
        let (ends, mut paths): (Vec<_>, Vec<_>) =
            step.blocks().into_iter().map(|steps| self.block(steps, inside, values.clone())).unzip();
        if let Kind::Switch { .. } = step.kind {
            paths.extend(self.exits.breaks.drain(breaks..).map(Some));
        }
        // Work-items come together again only if none can have left.
        let after = if self.exits.count() == exits { control } else { self.vertex(Note::Plain, ends) };
        (after, self.merged(paths.into_iter().flatten()))
    }

    fn repeated(
        &mut self,
        id: LoopId,
        [body, continuing]: [&[Step]; 2],
        control: Vertex,
        mut values: Values,
    ) -> (Vertex, Option<Values>) {
        let inside = self.vertex(Note::Loop(id), vec![control]);
        let mut carried = Values::new();
        for variable in [body, continuing].into_iter().flat_map(flattened).filter_map(Step::written) {
            let first = Vec::from_iter(values.get(&variable).copied());
            carried.entry(variable).or_insert_with(|| self.vertex(Note::Plain, first));
        }
        values.extend(&carried);
        let breaks = self.exits.breaks.len();
        let continues = self.exits.continues.len();
        let returns = self.exits.returns.len();
        // The budget can end a loop at the top of any turn.
        self.exits.breaks.push(values.clone());
        let (mut end, last) = self.block(body, inside, values);
        let onward: Vec<_> = self.exits.continues.drain(continues..).chain(last).collect();
        if let Some(values) = self.merged(onward) {
            let next;
            (end, next) = self.block(continuing, end, values);
            for (variable, &vertex) in &carried {
                self.vertices[vertex].1.extend(next.as_ref().and_then(|next| next.get(variable)));
            }
        }
        self.vertices[inside].1.push(end);
        let left = self.exits.breaks.split_off(breaks);
        (if self.exits.returns.len() == returns { control } else { inside }, self.merged(left))
    }
}
