//! Prints what the page makes of files as they are pasted. A `.cl`, `.cu` or `.wgsl` file gets a line for each kernel, which
//! runs with nothing typed, and its verdict. Any other file gets a line for each reading.
//! With `--compile` before the files, kernels are only compiled.

use ndrange_engine::{Engine, NoGpu};
use ndrange_experiment::{Experiment, Key};
use ndrange_import::read_pasted;
use ndrange_protocol::{Request, json};

fn main() -> std::io::Result<()> {
    let mut paths = std::env::args().skip(1).peekable();
    let only_compiles = paths.next_if_eq("--compile").is_some();
    for path in paths {
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        for line in if [".cl", ".cu", ".wgsl"].iter().any(|ending| path.ends_with(ending)) {
            kernels(&text, only_compiles)
        } else {
            readings(&text)
        } {
            println!("{path}\t{line}");
        }
    }
    Ok(())
}

fn readings(text: &str) -> Vec<String> {
    let line = |reading: ndrange_protocol::Pasted| {
        let shown = reading.keys.iter().filter(|(key, value)| key != "source" && !value.is_empty());
        let keys = Vec::from_iter(shown.map(|(key, value)| format!("{key}={value}"))).join(" ");
        let state = match (reading.unresolved.is_empty(), reading.unknown.is_empty()) {
            (true, _) => "resolved",
            (_, false) => "needs values",
            _ => "unresolved",
        };
        format!("{state}\t{keys}\tunknown {:?}\tassumed {:?}", reading.unknown, reading.assumed)
    };
    read_pasted(text).map_or_else(|cause| vec![format!("refused\t{cause}")], |all| all.into_iter().map(line).collect())
}

fn kernels(source: &str, only_compiles: bool) -> Vec<String> {
    let mut engine = Engine::default().reading_wgsl(ndrange_wgsl::compile);
    let request = |experiment: &Experiment| Request::for_source(experiment, source, None);
    let built = pollster::block_on(engine.run(&request(&Experiment::from_link("global=0")), &NoGpu));
    if let (true, Some(problem)) = (built.kernels.is_empty(), built.verdict.problems.first()) {
        return vec![format!("no kernel\tline {}: {}", problem.line.unwrap_or_default().number, problem.message)];
    }
    let names = built.kernels;
    let left_out = built.diagnostics.iter().filter(|note| note.message.contains("cannot run here"));
    let left_out =
        Vec::from_iter(left_out.map(|note| format!("left out\tline {}: {}", note.span.line.number, note.message)));
    let line = |name: String| {
        if only_compiles {
            return format!("compiles\t{name}");
        }
        let mut experiment =
            Experiment::from_pairs([(Key::Kernel.name(), name.as_str()), (Key::Source.name(), source)]);
        experiment.set(Key::Engine, "simulator");
        let experiment = engine.with_own_launch(experiment);
        let request = request(&experiment);
        let report = pollster::block_on(engine.run(&request, &NoGpu));
        let diagnosis = engine.diagnosis_of(&request, &experiment, &report);
        let mut buffers = report.arguments.iter().zip(&report.run.buffers);
        let has_changed = buffers.any(|(before, after)| before.buffer() != after.as_ref());
        let outcome = match report.verdict.problems.first() {
            Some(problem) => format!("refused: {}", problem.message),
            None if has_changed => "changed".into(),
            None if report.arguments.iter().all(|argument| argument.buffer().is_none()) => "no buffer".into(),
            None => "unchanged".into(),
        };
        let launch = experiment.without(&[Key::Source, Key::Kernel, Key::Engine]).link();
        format!("{name}\t{launch}\t{outcome}\t{}", json::verdict(&report, &diagnosis))
    };
    names.into_iter().map(line).chain(left_out).collect()
}
