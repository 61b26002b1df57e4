//! Prints what the page makes of files as they are pasted: each reading, and how each kernel runs with no arguments.
//! `docs/measurements.md` counts these lines.

use ndrange_engine::read_pasted;

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        for reading in read_pasted(&text).unwrap_or_default() {
            let shown = reading.keys.iter().filter(|(key, value)| key != "source" && !value.is_empty());
            let keys = Vec::from_iter(shown.map(|(key, value)| format!("{key}={value}"))).join(" ");
            println!(
                "read\t{path}\t{}\t{keys}\tunknown {:?}\tassumed {:?}\t{}",
                reading.title,
                reading.unknown,
                reading.assumed,
                reading.unresolved.len()
            );
        }
    }
    Ok(())
}
