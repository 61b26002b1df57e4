//! A measurement as text. `content/runs/` holds those from a real card, which stand in when there is no GPU.

use std::fmt::Display;

use ndrange_launch::Driver;
use ndrange_text::{Fields, joined};

use crate::bench::Clock;
use crate::curve::Point;
use crate::measurement::{Measurement, Study};
use crate::speed::Speed;
use crate::ways::{UnevenSetup, Way};

impl Measurement {
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        let mut add = |name: &str, value: &dyn Display| text += &format!("{name}: {value}\n");
        add("study", &self.study.key());
        if let Some(source) = &self.source {
            add("source", source);
        }
        add("adapter", &self.adapter);
        add("software", &self.software);
        add("clock step ns", &nanoseconds(self.clock.step_ms()));
        if let Clock::Wall { fixed_ms, .. } = self.clock {
            add("wall clock fixed ns", &nanoseconds(fixed_ms));
        }
        add("speed", &self.speed.key());
        add("held", &self.held);
        if let Some(width) = self.recorded_width {
            add("recorded width", &width);
        }
        if self.study == Study::Uneven {
            add("items", &self.uneven.items);
            add("heavy", &self.uneven.heavy);
            add("driver", &self.uneven.driver.key());
            add("null local", &self.null_local);
            add("written beyond", &self.written_beyond);
        }
        for Point { x, samples } in &self.points {
            let samples = joined(samples.iter().copied().map(nanoseconds), " ");
            add("x and ns", &format!("{x} {samples}"));
        }
        text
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
            for &ms in samples {
                let time = nanoseconds(ms).to_string();
                rows.push([self.study.key(), &self.adapter, origin, varied, &value, &time].map(String::from));
            }
        }
        rows
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let fields = Fields::new(text);
        let number = |name| read_number(&fields, name);
        let step_ms = milliseconds(number("clock step ns")?);
        let clock = match number("wall clock fixed ns") {
            Some(fixed_ns) => Clock::Wall { step_ms, fixed_ms: milliseconds(fixed_ns) },
            None => Clock::Timestamps { step_ms },
        };
        Some(Self {
            study: Study::named(fields.get("study")?)?,
            adapter: fields.get("adapter")?.into(),
            software: fields.get("software")? == "true",
            clock,
            points: fields.all("x and ns").map(read_point).collect::<Option<_>>()?,
            held: number("held")?,
            recorded_width: number("recorded width"),
            uneven: read_uneven_setup(&fields).unwrap_or_default(),
            null_local: number("null local").unwrap_or(0),
            written_beyond: number("written beyond").unwrap_or(0),
            speed: fields.get("speed").and_then(|key| key.parse().ok()).unwrap_or(Speed::Steady),
            is_retry: false,
            progress: 1.0,
            source: fields.get("source").map(String::from),
        })
    }
}

fn nanoseconds(ms: f64) -> u64 {
    (ms * 1e6).round() as u64
}

fn milliseconds(ns: u32) -> f64 {
    f64::from(ns) / 1e6
}

fn read_number(fields: &Fields, name: &'static str) -> Option<u32> {
    fields.get(name)?.parse().ok()
}

/// The line has x, and then each sample in nanoseconds.
fn read_point(line: &str) -> Option<Point> {
    let numbers: Vec<u32> = line.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (&x, samples) = numbers.split_first()?;
    Some(Point { x, samples: samples.iter().copied().map(milliseconds).collect() })
}

fn read_uneven_setup(fields: &Fields) -> Option<UnevenSetup> {
    let driver_key = fields.get("driver")?;
    Some(UnevenSetup {
        items: read_number(fields, "items")?,
        heavy: fields.get("heavy")? == "true",
        driver: Driver::ALL.into_iter().find(|driver| driver.key() == driver_key)?,
    })
}
