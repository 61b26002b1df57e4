//! The findings of all launches together.

use ndrange_findings::{Finding, KernelRun};
use ndrange_protocol::Origin;

const MOST_PRINTED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Tally {
    /// For each launch, its findings and where each was first met.
    launches: Vec<(KernelRun, Vec<Origin>)>,
    printed: String,
}

impl Tally {
    pub fn add(&mut self, origin: Origin, run: KernelRun) {
        self.launches.resize_with(self.launches.len().max(origin.launch + 1), Default::default);
        let (own, origins) = &mut self.launches[origin.launch];
        own.has_more_findings |= run.has_more_findings;
        for Finding { line, fault, count, items } in run.findings {
            own.report(line, fault, count, &items);
        }
        origins.resize(own.findings.len(), origin);
        if self.printed.len() < MOST_PRINTED_BYTES {
            self.printed += &run.printed;
            self.printed += if self.printed.len() < MOST_PRINTED_BYTES { "" } else { "\n(The rest is left out.)\n" };
        }
    }

    /// Adds the findings of `other` that are of another kind or line than any of its own.
    pub fn complete_with(&mut self, other: Self) {
        for (finding, origin) in
            other.launches.into_iter().flat_map(|(run, origins)| run.findings.into_iter().zip(origins))
        {
            let mut known = self.launches.get(origin.launch).into_iter().flat_map(|(run, _)| &run.findings);
            if !known.any(|own| (own.line, own.fault.category()) == (finding.line, finding.fault.category())) {
                self.add(origin, KernelRun { findings: vec![finding], ..KernelRun::default() });
            }
        }
    }

    /// The run has no buffers.
    pub fn finish(self) -> (KernelRun, Vec<Origin>) {
        let has_more_findings = self.launches.iter().any(|(run, _)| run.has_more_findings);
        let (findings, origins) =
            self.launches.into_iter().flat_map(|(run, origins)| run.findings.into_iter().zip(origins)).unzip();
        (KernelRun { buffers: Vec::new(), printed: self.printed, findings, has_more_findings }, origins)
    }
}
