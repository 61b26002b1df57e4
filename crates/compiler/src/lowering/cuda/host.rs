//! What belongs to the host, or is no constant to nvcc, although it could be worked out here.

use ndrange_text::quoted;

use crate::diagnostic::{Result, host_code};
use crate::ir::{Expression, Node};
use crate::lowering::state::Lowering;
use crate::lowering::values::without_offsets;
use crate::syntax::tree::Call;

/// What the prelude has of `std::`, and nvcc gives to kernels only as `cuda::std::`.
const ONLY_FOR_THE_HOST: [&str; 6] = ["min", "max", "swap", "lowest", "epsilon", "infinity"];

impl Lowering {
    /// Whether a call of one of the host's `constexpr` functions is an error here.
    pub(super) fn refuses_host_constexpr(&self) -> bool {
        self.body.function.is_some() && !self.cuda.relaxes_constexpr
    }

    pub(super) fn refuse_host_library(&self, call: &Call) -> Result<()> {
        if call.is_from_std && ONLY_FOR_THE_HOST.contains(&&*call.name) && self.refuses_host_constexpr() {
            return self.span.invalid(format!(
                "This {} from std is host code, which a kernel cannot use. CUDA has min, max, FLT_MAX and cuda::std.",
                quoted(&call.name)
            ));
        }
        Ok(())
    }

    /// Fails if the pointer leads into one of the host's constant arrays.
    pub(in crate::lowering) fn refuse_host_array(&self, pointer: &Expression) -> Result<()> {
        if let Node::Address(variable) = *without_offsets(pointer).node
            && self.cuda.host_arrays.contains(&variable)
        {
            return self.unusable(&host_code(&self.program.variables[variable].name));
        }
        Ok(())
    }

    /// Lowers something that must be a constant.
    pub(in crate::lowering) fn refusing_warp_size<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let earlier_reads = self.cuda.reads_of_warp_size;
        let value = lower(self)?;
        if self.cuda.reads_of_warp_size != earlier_reads {
            return self.span.invalid("warpSize is a variable, and a constant is needed here. Write 32, or a #define.");
        }
        Ok(value)
    }
}
