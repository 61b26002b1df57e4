//! What CUDA has and this compiler does not, so that it can be named at its line.

use crate::diagnostic::Result;
use crate::lexer::{Kind, Token};

/// Each feature, and how the names that belong to it start. A name that ends in a space must be whole.
const NOT_TAKEN: [(&str, &[&str]); 9] = [
    ("tensor cores", &["wmma::", "nvcuda::"]),
    ("PTX", &["asm ", "__asm"]),
    (
        "libraries",
        &[
            "cub::",
            "thrust::",
            "cutlass::",
            "cute::",
            "curand",
            "cublas",
            "cufft",
            "torch::",
            "at::",
            "c10::",
            "cuda::pipeline",
            "cuda::barrier",
            "cuda::atomic",
            "cuda::memcpy_async",
            "__pipeline_",
        ],
    ),
    (
        "textures",
        &[
            "tex1D",
            "tex2D",
            "tex3D",
            "texCubemap",
            "surf1D",
            "surf2D",
            "surf3D",
            "cudaTextureObject_t ",
            "cudaSurfaceObject_t ",
        ],
    ),
    ("16-bit floats", &["__half", "__float2half", "__nv_bfloat", "nv_bfloat", "__hadd2 ", "__hmul", "__hfma"]),
    ("memory that a kernel allocates", &["new ", "delete ", "malloc ", "alloca "]),
    (
        "groups of threads that are larger than a block",
        &["this_grid ", "grid_group ", "this_cluster ", "this_multi_grid "],
    ),
    ("clocks", &["clock ", "clock64 ", "__nanosleep "]),
    ("exceptions or virtual functions", &["throw ", "try ", "virtual ", "dynamic_cast "]),
];

pub fn refuse_what_is_not_taken(tokens: &[Token]) -> Result<()> {
    for (position, token) in tokens.iter().enumerate() {
        if token.is("<<") && tokens.get(position + 1).is_some_and(|next| next.is("<")) {
            return token.span.unsupported("NDRange Lab does not take kernels that launch other kernels.");
        }
        if token.kind == Kind::Name
            && !token.span.line.is_in_prelude()
            && let Some(feature) = feature_of(&token.text)
        {
            return token
                .span
                .unsupported(format!("NDRange Lab does not take {feature}, so it cannot run {}.", token.text));
        }
    }
    Ok(())
}

/// The feature that a name belongs to, with its namespaces or without them.
fn feature_of(name: &str) -> Option<&'static str> {
    let qualified = format!("{name} ");
    let unqualified = qualified.rsplit("::").next().unwrap_or_default();
    let fits = |start: &&str| qualified.starts_with(start) || unqualified.starts_with(start);
    NOT_TAKEN.iter().find(|(_, starts)| starts.iter().any(fits)).map(|(feature, _)| *feature)
}
