//! The engine's answer to each call.

use std::cell::RefCell;

use futures::FutureExt;
use ndrange_export::{png, shorten};
use ndrange_import::data::read_data;
use ndrange_import::{read_pasted_with, unzipped};
use ndrange_protocol::{Ask, Call, Reply};

use crate::engine::Engine;
use crate::environment::{Environment, NoGpu};

impl Engine {
    pub async fn answer(&mut self, call: Call, environment: &impl Environment) -> Reply {
        match call {
            Call::Run(request) => Reply::Ran(self.run(&request, environment).await.into()),
            Call::Inspect(request, focus) => Reply::Inspected(self.inspect(&request, &focus, environment)),
            Call::Count { request, model, is_whole } => {
                Reply::Counted(self.profile(&request, model, is_whole).map(Box::new))
            }
            Call::Draw(experiment, subject) => Reply::Drawn(self.draw(experiment, &subject).map(Box::new)),
            Call::Compare(request, baseline) => Reply::Compared(self.compare(&request, &baseline, environment).await),
            Call::PrepareTiming(request, baseline) => {
                Reply::TimingPrepared(self.prepare_timing(&request, baseline.as_ref(), environment).await)
            }
            Call::PrepareSweep(request) => Reply::TimingPrepared(self.prepare_sweep(&request, environment).await),
            Call::Grade { rubric, source } => Reply::Graded(self.grade(&rubric, &source)),
            Call::Expect(rubric) => Reply::Expected(self.expect(&rubric)),
            Call::Draft(drafting) => Reply::Drafted(self.draft(&drafting)),
            Call::Doubt(rubric, starter) => Reply::Doubted(self.doubts(&rubric, &starter)),
            Call::Unzip(zip) => Reply::Unzipped(unzipped(&zip.to_vec())),
            Call::GuessLaunch(request) => Reply::LaunchGuessed(self.guess_launch(&request)),
            Call::ReadLaunch(request) => Reply::LaunchRead(self.read_launch(&request)),
            Call::Diagnose(checked) => Reply::Diagnosed(self.weigh(&checked)),
            Call::ReadPasted(text, answers) => Reply::Read(read_pasted_with(&text, &answers).map_err(String::from)),
            Call::WriteHostProgram(request) => Reply::Written(self.host_program(&request)),
            Call::WritePng(rgba, width) => Reply::PngWritten(png(&rgba.to_vec(), width).into()),
            Call::Shorten(address) => Reply::Shortened(shorten(address)),
            Call::PlanRounds(request) => Reply::Planned(self.plan_rounds(&request)),
            Call::SimulateRounds(request, rounds) => Reply::Simulated(self.simulate_rounds(&request, rounds)),
            Call::ReadData(contents, parameter, choices) => Reply::DataRead(read_data(&contents, &parameter, &choices)),
            Call::RanOnGpu(_) | Call::RanSequenceOnGpu(_) => Reply::Failed("no run was waiting for the GPU".into()),
        }
    }
}

/// An engine in the thread that asks it.
pub struct LocalEngine(pub RefCell<Engine>);

impl Ask for LocalEngine {
    async fn ask(&self, call: Call) -> Result<Reply, String> {
        Ok(self.0.borrow_mut().answer(call, &NoGpu).now_or_never().expect("only a GPU is waited for"))
    }
}
