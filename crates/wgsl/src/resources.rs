//! A module's resource variables, as the parameters of its kernels.

use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, GlobalVariable, Module, StorageAccess};
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_compiler::types::{Member, Scalar, Type};
use ndrange_values::{ResourceShape, StructMember};

use crate::types::{Result, Types, image_type, space_of};

/// A struct with more is given as bytes.
const MOST_MEMBERS: usize = 64;

/// With the type of its parameter.
pub fn resource(module: &Module, global: &GlobalVariable, types: &mut Types) -> Result<(Resource, Type)> {
    let inner = &module.types[global.ty].inner;
    let image = image_type(&module.types[global.ty].inner);
    let kind = match global.space {
        AddressSpace::Uniform => ResourceKind::Uniform,
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => ResourceKind::Storage,
        AddressSpace::Storage { .. } => ResourceKind::ReadOnlyStorage,
        _ if image.is_some() => ResourceKind::Texture,
        _ if *inner == (naga::TypeInner::Sampler { comparison: false }) => ResourceKind::Sampler,
        _ => ResourceKind::NotTaken,
    };
    let ty = if matches!(kind, ResourceKind::NotTaken | ResourceKind::Texture) {
        Type::Void
    } else {
        types.named(global.ty)?
    };
    let (fixed_bytes, open_element) = match &ty {
        Type::Array(element, 0) => (0, Some(&**element)),
        Type::Record(record) => match record.members().last() {
            Some(Member { ty: Type::Array(element, 0), offset, .. }) => (*offset, Some(&**element)),
            _ => (ty.size(), None),
        },
        _ => (ty.size(), None),
    };
    let only_number = only_number(&ty);
    let element = match (&ty, open_element) {
        (_, Some(element)) if fixed_bytes == 0 => element.clone(),
        // A struct that is not one of many is counted number by number.
        (_, Some(_)) => Type::Number(only_number.unwrap_or(Scalar::UInt), 1),
        (Type::Array(element, _), None) => (**element).clone(),
        (Type::Record(_), None) => Type::Number(only_number.unwrap_or(Scalar::UInt), 1),
        _ => ty.clone(),
    };
    let parameter = match (kind, image) {
        (_, Some(image)) => Type::of_image(image),
        (ResourceKind::Uniform | ResourceKind::Sampler, _) if ty.number().is_some() => ty.clone(),
        _ => Type::pointer(element, space_of(global.space), kind != ResourceKind::Storage),
    };
    let mut members = Vec::new();
    if add_members("", &ty, 0, &mut members).is_none() {
        members.clear();
    }
    let resource = Resource {
        declared: module.to_ctx().type_to_string(global.ty),
        slot: global.binding.map_or([0; 2], |binding| [binding.group, binding.binding]),
        kind,
        is_struct: matches!(ty.element(), Type::Record(_)),
        shape: ResourceShape { fixed_bytes, stride: open_element.map_or(0, Type::size), only_number, members },
        users: Vec::new(),
    };
    Ok((resource, parameter))
}

/// The type of all its numbers, if they have one.
fn only_number(ty: &Type) -> Option<Scalar> {
    match ty.element() {
        Type::Record(record) => {
            let all = record.members().iter().map(|member| only_number(&member.ty));
            all.reduce(|first, next| first.filter(|_| first == next))?
        }
        element => element.number().map(|(scalar, _)| scalar),
    }
}

/// `None` if there are too many, or an array of structs is among them.
fn add_members(name: &str, ty: &Type, offset: u32, all: &mut Vec<StructMember>) -> Option<()> {
    if let Type::Record(record) = ty {
        let dot = if name.is_empty() { "" } else { "." };
        let mut members = record.members().iter();
        return members
            .try_for_each(|own| add_members(&format!("{name}{dot}{}", own.name), &own.ty, offset + own.offset, all));
    }
    let (scalar, lanes) = ty.element().number()?;
    let stride = ty.element().size();
    all.push(StructMember {
        name: name.into(),
        scalar,
        offset,
        lanes,
        stride,
        count: Some(ty.size() / stride).filter(|&count| count > 0),
    });
    (all.len() <= MOST_MEMBERS).then_some(())
}
