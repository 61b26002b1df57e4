//! A whole CUDA source. Functions are lowered when they are called, starting from the kernels.

use std::rc::Rc;

use ndrange_source::Headers;
use ndrange_text::{joined, quoted};

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::Dialect;
use crate::ir::Program;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Scope, Symbol, TemplateValue};
use crate::syntax::cuda::tree::{CudaUnit, Item, Launch};
use crate::syntax::tree::{Callable, Declaration};
use crate::types::Type;

/// The program is whole only if there are no errors.
pub fn lower_cuda(
    CudaUnit { items, launches, main, mut errors }: CudaUnit,
    headers: &Headers,
) -> (Program, Vec<Diagnostic>) {
    let program = Program { double_literals: true, dialect: Dialect::Cuda, ..Program::default() };
    let mut lowering =
        Lowering { scopes: vec![Scope::default()], program, headers: headers.clone(), ..Lowering::default() };
    items.iter().for_each(|item| lowering.item(item));
    let mut has_kernel = false;
    for item in &items {
        let (name, is_kernel, outcome) = match item {
            Item::Function(callable)
                if callable.is_kernel && callable.body.is_some() && callable.template.specialisation.is_none() =>
            {
                (&callable.name.text, true, lowering.on_trial(|this| this.kernel(callable, &launches)))
            }
            Item::Function(callable) => {
                (&callable.name.text, false, lowering.on_trial(|this| this.check_uncalled(callable)))
            }
            Item::PassedOver { names, error, is_kernel: true } if !names.is_empty() => {
                (&names[0], true, Err(vec![error.clone()]))
            }
            _ => continue,
        };
        has_kernel |= is_kernel && outcome.is_ok();
        let Err(own) = outcome else { continue };
        // What this page does not take stops only the kernels that need it.
        match own.iter().find(|error| error.severity == Severity::Unsupported) {
            Some(error) => lowering.program.left_out.extend(is_kernel.then(|| (name.clone(), error.clone()))),
            None => errors.extend(own),
        }
    }
    for (name, error) in lowering.program.left_out.clone() {
        lowering.warn(error.span, format!("{} cannot run here. {}", quoted(&name), error.message));
        errors.extend((!has_kernel).then_some(error));
    }
    if let Some(span) = main {
        lowering.warn(span, "main did not run, nor any other host code. NDRange Lab runs one kernel, and guesses its values and the lengths of its buffers. Type in your own to check them.");
    }
    (lowering.program, errors)
}

impl Lowering {
    fn item(&mut self, item: &Item) {
        match item {
            Item::Function(callable) => self.add_function(callable),
            Item::Template(template) => {
                let key = Rc::from(format!("template {}", template.name.text));
                if let Symbol::Cuda(CudaSymbol::Templates(all)) =
                    self.scopes[0].entry(key).or_insert(Symbol::Cuda(CudaSymbol::Templates(Vec::new())))
                {
                    all.push(template.clone());
                }
            }
            Item::Declaration(declaration) => self.declaration_if_used(declaration),
            Item::PassedOver { names, error, .. } => self.make_unusable(names.iter().cloned(), error),
        }
    }

    /// Its errors count only where one of its names is used.
    fn declaration_if_used(&mut self, declaration: &Declaration) {
        if let Err(errors) = self.apart(|this| this.on_trial(|this| this.declaration(declaration))).1 {
            let names = declaration.declared.iter().filter_map(|(declarator, _)| declarator.name.clone());
            self.make_unusable(names.chain(declaration.specifiers.base.tag().cloned()), &errors[0]);
        }
    }

    fn make_unusable(&mut self, names: impl Iterator<Item = Rc<str>>, error: &Diagnostic) {
        let Some(scope) = self.scopes.last_mut() else { return };
        for name in names {
            let is_whole = |symbol: &Symbol| {
                !matches!(symbol, Symbol::Variable(..)) && !matches!(symbol, Symbol::Typedef(of) if of.ty.size() == 0)
            };
            if !scope.get(&name).is_some_and(is_whole) {
                scope.insert(name, Symbol::Cuda(CudaSymbol::Unusable(error.clone())));
            }
        }
    }

    /// A method that is defined outside its struct joins the struct's names.
    fn add_function(&mut self, callable: &Rc<Callable>) {
        let outside = callable.name.text.rsplit_once("::").and_then(|(owner, name)| match self.look_up(owner)? {
            Symbol::Typedef(of) => Some((self.class_of(&of.ty)?.record.clone(), name)),
            _ => None,
        });
        let Some((record, name)) = outside else {
            return Overload::of(callable, None).add_to(&mut self.scopes[0], callable.name.text.clone());
        };
        if let Some(class) = self.cuda.classes.iter_mut().rfind(|class| class.record == record) {
            Overload::of(callable, Some(record)).add_to(&mut class.scope, name.into());
        }
    }

    /// A real compiler reports the mistakes in a function that nothing calls.
    fn check_uncalled(&mut self, callable: &Rc<Callable>) -> Result<()> {
        let is_plain = callable.template.parameters.is_empty()
            && callable.template.specialisation.is_none()
            && !callable.name.text.contains("::");
        if is_plain && callable.body.is_some() && !callable.name.span.line.is_in_prelude() && !callable.is_constexpr {
            self.instance(&Overload::of(callable, None), Vec::new())?;
        }
        Ok(())
    }

    fn kernel(&mut self, callable: &Rc<Callable>, launches: &[Launch]) -> Result<()> {
        let overload =
            self.overloads_of(&callable.name.text).into_iter().find(|own| Rc::ptr_eq(&own.callable, callable));
        let overload = overload.unwrap_or_else(|| Overload::of(callable, None));
        self.span = callable.name.span;
        let mut given = Vec::new();
        for launch in launches.iter().filter(|launch| launch.kernel.text == callable.name.text) {
            match self.on_trial(|this| this.launch_arguments(launch)) {
                Ok(arguments) => given = arguments,
                Err(errors) if launch.is_asked_for => {
                    return self
                        .span
                        .invalid(format!("The kernel's template arguments are wrong. {}", errors[0].message));
                }
                Err(_) => continue,
            }
            break;
        }
        let (arguments, guessed) = self.with_guesses(&callable.template, given)?;
        let written = if arguments.is_empty() {
            String::new()
        } else {
            format!("<{}>", joined(arguments.iter().map(TemplateValue::to_string), ", "))
        };
        if !guessed.is_empty() {
            let message = format!(
                "NDRange Lab guessed {}, so this runs as {}{written}. Type other template arguments after the kernel's name.",
                joined(guessed, " and "),
                callable.name.text
            );
            self.warn(callable.name.span, message);
        }
        let specialisation = self.specialised(&overload, &arguments);
        let function = self.instance(&specialisation, arguments)?.function;
        let function = &mut self.program.functions[function];
        function.is_kernel = true;
        function.template_arguments = written;
        if function.returns != Type::Void {
            return function.span.invalid("A kernel must return void. Write its results to a buffer.");
        }
        Ok(())
    }

    fn launch_arguments(&mut self, launch: &Launch) -> Result<Vec<TemplateValue>> {
        self.elsewhere(Scope::default(), |this| {
            launch.context.iter().for_each(|declaration| this.declaration_if_used(declaration));
            this.template_values(&launch.arguments)
        })
    }
}
