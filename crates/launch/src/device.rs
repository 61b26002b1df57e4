//! The devices that a launch can be judged against.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::axes::{Sizes, product};

/// The two device limits that judge a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct GroupLimits {
    /// `CL_DEVICE_MAX_WORK_GROUP_SIZE`.
    pub items: u64,
    /// `CL_DEVICE_MAX_WORK_ITEM_SIZES`.
    pub sizes: Sizes,
}

impl GroupLimits {
    pub const WEBGPU_DEFAULT: Self = Self { items: 256, sizes: [256, 256, 64] };
    pub const NVIDIA: Self = Self { items: 1024, sizes: [1024, 1024, 64] };

    pub fn allow(&self, local: Sizes) -> bool {
        product(local) <= self.items.into() && (0..3).all(|axis| local[axis] <= self.sizes[axis])
    }

    /// The widest group along one axis, if the others are 1.
    pub fn along(&self, axis: usize) -> u64 {
        self.items.min(self.sizes[axis])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Device {
    #[default]
    This,
    #[strum(serialize = "gtx-1650-ti")]
    Gtx1650Ti,
    H100,
    #[strum(serialize = "webgpu-default")]
    WebGpuDefault,
}

impl Device {
    pub const ALL: [Self; 4] = [Self::This, Self::Gtx1650Ti, Self::H100, Self::WebGpuDefault];

    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::This => "This adapter",
            Self::Gtx1650Ti => "GTX 1650 Ti",
            Self::H100 => "H100",
            Self::WebGpuDefault => "WebGPU's defaults",
        }
    }

    /// `This` without an adapter means WebGPU's defaults.
    pub fn limits(self, adapter: Option<GroupLimits>) -> GroupLimits {
        match self {
            Self::This => adapter.unwrap_or(GroupLimits::WEBGPU_DEFAULT),
            Self::Gtx1650Ti | Self::H100 => GroupLimits::NVIDIA,
            Self::WebGpuDefault => GroupLimits::WEBGPU_DEFAULT,
        }
    }

    /// `CL_DEVICE_MAX_COMPUTE_UNITS`, where it is known.
    pub fn compute_units(self) -> Option<u32> {
        match self {
            Self::Gtx1650Ti => Some(16),
            Self::H100 => Some(132),
            Self::This | Self::WebGpuDefault => None,
        }
    }

    /// Ends a sentence about a limit.
    pub fn place(self, has_adapter: bool) -> &'static str {
        match self {
            Self::This if has_adapter => "on a device with this adapter's limits",
            Self::This | Self::WebGpuDefault => "on a device with WebGPU's default limits",
            Self::Gtx1650Ti => "on a GTX 1650 Ti",
            Self::H100 => "on an H100",
        }
    }
}
