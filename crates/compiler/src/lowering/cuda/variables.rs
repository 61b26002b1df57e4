//! CUDA's variables: where each lies, references, and `auto`.

use std::rc::Rc;

use ndrange_text::{grouped, quoted};

use super::ranking::Parameter;
use crate::diagnostic::{Result, host_code};
use crate::ir::{Action, Expression, Implicit, constant_bytes};
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Global, Symbol};
use crate::lowering::values::Object;
use crate::syntax::tree::{self, BaseType, CudaType, Declaration, Declarator, Declared, Initializer, Specifiers};
use crate::types::{Qualified, Space, Type};

/// The file's, the template's and the function's own. A default argument is lowered with fewer.
const SCOPES_IN_A_BODY: usize = 3;

/// What every NVIDIA card has for all `__constant__` variables of a file.
const MAX_CONSTANT_BYTES: u64 = 64 << 10;

/// The value of an initializer that has exactly one, as in `= 1`, `(1)` or `{1}`.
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
        let base = if is_auto { Ok(None) } else { self.base_type(specifiers).map(Some) };
        for (declarator, what) in declared {
            if let (Ok(base), Declared::Object(value)) = (&base, what) {
                let declare =
                    |this: &mut Self| this.cuda_declare_one(specifiers, base.as_ref(), declarator, value.as_ref());
                self.reporting(|this| {
                    if specifiers.cuda.is_constexpr { this.refusing_warp_size(declare) } else { declare(this) }
                });
            }
            self.silence_if_undeclared(&declarator.name.clone().unwrap_or_default());
        }
        base?;
        Ok(())
    }

    /// `base` is `None` for `auto`.
    fn cuda_declare_one(
        &mut self,
        specifiers: &Specifiers,
        base: Option<&Qualified>,
        declarator: &Declarator,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let Some(base) = base else { return self.reference_or_auto(None, specifiers, declarator, value) };
        let name = declarator.name.clone().unwrap_or_default();
        let qualified = self.declared_type(base, declarator)?;
        if specifiers.is_typedef && declarator.is_reference {
            self.refuse_reference_type()
        } else if specifiers.is_typedef {
            self.declare_typedef(specifiers, declarator, qualified)
        } else if declarator.is_reference {
            self.reference_or_auto(Some(qualified), specifiers, declarator, value)
        } else {
            self.cuda_object(name.clone(), qualified, specifiers, value)?;
            self.note_placement(&name, specifiers.cuda.space);
            Ok(())
        }
    }

    /// Counts a new variable against the limit on constant memory, or notes that it is an array of the host's.
    fn note_placement(&mut self, name: &str, written_space: Space) {
        let bytes = match self.look_up(name) {
            Some(&Symbol::Variable(variable, _)) => {
                if written_space == Space::Private && self.body.function.is_none() {
                    self.cuda.host_arrays.push(variable);
                }
                self.type_of_variable(variable).size()
            }
            Some(Symbol::Cuda(CudaSymbol::Global(global))) => global.qualified.ty.size(),
            _ => 0,
        };
        if written_space == Space::Constant {
            self.cuda.constant_bytes += u64::from(bytes);
        }
        if self.cuda.constant_bytes > MAX_CONSTANT_BYTES && self.cuda.constant_overflow.is_none() {
            self.cuda.constant_overflow = Some(self.span.error(format!(
                "With {}, the __constant__ variables take {} bytes, and CUDA's limit is {}. Use a buffer.",
                quoted(name),
                grouped(self.cuda.constant_bytes),
                grouped(MAX_CONSTANT_BYTES)
            )));
        }
    }

    /// A reference, or a variable that takes its type from its value.
    fn reference_or_auto(
        &mut self,
        qualified: Option<Qualified>,
        specifiers: &Specifiers,
        declarator: &Declarator,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let name = declarator.name.clone().unwrap_or_default();
        let Some(value) = only_value(value) else {
            return declarator.span.invalid(format!("{} needs one value here.", quoted(&name)));
        };
        let is_const =
            specifiers.cuda.is_constexpr || (specifiers.qualifiers.is_const && declarator.derivations.is_empty());
        let mut value = match qualified {
            Some(qualified) => {
                let value = self.value_or_lvalue(value, true)?;
                let is_to_rvalue = declarator.is_to_rvalue;
                self.referring_to(
                    value,
                    &Parameter { qualified, is_reference: true, is_to_rvalue, is_forwarding: false },
                )?
            }
            None if declarator.is_reference => self.referring_as_it_is(value)?,
            None => {
                let value = self.value(value)?.as_stored();
                self.copied(value.clone(), &value.ty)?
            }
        };
        self.require_size(&value.ty)?;
        self.span = declarator.span;
        if is_const && value.constant().is_some() {
            return self.declare(name, Symbol::Enumerator(value));
        }
        // In `const auto &` and `const auto *`, the const is the target's.
        if specifiers.qualifiers.is_const
            && matches!(specifiers.base, BaseType::Cuda(CudaType::Auto))
            && declarator.derivations.len() + usize::from(declarator.is_reference) == 1
            && let Some(target) = value.ty.target()
        {
            value.ty = Qualified { is_const: true, ..target.clone() }.pointer_in(Space::Generic);
        }
        if self.body.function.is_none() {
            return self.declare(name.clone(), Symbol::Cuda(CudaSymbol::Unusable(host_code(&name))));
        }
        let variable = self.variable(&name, Qualified { is_const, ..value.source_type() });
        self.emit(Action::assign(variable, value));
        self.declare(name, Symbol::variable_or_reference(variable, declarator.is_reference))
    }

    fn cuda_object(
        &mut self,
        name: Rc<str>,
        qualified: Qualified,
        specifiers: &Specifiers,
        value: Option<&Initializer>,
    ) -> Result<()> {
        let space = specifiers.cuda.space;
        let is_const = qualified.is_const || specifiers.cuda.is_constexpr;
        let qualified = Qualified { is_const, space, ..qualified };
        let outlives_call = specifiers.is_static || self.body.function.is_none();
        match space {
            Space::Local if value.is_some() => self.span.invalid(format!(
                "{} is __shared__, so it cannot be initialized. Have one thread store to it, then use __syncthreads().",
                quoted(&name)
            )),
            Space::Local if specifiers.cuda.is_extern => {
                self.require_size(qualified.ty.element())?;
                let global =
                    Global { name: name.clone(), qualified, implicit: Implicit::DynamicShared, rank: usize::MAX };
                self.declare(name, Symbol::Cuda(CudaSymbol::Global(Rc::new(global))))
            }
            Space::Local => self.define_object(name, qualified, None),
            _ if is_const && value.is_some() && (outlives_call || space != Space::Private) => {
                self.static_constant(name, qualified, value)
            }
            Space::Private if self.body.function.is_none() => {
                self.declare(name.clone(), Symbol::Cuda(CudaSymbol::Unusable(host_code(&name))))
            }
            Space::Private if is_const && value.is_none() && qualified.ty.element().number().is_some() => {
                self.span.invalid(format!("{} is const, so it needs a value here.", quoted(&name)))
            }
            Space::Private if !outlives_call => self.define_object(name, qualified, value),
            // A static variable of a function lies in global memory. The host cannot fill it, so it starts as zeros.
            Space::Private => {
                let zeros = Initializer::List(self.span, Vec::new());
                self.global(name, Qualified { space: Space::Global, ..qualified }, value.or(Some(&zeros)))
            }
            _ => self.global(name, qualified, value),
        }
    }

    /// A constant that outlives a call. If it is a number, it needs no memory.
    fn static_constant(&mut self, name: Rc<str>, qualified: Qualified, value: Option<&Initializer>) -> Result<()> {
        if let (Some(written), Type::Number(..)) = (only_value(value), &qualified.ty) {
            let value = self.without_effects(|this| this.value(written))?;
            let value = self.convert_implicitly(value, &qualified.ty)?.known_as(qualified.identity);
            if value.constant().is_none() {
                return written
                    .span
                    .invalid(format!("The value of {} must be known before the kernel runs.", quoted(&name)));
            }
            return self.declare(name, Symbol::Enumerator(value));
        }
        self.define_object(name, Qualified { space: Space::Constant, ..qualified }, value)
    }

    fn global(&mut self, name: Rc<str>, mut qualified: Qualified, value: Option<&Initializer>) -> Result<()> {
        let span = self.span;
        let mut contents = None;
        if let Some(value) = value {
            // The initializer fills a temporary, whose bytes are then worked out without running it.
            let temporary = self.temporary(qualified.ty.clone());
            let (block, outcome) = self.collecting(|this| this.initialize(temporary, value));
            outcome?;
            qualified.ty = self.type_of_variable(temporary);
            let bytes = match constant_bytes(&self.program, &block).remove(&temporary) {
                Some(Some(bytes)) => bytes,
                Some(None) => {
                    return span.invalid(format!("The first value of {} must be plain numbers.", quoted(&name)));
                }
                None => vec![0; qualified.ty.size() as usize],
            };
            contents = Some(bytes.into());
        }
        self.cuda.globals += 1;
        let implicit = Implicit::Variable { bytes: self.require_size(&qualified.ty)?, contents };
        let global = Global { name: name.clone(), qualified, implicit, rank: self.cuda.globals };
        self.declare(name, Symbol::Cuda(CudaSymbol::Global(Rc::new(global))))
    }

    /// The present function's parameter for it, which is added when it is first needed.
    pub(super) fn pointer_to_global(&mut self, global: &Rc<Global>) -> Result<Expression> {
        if self.body.function.is_none() || self.scopes.len() < SCOPES_IN_A_BODY {
            return self.span.invalid(format!(
                "{} has no value before the kernel runs, so it cannot be used here.",
                quoted(&global.name)
            ));
        }
        if let Some(&(_, parameter)) = self.body.frame.globals.iter().find(|(used, _)| used.rank == global.rank) {
            return Ok(self.read_variable(parameter));
        }
        let Qualified { ty, space, is_const, .. } = &global.qualified;
        let is_const = *is_const || *space == Space::Constant;
        let parameter =
            self.variable(&global.name, Qualified::private(Type::pointer(ty.element().clone(), *space, is_const)));
        self.body.frame.globals.push((global.clone(), parameter));
        Ok(self.read_variable(parameter))
    }

    pub(super) fn global_object(&mut self, global: &Rc<Global>) -> Result<Object> {
        let pointer = self.pointer_to_global(global)?;
        self.dereference(Expression { ty: global.qualified.clone().pointer_in(Space::Generic), ..pointer })
    }
}
