//! WGSL names that stay as close to the source's as WGSL allows.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::library;

/// WGSL's keywords and reserved words that are names in C.
const KEYWORDS: &str = "alias const_assert continuing diagnostic discard enable fn let loop override requires var NULL \
    Self abstract active alignas alignof as asm asm_fragment async attribute await become binding_array cast catch \
    class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast \
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper dynamic_cast explicit export \
    extends external fallthrough filter final finally friend from fxgroup get groupshared highp impl implements import \
    instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new \
    nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package \
    packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref \
    regardless reinterpret_cast require resource self set shared smooth snorm static_assert static_cast std subroutine \
    super target template this thread_local throw trait try type typeid typename typeof unless unorm unsafe unsized \
    use using varying virtual wgsl where with writeonly yield";
/// The names that WGSL predeclares and generated code uses.
const PREDECLARED_NAMES: &str = "array atomic bitcast ptr private f16 f32 i32 u32 function storage uniform workgroup \
    read read_write abs all any ceil clamp cross degrees distance dot exp exp2 floor fma frexp ldexp length log log2 \
    max min normalize radians round select sign sqrt step trunc countLeadingZeros countOneBits countTrailingZeros \
    extractBits inverseSqrt storageBarrier workgroupBarrier mix pack2x16float unpack2x16float workgroupUniformLoad \
    subgroupBallot subgroupShuffle";
/// The constants, variables and parameters of generated code.
const GENERATED_NAMES: &str = "GLOBAL_SIZE GLOBAL_OFFSET ENQUEUED_LOCAL_SIZE NUM_GROUPS LOCAL_SIZE GROUPS FIRST_GROUP \
    WORK_DIM STEP_BUDGET main group_id turns at site value bits shift mask word old a_ b_ c_";
/// The names of generated functions and of vector types start with these.
const GENERATED_PREFIXES: [&str; 10] =
    ["_", "cl_", "image_size_", "read_", "write_", "copy_", "atomic", "vec2", "vec3", "vec4"];

/// From this number on, suffixes skip ahead, so that many variables of one name need not each try them all.
const MAX_CONSECUTIVE_SUFFIX: usize = 50;

static RESERVED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    [KEYWORDS, PREDECLARED_NAMES, GENERATED_NAMES].into_iter().flat_map(str::split_whitespace).collect()
});

/// The names that are in use.
#[derive(Clone, Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    /// A name like `wanted` that nothing else has. From now on it is in use.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if stem.is_empty() {
            stem = "t".into();
        } else if GENERATED_PREFIXES.iter().any(|prefix| stem.starts_with(prefix)) {
            stem = format!("my_{stem}");
        }
        let mut name = stem.clone();
        for number in 2.. {
            if self.is_free(&name) {
                break;
            }
            let suffix = if number < MAX_CONSECUTIVE_SUFFIX { number } else { number + self.0.len() };
            name = format!("{stem}_{suffix}");
        }
        self.0.insert(name.clone());
        name
    }

    fn is_free(&self, name: &str) -> bool {
        !RESERVED.contains(name) && !library::declares(name) && !self.0.contains(name)
    }
}
