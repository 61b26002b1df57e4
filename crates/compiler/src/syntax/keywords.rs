//! The words that OpenCL C and CUDA keep for themselves.

use crate::dialect::Dialect;
use crate::types::Type;

/// `__global`, `__restrict__` and `global` are one word each.
pub(super) fn plain(word: &str) -> &str {
    word.strip_prefix("__").map_or(word, |word| word.strip_suffix("__").unwrap_or(word))
}

pub(super) fn is_type_word(word: &str, dialect: Dialect) -> bool {
    match (plain(word), dialect) {
        ("const" | "volatile" | "restrict" | "static" | "extern" | "inline" | "typedef", _) => true,
        ("signed" | "unsigned" | "struct" | "union" | "enum" | "void", _) => true,
        ("attribute", _) => word != "attribute",
        ("kernel" | "global" | "local" | "constant" | "private", Dialect::OpenCl) => true,
        ("image2d_t" | "read_only" | "write_only" | "read_write", Dialect::OpenCl) => true,
        (plain, Dialect::OpenCl) => is_other_image(plain) || Type::named(word).is_some(),
        (_, Dialect::Cuda) => {
            matches!(word, "bool" | "char" | "short" | "int" | "long" | "float" | "double" | "auto" | "decltype")
                || matches!(word, "class" | "typename" | "constexpr" | "register" | "mutable" | "friend" | "explicit")
                || matches!(word, "__global__" | "__device__" | "__constant__" | "__shared__" | "__managed__")
        }
    }
}

pub(super) fn is_keyword(word: &str, dialect: Dialect) -> bool {
    is_type_word(word, dialect)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default")
        || matches!(word, "break" | "continue" | "return" | "goto" | "sizeof")
}

pub(super) fn is_other_image(word: &str) -> bool {
    matches!(word, "image1d_t" | "image1d_array_t" | "image1d_buffer_t" | "image2d_array_t" | "image3d_t")
}
