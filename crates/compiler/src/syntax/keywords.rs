//! The words that OpenCL C keeps for itself.

use crate::types::Type;

/// `__global`, `__restrict__` and `global` are one word each.
pub(super) fn plain(word: &str) -> &str {
    word.strip_prefix("__").map_or(word, |word| word.strip_suffix("__").unwrap_or(word))
}

pub(super) fn is_type_word(word: &str) -> bool {
    match plain(word) {
        "const" | "volatile" | "restrict" | "static" | "extern" | "inline" | "typedef" | "kernel" | "global"
        | "local" | "constant" | "private" | "signed" | "unsigned" | "struct" | "union" | "enum" | "void" => true,
        "attribute" => word != "attribute",
        plain => is_image_word(plain) || Type::named(word).is_some(),
    }
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_type_word(word)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default")
        || matches!(word, "break" | "continue" | "return" | "goto" | "sizeof")
}

pub(super) fn is_image_word(word: &str) -> bool {
    matches!(word, "image1d_t" | "image1d_array_t" | "image1d_buffer_t" | "image2d_t" | "image2d_array_t" | "image3d_t")
        || matches!(word, "sampler_t" | "read_only" | "write_only" | "read_write")
}
