//! Reads the build options of `clBuildProgram` and of nvcc.

use ndrange_text::quoted;

use crate::diagnostic::{Result, Span};
use crate::semantics::Semantics;

/// The `-D` and `-U` options, written as directives.
pub fn definitions(options: &str, semantics: &Semantics) -> Result<String> {
    let options = options.replace(['–', '—', '−'], "-").replace(['“', '”'], "\"");
    let mut words = words(&options);
    let mut directives = String::new();
    while let Some(word) = words.next() {
        if let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) {
            let argument = if attached.is_empty() { words.next().unwrap_or_default() } else { attached };
            let argument = argument.replace('"', "");
            let (name, value) = argument.split_once('=').unwrap_or((&argument, "1"));
            match flag {
                "-D" => directives += &format!("#define {name} {value}\n"),
                "-U" => directives += &format!("#undef {name}\n"),
                // Headers are found by their names alone.
                _ => {}
            }
        } else if !is_passed_over(word, semantics) {
            return Span::default()
                .invalid(format!("{} is not a build option. Define a macro as -D NAME=4.", quoted(word)));
        } else if let Some((_, version)) = word.rsplit_once("sm_") {
            directives += &format!("#define __CUDA_ARCH__ {}0\n", version.trim_end_matches(char::is_alphabetic));
        } else if word == "-cl-fast-relaxed-math" {
            directives += "#define __FAST_RELAXED_MATH__ 1\n";
        }
    }
    Ok(directives)
}

/// Splits at the spaces that stand outside double quotes.
fn words(options: &str) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    let is_gap = move |next: char| {
        if next == '"' {
            in_quotes = !in_quotes;
        }
        next.is_whitespace() && !in_quotes
    };
    options.split(is_gap).filter(|word| !word.is_empty())
}

fn is_passed_over(word: &str, semantics: &Semantics) -> bool {
    // In `-arch sm_75`, the second word belongs to the option.
    let looks_like_option = word.starts_with('-') || word.starts_with("sm_");
    (semantics.ignores_unknown_options && looks_like_option)
        || word.starts_with("-cl-")
        || ["-w", "-Werror", "-g"].contains(&word)
}
