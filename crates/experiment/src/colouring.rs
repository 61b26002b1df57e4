//! What the visitor has chosen to colour the grid by.

use strum::IntoStaticStr;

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

    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "Global ID",
            Self::Local => "Local ID",
            Self::Group => "Group ID",
            Self::Subgroup => "Subgroup",
            Self::Arrival => "Arrival",
        }
    }
}
