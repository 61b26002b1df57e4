//! The comments of C, CUDA and WGSL.

/// The source with each comment as spaces, so that places in the two agree.
pub fn without_comments(source: &str) -> String {
    let mut code = String::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once('/') {
        let end_of = |closing: &str| after[1..].find(closing).map_or(after.len(), |at| 1 + at + closing.len());
        let (slash, length) = match after.as_bytes().first() {
            Some(b'/') => (" ", end_of("\n")),
            Some(b'*') => (" ", end_of("*/")),
            _ => ("/", 0),
        };
        code.extend([before, slash, &" ".repeat(length)]);
        rest = &after[length..];
    }
    code + rest
}
