//! CUDA's variables: where each lies, references, and `auto`.

use std::rc::Rc;

use ndrange_text::quoted;

use super::templates::plain;
use crate::diagnostic::{Result, host_code};
use crate::ir::{Action, Expression, Implicit, Place, constant_bytes};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Global, Symbol};
use crate::lowering::values::Object;
use crate::syntax::tree::{self, BaseType, CudaType, Declaration, Declarator, Declared, Initializer, Specifiers};
use crate::types::{Qualified, Space, Type};

fn only_value(initializer: Option<&Initializer>) -> Option<&tree::Expression> {
    match initializer? {
        Initializer::Value(value) => Some(value),
        Initializer::Arguments(_, values) if values.len() == 1 => values.first(),
        Initializer::List(_, entries) if entries.len() == 1 => only_value(Some(&entries[0].value)),
        _ => None,
    }
}

impl Lowering {
    pub(in crate::lowering) fn cuda_declaration(
        &mut self,
        Declaration { specifiers, declared }: &Declaration,
    ) -> Result<()> {
        let is_auto = matches!(specifiers.base, BaseType::Cuda(CudaType::Auto));
        let base = (!is_auto).then(|| self.base_type(specifiers)).transpose();
        for (declarator, what) in declared {
            let name = declarator.name.clone().unwrap_or_default();
            if let (Ok(base), Declared::Object(value)) = (&base, what) {
                self.reporting(|this| {
                    match base.as_ref().map(|base| this.declared_type(base, declarator)).transpose()? {
                        Some(of) if specifiers.is_typedef => this.declare(name.clone(), Symbol::Typedef(of)),
                        Some(of) if !declarator.is_reference => {
                            this.cuda_object(name.clone(), of, specifiers, value.as_ref())
                        }
                        of => this.named_value(of, specifiers, declarator, value.as_ref()),
                    }
                });
            }
            self.excuse(&name);
        }
        base.map(drop)
    }

    /// A reference, or a variable that takes its type from its value.
    fn named_value(
        &mut self,
        of: Option<Qualified>,
        specifiers: &Specifiers,
        declarator: &Declarator,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let name = declarator.name.clone().unwrap_or_default();
        let Some(value) = only_value(value) else {
            return declarator.span.invalid(format!("{} needs one value here.", quoted(&name)));
        };
        let value = self.value(value)?;
        let is_const =
            specifiers.cuda.is_constexpr || (specifiers.qualifiers.is_const && declarator.derivations.is_empty());
        self.require_size(&value.ty)?;
        self.span = declarator.span;
        let (value, is_reference) = match of {
            Some(of) => (self.referring_to(value, &of.ty, of.is_const)?, true),
            None if declarator.is_reference => {
                let object = self.as_object(value);
                (self.address(&object, object.ty()), true)
            }
            None if is_const && value.constant().is_some() => return self.declare(name, Symbol::Enumerator(value)),
            None => (value, false),
        };
        if self.body.function.is_none() {
            return self.declare(name.clone(), Symbol::Cuda(CudaSymbol::Unusable(host_code(&name))));
        }
        let variable = self.variable(&name, Qualified { is_const, ..plain(value.ty.clone()) });
        self.emit(Action::Store { place: Place::Variable(variable), lanes: None, value });
        self.declare(
            name,
            if is_reference { Symbol::Cuda(CudaSymbol::Reference(variable)) } else { Symbol::Variable(variable, None) },
        )
    }

    fn cuda_object(
        &mut self,
        name: Rc<str>,
        of: Qualified,
        specifiers: &Specifiers,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let space = specifiers.cuda.space;
        let is_const = of.is_const || specifiers.cuda.is_constexpr;
        let of = Qualified { is_const, space, ..of };
        let outlives_call = specifiers.is_static || self.body.function.is_none();
        match space {
            Space::Local if value.is_some() => self.span.invalid(format!(
                "{} is __shared__, so it cannot be initialized. Have one thread store to it, then use __syncthreads().",
                quoted(&name)
            )),
            Space::Local if specifiers.cuda.is_extern => {
                self.require_size(of.ty.element())?;
                let global = Global { name: name.clone(), of, implicit: Implicit::DynamicShared, rank: usize::MAX };
                self.declare(name, Symbol::Cuda(CudaSymbol::Global(Rc::new(global))))
            }
            Space::Local => self.define_object(name, of, None),
            _ if is_const && value.is_some() && (outlives_call || space != Space::Private) => {
                self.lasting_constant(name, of, value)
            }
            Space::Private if self.body.function.is_none() => {
                self.declare(name.clone(), Symbol::Cuda(CudaSymbol::Unusable(host_code(&name))))
            }
            Space::Private if !outlives_call => self.define_object(name, of, value),
            _ => self.global(
                name,
                Qualified { space: if space == Space::Private { Space::Global } else { space }, ..of },
                value,
            ),
        }
    }

    /// A number needs no memory.
    fn lasting_constant(&mut self, name: Rc<str>, of: Qualified, value: Option<&Initializer>) -> Result<()> {
        if let (Some(written), Type::Number(..)) = (only_value(value), &of.ty) {
            let value = self.apart(|this| this.value(written).and_then(|value| this.assignable(value, &of.ty))).1?;
            if value.constant().is_none() {
                return written
                    .span
                    .invalid(format!("The value of {} must be known before the kernel runs.", quoted(&name)));
            }
            return self.declare(name, Symbol::Enumerator(value));
        }
        self.define_object(name, Qualified { space: Space::Constant, ..of }, value)
    }

    fn global(&mut self, name: Rc<str>, mut of: Qualified, value: Option<&Initializer>) -> Result<()> {
        let span = self.span;
        let mut contents = None;
        if let Some(value) = value {
            let model = self.temporary(of.ty.clone());
            let (block, outcome) = self.apart(|this| this.initialize(model, value));
            of.ty = outcome.map(|_| self.program.variables[model].of.ty.clone())?;
            let bytes = constant_bytes(&self.program, &block)
                .remove(&model)
                .unwrap_or_else(|| Some(vec![0; of.ty.size() as usize]));
            contents = Some(
                bytes
                    .ok_or_else(|| span.error(format!("The first value of {} must be plain numbers.", quoted(&name))))?
                    .into(),
            );
        }
        of.is_const |= of.space == Space::Constant;
        self.cuda.globals += 1;
        let implicit = Implicit::Variable { bytes: self.require_size(&of.ty)?, contents };
        self.declare(
            name.clone(),
            Symbol::Cuda(CudaSymbol::Global(Rc::new(Global { name, of, implicit, rank: self.cuda.globals }))),
        )
    }

    /// The present function's parameter for it, which is added when it is first needed.
    pub(super) fn pointer_to_global(&mut self, global: &Rc<Global>) -> Result<Expression> {
        if self.body.function.is_none() || self.scopes.len() < 3 {
            return self.span.invalid(format!(
                "{} has no value before the kernel runs, so it cannot be used here.",
                quoted(&global.name)
            ));
        }
        let known =
            self.body.frame.globals.iter().find(|(own, _)| own.rank == global.rank).map(|(_, parameter)| *parameter);
        let parameter = known.unwrap_or_else(|| {
            let Qualified { ty, space, is_const } = &global.of;
            let parameter = self.variable(&global.name, plain(Type::pointer(ty.element().clone(), *space, *is_const)));
            self.body.frame.globals.push((global.clone(), parameter));
            parameter
        });
        Ok(self.read_variable(parameter))
    }

    pub(super) fn global_object(&mut self, global: &Rc<Global>) -> Result<Object> {
        let pointer = self.pointer_to_global(global)?;
        self.behind(Expression {
            ty: Type::pointer(global.of.ty.clone(), Space::Generic, global.of.is_const),
            ..pointer
        })
    }
}
