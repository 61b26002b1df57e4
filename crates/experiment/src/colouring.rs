//! What the visitor has chosen to colour the grid by.

use strum::IntoStaticStr;

use crate::language::Language;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Colouring {
    Global,
    #[default]
    Local,
    Group,
    Subgroup,
    Arrival,
}

impl Colouring {
    pub const ALL: [Self; 5] = [Self::Global, Self::Local, Self::Group, Self::Subgroup, Self::Arrival];

    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn name(self, api: Language) -> &'static str {
        match (self, api) {
            (Self::Global, _) => "Global ID",
            (Self::Local, Language::Cuda) => "threadIdx",
            (Self::Local, _) => "Local ID",
            (Self::Group, Language::OpenCl) => "Group ID",
            (Self::Group, Language::Cuda) => "blockIdx",
            (Self::Group, Language::Wgsl) => "Workgroup ID",
            (Self::Subgroup, Language::Cuda) => "Warp",
            (Self::Subgroup, _) => "Subgroup",
            (Self::Arrival, _) => "Arrival",
        }
    }
}
