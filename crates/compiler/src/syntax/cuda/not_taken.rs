//! What CUDA has and this compiler does not, so that it can be named at its line.

use crate::diagnostic::Result;
use crate::lexer::{Kind, Token};

/// Each thing, and how the names that belong to it start. A name that ends in a space must be whole.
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
    for (place, token) in tokens.iter().enumerate() {
        if token.is("<<") && tokens.get(place + 1).is_some_and(|next| next.is("<")) {
            return token.span.unsupported("NDRange Lab does not take kernels that launch other kernels.");
        }
        if token.kind == Kind::Name && !token.span.line.is_in_prelude() {
            let whole = format!("{} ", token.text);
            let last = format!("{} ", token.text.rsplit("::").next().unwrap_or_default());
            let fits = |start: &&str| whole.starts_with(start) || last.starts_with(start);
            if let Some((what, _)) = NOT_TAKEN.iter().find(|(_, starts)| starts.iter().any(fits)) {
                return token
                    .span
                    .unsupported(format!("NDRange Lab does not take {what}, so it cannot run {}.", token.text));
            }
        }
    }
    Ok(())
}
