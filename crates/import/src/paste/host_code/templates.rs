//! The type for which CUDA makes a kernel's template, where the launch leaves that to its arguments.

use ndrange_compiler::lexer::Token;
use ndrange_values::Scalar;

use crate::paste::host_arguments::HostArguments;

/// The most tokens in a kernel's head.
const LONGEST_HEAD: usize = 200;

/// Such as `sum<int>`, for a template on one type. `None` for any other kernel.
pub fn deduced_instance(tokens: &[Token], kernel: &str, arguments: &HostArguments) -> Option<String> {
    for start in (0..tokens.len()).filter(|&start| tokens[start].is("template")) {
        let head = tokens[start..].iter().take(LONGEST_HEAD).take_while(|token| !token.is("{") && !token.is(";"));
        let words = Vec::from_iter(head.map(|token| &*token.text));
        let ["template", "<", "typename" | "class", type_name, ">", rest @ ..] = &words[..] else { continue };
        let Some(name) = rest.windows(2).position(|pair| pair == [kernel, "("]) else { continue };
        for (index, parameter) in rest[name + 2..].split(|&word| word == ",").enumerate() {
            if parameter.contains(type_name)
                && let Some(scalar) = arguments.get(&index.to_string()).and_then(|argument| argument.scalar)
            {
                return Some(format!("{kernel}<{}>", name_in_c(scalar)));
            }
        }
    }
    None
}

fn name_in_c(scalar: Scalar) -> String {
    scalar.name().strip_prefix('u').map_or(scalar.name().into(), |signed| format!("unsigned {signed}"))
}
