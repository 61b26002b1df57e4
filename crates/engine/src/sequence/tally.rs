//! The findings of all launches together.

use ndrange_findings::{Finding, KernelRun};
use ndrange_protocol::Origin;

const MOST_PRINTED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Tally {
    launches: Vec<LaunchTally>,
    printed: String,
}

/// The findings of one launch over all its rounds.
#[derive(Default)]
struct LaunchTally {
    run: KernelRun,
    /// Where each finding was first met.
    origins: Vec<Origin>,
}

impl Tally {
    pub fn add(&mut self, origin: Origin, run: KernelRun) {
        if self.launches.len() <= origin.launch {
            self.launches.resize_with(origin.launch + 1, LaunchTally::default);
        }
        let launch = &mut self.launches[origin.launch];
        launch.run.has_more_findings |= run.has_more_findings;
        for Finding { line, fault, count, items } in run.findings {
            launch.run.report(line, fault, count, &items);
        }
        launch.origins.resize(launch.run.findings.len(), origin);
        if self.printed.len() < MOST_PRINTED_BYTES {
            self.printed += &run.printed;
            if self.printed.len() >= MOST_PRINTED_BYTES {
                self.printed += "\n(The rest is left out.)\n";
            }
        }
    }

    /// Adds the findings of `other` that are of another kind or line than any that it has.
    pub fn complete_with(&mut self, other: Self) {
        for launch in other.launches {
            for (finding, origin) in launch.run.findings.into_iter().zip(launch.origins) {
                if !self.has_one_like(&finding, origin.launch) {
                    self.add(origin, KernelRun { findings: vec![finding], ..KernelRun::default() });
                }
            }
        }
    }

    /// Gives a run without buffers, and the origin of each of its findings.
    pub fn finish(self) -> (KernelRun, Vec<Origin>) {
        let mut run = KernelRun { printed: self.printed, ..KernelRun::default() };
        let mut origins = Vec::new();
        for launch in self.launches {
            run.has_more_findings |= launch.run.has_more_findings;
            run.findings.extend(launch.run.findings);
            origins.extend(launch.origins);
        }
        (run, origins)
    }

    fn has_one_like(&self, finding: &Finding, launch: usize) -> bool {
        let Some(launch) = self.launches.get(launch) else { return false };
        let category = finding.fault.category();
        launch.run.findings.iter().any(|other| other.line == finding.line && other.fault.category() == category)
    }
}
