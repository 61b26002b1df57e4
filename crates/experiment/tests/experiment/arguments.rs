//! Typed arguments outlast changes to their kernel.

use ndrange_experiment::{ArgumentMemory, Parameter, ParameterKind, Spec};
use ndrange_values::Scalar;

/// A name with a star is a buffer's.
fn parameters(names: &str) -> Vec<Parameter> {
    let parameter = |name: &str| Parameter {
        name: name.trim_start_matches('*').into(),
        declared: String::new(),
        kind: if name.starts_with('*') { ParameterKind::Buffer } else { ParameterKind::Value },
        is_const: false,
        scalar: Scalar::Int,
        is_struct: false,
        lanes: 1,
        element_bytes: 4,
        is_implicit: false,
        image: None,
        usage: Default::default(),
        resource: None,
    };
    names.split(' ').map(parameter).collect()
}

/// Each entry is told by its length, and 0 stands for a guess.
fn typed(lengths: &[u64]) -> Vec<Option<Spec>> {
    lengths.iter().map(|&length| (length > 0).then(|| Spec::zeros(length))).collect()
}

#[test]
fn a_typed_argument_stays_with_its_parameter() {
    let mut memory = ArgumentMemory::default();
    let mut entries = memory.rearrange(typed(&[1, 2]), "k", &parameters("*a n"));
    for (kernel, names, expected) in [
        ("k", "n *a", &[2, 1][..]),
        ("k", "n *added *a", &[2, 0, 1]),
        ("k", "n *added *renamed", &[2, 0, 1]),
        ("k", "*n *added", &[0, 0]),
        ("other", "*only", &[0]),
        ("k", "*renamed n", &[1, 2]),
    ] {
        entries = memory.rearrange(entries, kernel, &parameters(names));
        assert_eq!(entries, typed(expected), "{kernel}({names})");
    }
}
