//! The engine's answer to each call.

use std::cell::RefCell;

use futures::FutureExt;
use ndrange_export::shorten;
use ndrange_import::data::read_data;
use ndrange_import::read_pasted_with;
use ndrange_protocol::{Ask, Call, Reply};

use crate::engine::Engine;
use crate::host::{Host, NoGpu};

impl Engine {
    pub async fn answer(&mut self, call: Call, host: &impl Host) -> Reply {
        match call {
            Call::Run(request) => Reply::Ran(self.run(&request, host).await.into()),
            Call::Inspect(request, focus) => Reply::Inspected(self.inspect(&request, &focus, host)),
            Call::Count { request, model, is_whole } => {
                Reply::Counted(self.profile(&request, model, is_whole).map(Box::new))
            }
            Call::Compare(own, baseline) => Reply::Compared(self.compare(&own, &baseline, host).await),
            Call::LineUp(own, baseline) => Reply::LinedUp(self.line_up(&own, baseline.as_ref(), host).await),
            Call::LineUpLocalSizes(request) => Reply::LinedUp(self.line_up_local_sizes(&request, host).await),
            Call::Grade { rubric, source } => Reply::Graded(self.grade(&rubric, &source)),
            Call::Expect(rubric) => Reply::Expected(self.expect(&rubric)),
            Call::SuitLaunch(request) => Reply::Suited(self.suit_launch(&request)),
            Call::ReadPasted(text, answers) => Reply::Read(read_pasted_with(&text, &answers).map_err(String::from)),
            Call::WriteHostProgram(request) => Reply::Written(self.host_program(&request)),
            Call::Shorten(address) => Reply::Shortened(shorten(address)),
            Call::PlanRounds(request) => Reply::Planned(self.plan_rounds(&request)),
            Call::SimulateRounds(request, rounds) => Reply::Simulated(self.simulate_rounds(&request, rounds)),
            Call::ReadData(contents, parameter) => Reply::DataRead(read_data(&contents, &parameter)),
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
