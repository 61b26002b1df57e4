//! WGSL's rule that a whole group must provably reach each barrier together.
//!
//! Browsers enforce it and native wgpu does not. Checking it here gives one answer everywhere, in the source's terms.
//! As in the specification, values and points of control are nodes of a graph, with edges to what they depend on.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::pointers::Pointers;
use super::setting::{Result, obstacle};
use super::steps::{Kind, LoopId, Routine, Step, flattened};
use crate::ir::{Expression, Handle, Node, Place, Variable, WorkItemQuery};

type Vertex = usize;
/// The vertex of each variable's present value. One that is missing is uniform.
type Values = BTreeMap<Handle<Variable>, Vertex>;

const UNIFORM: Vertex = 0;
const OWN_ID: Vertex = 1;
const SHARED_MEMORY: Vertex = 2;

#[derive(Clone, Copy)]
enum Note {
    Plain,
    Branch { line: u32 },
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
    vertices: Vec<(Note, Vec<Vertex>)>,
    /// The line and the control of each barrier.
    barriers: Vec<(u32, Vertex)>,
    exits: Exits,
}

/// Gives the loops that a barrier depends on, whose budget must therefore be the same for a whole group.
pub fn check(routines: &[Routine], pointers: &Pointers, budget: &Budget) -> Result<FxHashSet<LoopId>> {
    let (kernel, mut loops) = (routines.len() - 1, FxHashSet::default());
    if !budget.routines[kernel].has_barrier {
        return Ok(loops);
    }
    let vertices = vec![(Note::Plain, Vec::new()); 3];
    let mut graph = Graph { routines, pointers, vertices, barriers: Vec::new(), exits: Exits::default() };
    graph.block(&routines[kernel].body, UNIFORM, Values::new());
    let mut seen = vec![false; graph.vertices.len()];
    for &(barrier, control) in &graph.barriers {
        let mut waiting = vec![(control, barrier)];
        while let Some((vertex, mut branch)) = waiting.pop() {
            if let OWN_ID | SHARED_MEMORY = vertex {
                let cause =
                    if vertex == OWN_ID { "the work-item's own ID" } else { "memory that the kernel may change" };
                let reason = format!(
                    "WGSL cannot prove that a whole group reaches this barrier, as line {branch} depends on {cause}"
                );
                return obstacle(barrier, reason);
            }
            if !std::mem::replace(&mut seen[vertex], true) {
                let (note, sources) = &graph.vertices[vertex];
                match *note {
                    Note::Branch { line } => branch = line,
                    Note::Loop(id) => drop(loops.insert(id)),
                    Note::Plain => {}
                }
                waiting.extend(sources.iter().map(|&source| (source, branch)));
            }
        }
    }
    Ok(loops)
}

impl Graph<'_> {
    fn vertex(&mut self, note: Note, sources: Vec<Vertex>) -> Vertex {
        self.vertices.push((note, sources));
        self.vertices.len() - 1
    }

    fn value(&mut self, note: Note, expression: &Expression, control: Vertex, values: &Values) -> Vertex {
        use WorkItemQuery::{GlobalId, GlobalLinearId, LocalId, LocalLinearId};
        let source = |part: &Expression| match &*part.node {
            Node::Read(Place::Variable(variable)) => values.get(variable).copied(),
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
            Kind::Assign { variable, lanes, value } => {
                let vertex = self.value(Note::Plain, value, control, &values);
                let old = values.insert(*variable, vertex);
                self.vertices[vertex].1.extend(old.filter(|_| lanes.is_some()));
            }
            Kind::Atomic { result, .. } => values.extend(result.map(|result| (result, SHARED_MEMORY))),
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
            Kind::Write { .. } | Kind::Copy { .. } | Kind::Clear(_) => {}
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
        let inside = self.value(Note::Branch { line: step.line }, choice, control, &values);
        let (exits, breaks) = (self.exits.count(), self.exits.breaks.len());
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
        let (breaks, continues, returns) =
            (self.exits.breaks.len(), self.exits.continues.len(), self.exits.returns.len());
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
