//! A measurement as text. `content/runs/` holds those from a real card, which stand in when there is no GPU.

use ndrange_launch::Driver;
use ndrange_text::{Fields, joined};

use crate::bench::Clock;
use crate::curve::Point;
use crate::measurement::{Measurement, Study};
use crate::ways::{UnevenSetup, Way};

impl Measurement {
    pub fn to_text(&self) -> String {
        let (step_ms, fixed_ms) = match self.clock {
            Clock::Timestamps { step_ms } => (step_ms, None),
            Clock::Wall { step_ms, fixed_ms } => (step_ms, Some(fixed_ms)),
        };
        let nanoseconds = |ms: f64| ((ms * 1e6).round() as u64).to_string();
        let uneven = |value: String| (self.study == Study::Uneven).then_some(value);
        let header = [
            ("study", Some(self.study.key().into())),
            ("source", self.source.clone()),
            ("adapter", Some(self.adapter.clone())),
            ("software", Some(self.software.to_string())),
            ("clock step ns", Some(nanoseconds(step_ms))),
            ("wall clock fixed ns", fixed_ms.map(nanoseconds)),
            ("held", Some(self.held.to_string())),
            ("recorded width", self.recorded_width.map(|width| width.to_string())),
            ("items", uneven(self.uneven.items.to_string())),
            ("heavy", uneven(self.uneven.heavy.to_string())),
            ("driver", uneven(self.uneven.driver.key().into())),
            ("null local", uneven(self.null_local.to_string())),
            ("written beyond", uneven(self.written_beyond.to_string())),
        ];
        let points = self.points.iter().map(|Point { x, samples }| {
            ("x and ns", Some(format!("{x} {}", joined(samples.iter().copied().map(nanoseconds), " "))))
        });
        header.into_iter().chain(points).filter_map(|(name, value)| Some(format!("{name}: {}\n", value?))).collect()
    }

    /// For each timing: the study, the adapter, a stored run's origin, what was varied, its value, and nanoseconds.
    pub fn samples(&self) -> Vec<[String; 6]> {
        let mut rows = Vec::new();
        for Point { x, samples } in &self.points {
            let (varied, value) = match self.study {
                Study::Waves => ("groups", x.to_string()),
                Study::Lanes => ("local size", x.to_string()),
                Study::Uneven => ("way", Way::ALL[*x as usize].name().into()),
            };
            let origin = self.source.as_deref().unwrap_or("recorded in this browser");
            let row = |ms: &f64| {
                [self.study.key(), &self.adapter, origin, varied, &value, &((ms * 1e6).round() as u64).to_string()]
                    .map(String::from)
            };
            rows.extend(samples.iter().map(row));
        }
        rows
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let fields = Fields::new(text);
        let number = |name| fields.get(name)?.parse::<u32>().ok();
        let ms = |ns: u32| f64::from(ns) / 1e6;
        let step_ms = ms(number("clock step ns")?);
        let point = |line: &str| {
            let numbers = line.split_whitespace().map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()?;
            let (&x, samples) = numbers.split_first()?;
            Some(Point { x, samples: samples.iter().copied().map(ms).collect() })
        };
        let uneven = || {
            let driver = Driver::ALL.into_iter().find(|driver| Some(driver.key()) == fields.get("driver"))?;
            Some(UnevenSetup { items: number("items")?, heavy: fields.get("heavy")? == "true", driver })
        };
        Some(Self {
            study: Study::ALL.into_iter().find(|study| Some(study.key()) == fields.get("study"))?,
            adapter: fields.get("adapter")?.into(),
            software: fields.get("software")? == "true",
            clock: number("wall clock fixed ns")
                .map_or(Clock::Timestamps { step_ms }, |fixed| Clock::Wall { step_ms, fixed_ms: ms(fixed) }),
            points: fields.all("x and ns").map(point).collect::<Option<_>>()?,
            held: number("held")?,
            recorded_width: number("recorded width"),
            uneven: uneven().unwrap_or_default(),
            null_local: number("null local").unwrap_or(0),
            written_beyond: number("written beyond").unwrap_or(0),
            progress: 1.0,
            source: fields.get("source").map(String::from),
        })
    }
}
