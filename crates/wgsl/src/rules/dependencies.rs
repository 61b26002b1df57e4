//! A graph of what the values in one function depend on, and the vertex that each variable holds at present.

use ndrange_source::Line;
use rustc_hash::FxHashMap;

/// A value, or the decision whether an invocation gets to some point. It is an index into the graph.
pub type Vertex = usize;

#[derive(Default)]
pub struct Graph {
    dependencies: Vec<Vec<Vertex>>,
    /// The line of each vertex that is a branch.
    branches: FxHashMap<Vertex, Line>,
    /// The present value of each variable.
    pub values: Vec<Vertex>,
    /// Each change to `values`, as the variable and its earlier value. Paths meet at the cost of what changed on them.
    changes: Vec<(usize, Vertex)>,
}

/// A point at which paths meet.
#[derive(Default)]
pub struct Meeting {
    /// How many changes there had been when the last path arrived. `None` before the first.
    changes_seen: Option<usize>,
    /// The value after it of each variable in which the paths differ.
    merged: FxHashMap<usize, Vertex>,
}

impl Graph {
    pub fn add(&mut self, dependencies: Vec<Vertex>) -> Vertex {
        self.dependencies.push(dependencies);
        self.dependencies.len() - 1
    }

    pub fn add_branch(&mut self, line: Line, dependencies: Vec<Vertex>) -> Vertex {
        let branch = self.add(dependencies);
        self.branches.insert(branch, line);
        branch
    }

    pub fn connect(&mut self, vertex: Vertex, dependency: Vertex) {
        self.dependencies[vertex].push(dependency);
    }

    pub fn set(&mut self, variable: usize, value: Vertex) {
        if self.values[variable] != value {
            self.changes.push((variable, std::mem::replace(&mut self.values[variable], value)));
        }
    }

    /// The present path leads to the meeting.
    pub fn arrive(&mut self, meeting: &mut Meeting) {
        let first_change = meeting.changes_seen.replace(self.changes.len()).unwrap_or(self.changes.len());
        for index in first_change..self.changes.len() {
            let (variable, earlier) = self.changes[index];
            let merged = *meeting.merged.entry(variable).or_insert_with(|| self.add(vec![earlier]));
            self.connect(merged, self.values[variable]);
        }
    }

    /// Goes on with the values at the meeting. It gives false if no path arrived there.
    pub fn resume(&mut self, meeting: &mut Meeting) -> bool {
        let Some(first_change) = meeting.changes_seen else { return false };
        let mut values = meeting.merged.clone();
        for &(variable, earlier) in &self.changes[first_change..] {
            values.entry(variable).or_insert(earlier);
        }
        for (variable, value) in values {
            self.set(variable, value);
        }
        meeting.changes_seen = Some(self.changes.len());
        true
    }

    /// One mark for each vertex, for `reach`.
    pub fn unvisited(&self) -> Vec<bool> {
        vec![false; self.dependencies.len()]
    }

    /// The vertices below `bound` that `start` depends on and that were not visited before. Each comes with the line of
    /// the last branch on the way to it.
    pub fn reach(&self, start: Vertex, bound: Vertex, is_visited: &mut [bool]) -> Vec<(Vertex, Option<Line>)> {
        let mut reached = Vec::new();
        let mut to_visit = vec![(start, None)];
        while let Some((vertex, branch)) = to_visit.pop() {
            if std::mem::replace(&mut is_visited[vertex], true) {
                continue;
            }
            if vertex < bound {
                reached.push((vertex, branch));
            }
            let branch = self.branches.get(&vertex).copied().or(branch);
            to_visit.extend(self.dependencies[vertex].iter().map(|&dependency| (dependency, branch)));
        }
        reached
    }
}
