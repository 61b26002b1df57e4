//! The words that OpenCL C and CUDA keep for themselves.

use crate::semantics::{Library, Semantics};
use crate::types::Type;

/// A keyword in its shortest spelling, so that `__global` is `global` and `__restrict__` is `restrict`.
pub(super) fn without_underscores(word: &str) -> &str {
    let Some(word) = word.strip_prefix("__") else { return word };
    word.strip_suffix("__").unwrap_or(word)
}

/// Whether a type can start with this word.
pub(super) fn is_type_word(word: &str, semantics: &Semantics) -> bool {
    let is_in_library = match semantics.library {
        Library::OpenCl => is_opencl_type_word(word),
        Library::Cuda => is_cuda_space(word),
    };
    is_in_library || is_c_type_word(word) || (semantics.is_cpp && is_cpp_type_word(word))
}

fn is_c_type_word(word: &str) -> bool {
    match without_underscores(word) {
        "const" | "volatile" | "restrict" | "static" | "extern" | "inline" | "typedef" => true,
        "signed" | "unsigned" | "struct" | "union" | "enum" | "void" => true,
        // It is a keyword only with its underscores.
        "attribute" => word != "attribute",
        _ => false,
    }
}

fn is_cpp_type_word(word: &str) -> bool {
    matches!(word, "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "auto" | "decltype")
        || matches!(word, "class" | "typename" | "constexpr" | "register" | "mutable" | "friend" | "explicit")
}

fn is_opencl_type_word(word: &str) -> bool {
    match without_underscores(word) {
        "kernel" | "global" | "local" | "constant" | "private" => true,
        "image2d_t" | "read_only" | "write_only" | "read_write" => true,
        other => is_other_image(other) || Type::named(word).is_some(),
    }
}

/// Whether this word puts a function or a variable on CUDA's device.
pub(super) fn is_cuda_space(word: &str) -> bool {
    matches!(word, "__global__" | "__device__" | "__constant__" | "__shared__" | "__managed__")
}

pub(super) fn is_keyword(word: &str, semantics: &Semantics) -> bool {
    is_type_word(word, semantics)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default")
        || matches!(word, "break" | "continue" | "return" | "goto" | "sizeof")
}

/// Whether it names a kind of image that this compiler does not take.
pub(super) fn is_other_image(word: &str) -> bool {
    matches!(word, "image1d_t" | "image1d_array_t" | "image1d_buffer_t" | "image2d_array_t" | "image3d_t")
}
