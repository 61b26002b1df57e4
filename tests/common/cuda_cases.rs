//! The small CUDA cases and the random programs, which share one kernel and one launch.

const CASES: &str = include_str!("../data/cuda-cases.txt");

/// `scripts/record-cuda-programs` makes the same launch on a real card.
pub const LAUNCH: &str = r#"language=cuda&groups=1&local=64&kernel=k&args=[{"length":2048,"fill":0}]"#;

pub fn in_harness(text: &str) -> String {
    let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
    let harness = CASES.split_once("\nharness:\n").unwrap().1.split("\n\n").next().unwrap();
    harness.replace("OUTSIDE", outside).replace("INSIDE", inside)
}

/// Each case's text, and what the card gave for it.
pub fn cases() -> Vec<(String, &'static str)> {
    let mut cases = Vec::new();
    let mut lines = Vec::new();
    for line in CASES.lines().skip_while(|line| !line.starts_with("## ")) {
        if let Some(result) = line.strip_prefix('=') {
            cases.push((std::mem::take(&mut lines).join("\n"), result.trim()));
        } else if !line.is_empty() && !line.starts_with("## ") {
            lines.push(line);
        }
    }
    cases
}

/// What thread 36 wrote, without the zeros at its end.
pub fn shown_values(buffer: &[u8]) -> String {
    let values = buffer.chunks(8).skip(36 * 32).take(32).map(|bytes| i64::from_le_bytes(bytes.try_into().unwrap()));
    let mut values = Vec::from_iter(values.map(|value| value.to_string()));
    while values.last().is_some_and(|last| last == "0") {
        values.pop();
    }
    values.join(" ")
}

/// The 64-bit FNV-1a hash, in which a whole buffer is stored.
pub fn digest(bytes: &[u8]) -> String {
    let add = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, add))
}
