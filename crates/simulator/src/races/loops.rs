//! Where an instruction stands in the loops around it, counted in the barriers that come before it in one turn.
//!
//! A call counts as the instructions of its function, so moving code into a function changes no answer.

use std::ops::Range;

use crate::bytecode::{Code, Op, Site};

/// The barriers that come before an instruction. The two differ if its function is called on both sides of a barrier.
#[derive(Clone, Copy)]
struct BarriersBefore {
    fewest: u32,
    most: u32,
}

/// What one pass through a function or a loop holds.
#[derive(Clone, Copy, Default)]
struct Pass {
    barriers: u32,
    /// `None` if the instruction that is looked for is not in it.
    before_site: Option<BarriersBefore>,
}

impl Pass {
    fn append(&mut self, next: Self) {
        if let Some(within_next) = next.before_site {
            let fewest = match self.before_site {
                Some(earlier) => earlier.fewest,
                None => self.barriers.saturating_add(within_next.fewest),
            };
            self.before_site = Some(BarriersBefore { fewest, most: self.barriers.saturating_add(within_next.most) });
        }
        self.barriers = self.barriers.saturating_add(next.barriers);
    }
}

pub struct Loops<'a> {
    code: &'a Code,
    /// The instructions of each loop, from its start to the jump back.
    bodies: Vec<Range<Site>>,
    /// The answers of `positions_of` so far, by instruction, since a race may recur millions of times.
    positions: Vec<Vec<Option<BarriersBefore>>>,
}

impl<'a> Loops<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut bodies = Vec::new();
        for (site, op) in code.ops.iter().enumerate() {
            if let Op::Jump { label } = *op
                && code.site_of(label) < site
            {
                bodies.push(code.site_of(label)..site);
            }
        }
        Self { code, bodies, positions: vec![Vec::new(); code.ops.len()] }
    }

    /// The instructions of the innermost loop around `site`, within its own function.
    pub fn innermost_around(&self, site: Site) -> Option<Range<Site>> {
        // The bodies are in the order of their ends, so an inner one comes before those around it.
        let first_candidate = self.bodies.partition_point(|body| body.end <= site);
        self.bodies[first_candidate..].iter().find(|body| body.contains(&site)).cloned()
    }

    /// Whether some loop holds both instructions, with a barrier between them in each turn.
    pub fn are_parted_within_a_turn(&mut self, one: Site, other: Site) -> bool {
        for site in [one, other] {
            if self.positions[site].len() < self.bodies.len() {
                self.positions[site] = self.positions_of(site);
            }
        }
        self.positions[one].iter().zip(&self.positions[other]).any(|positions| match positions {
            (Some(one), Some(other)) => one.most < other.fewest || other.most < one.fewest,
            _ => false,
        })
    }

    /// Has an entry for each loop, which is `None` if the instruction is not in that loop.
    fn positions_of(&self, site: Site) -> Vec<Option<BarriersBefore>> {
        let mut functions = vec![Pass::default(); self.code.ops.len()];
        for function in &self.code.functions {
            functions[function.sites.start] = self.pass_through(&function.sites, site, &functions);
        }
        self.bodies.iter().map(|body| self.pass_through(body, site, &functions).before_site).collect()
    }

    /// `functions` has the pass through each function that is called, by its first instruction.
    fn pass_through(&self, sites: &Range<Site>, wanted: Site, functions: &[Pass]) -> Pass {
        let mut pass = Pass::default();
        for site in sites.clone() {
            if site == wanted {
                pass.append(Pass { barriers: 0, before_site: Some(BarriersBefore { fewest: 0, most: 0 }) });
            }
            match self.code.ops[site] {
                Op::Barrier { .. } => pass.append(Pass { barriers: 1, before_site: None }),
                Op::Call { label, .. } => pass.append(functions[self.code.site_of(label)]),
                _ => {}
            }
        }
        pass
    }
}
