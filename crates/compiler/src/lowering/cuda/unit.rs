//! A whole CUDA source. Functions are lowered when they are called, starting from the kernels.

use std::rc::Rc;

use ndrange_source::Headers;
use ndrange_text::joined;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::dialect::Dialect;
use crate::ir::Program;
use crate::lowering::state::Lowering;
use crate::lowering::symbols::{CudaSymbol, Overload, Scope, Symbol, TemplateValue};
use crate::syntax::cuda::tree::{CudaUnit, Item, Launch};
use crate::syntax::tree::{Callable, Declaration};
use crate::types::Type;

/// The program is complete only if there are no errors.
pub fn lower_cuda(
    CudaUnit { items, launches, main, mut errors }: CudaUnit,
    headers: &Headers,
    relaxes_constexpr: bool,
) -> (Program, Vec<Diagnostic>) {
    let program = Program { double_literals: true, dialect: Dialect::Cuda, ..Program::default() };
    let mut lowering = Lowering::new(program, headers);
    lowering.cuda.relaxes_constexpr = relaxes_constexpr;
    for item in &items {
        lowering.declare_item(item);
    }
    errors.extend(lowering.cuda.constant_overflow.take());
    let mut has_kernel = false;
    for item in &items {
        match item {
            Item::Function(callable) if defines_kernel(callable) => {
                match lowering.catching_errors(|this| this.kernel(callable, &launches)) {
                    Ok(()) => has_kernel = true,
                    Err(kernel_errors) => {
                        errors.extend(lowering.leave_out_or_refuse(&callable.name.text, kernel_errors));
                    }
                }
            }
            Item::Function(callable) => {
                if let Err(function_errors) = lowering.catching_errors(|this| this.check_uncalled(callable))
                    && first_unsupported(&function_errors).is_none()
                {
                    errors.extend(function_errors);
                }
            }
            Item::PassedOver { names, error, is_kernel: true } if !names.is_empty() => {
                errors.extend(lowering.leave_out_or_refuse(&names[0], vec![error.clone()]));
            }
            _ => {}
        }
    }
    for (name, error) in lowering.program.left_out.clone() {
        lowering.warn_of_left_out(&name, &error);
        if !has_kernel {
            errors.push(error);
        }
    }
    if let Some(span) = main {
        let message = "main did not run, nor any other host code. NDRange Lab runs one kernel, with the sizes and \
            values that the host code states, and guesses the rest.";
        lowering.warn(span, message);
    }
    (lowering.program, errors)
}

/// A specialisation is reached through its general template.
fn defines_kernel(callable: &Callable) -> bool {
    callable.is_kernel && callable.body.is_some() && callable.template.specialisation.is_none()
}

fn first_unsupported(errors: &[Diagnostic]) -> Option<&Diagnostic> {
    errors.iter().find(|error| error.severity == Severity::Unsupported)
}

impl Lowering {
    /// What this compiler does not take stops only the kernel that needs it. Other errors are given back, and stop all.
    fn leave_out_or_refuse(&mut self, kernel: &Rc<str>, errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let Some(reason) = first_unsupported(&errors) else { return errors };
        self.program.left_out.push((kernel.clone(), reason.clone()));
        Vec::new()
    }

    fn declare_item(&mut self, item: &Item) {
        match item {
            Item::Function(callable) => self.add_function(callable),
            Item::Template(template) => {
                let key = Rc::from(format!("template {}", template.name.text));
                if let Symbol::Cuda(CudaSymbol::Templates(templates)) =
                    self.scopes[0].entry(key).or_insert(Symbol::Cuda(CudaSymbol::Templates(Vec::new())))
                {
                    templates.push(template.clone());
                }
            }
            Item::Declaration(declaration) => self.declaration_if_used(declaration),
            Item::PassedOver { names, error, .. } => self.make_unusable(names.iter().cloned(), error),
        }
    }

    /// Its errors count only where one of its names is used.
    fn declaration_if_used(&mut self, declaration: &Declaration) {
        if let Err(errors) = self.without_effects(|this| this.catching_errors(|this| this.declaration(declaration))) {
            let names = declaration.declared.iter().filter_map(|(declarator, _)| declarator.name.clone());
            self.make_unusable(names.chain(declaration.specifiers.base.tag().cloned()), &errors[0]);
        }
    }

    fn make_unusable(&mut self, names: impl Iterator<Item = Rc<str>>, error: &Diagnostic) {
        let Some(scope) = self.scopes.last_mut() else { return };
        for name in names {
            // A variable, or a type with no size, may be what a failed declaration left half made.
            let is_complete = match scope.get(&name) {
                None | Some(Symbol::Variable(..)) => false,
                Some(Symbol::Typedef(qualified)) => qualified.ty.size() > 0,
                Some(_) => true,
            };
            if !is_complete {
                scope.insert(name, Symbol::Cuda(CudaSymbol::Unusable(error.clone())));
            }
        }
    }

    /// A method that is defined outside its struct joins the struct's names.
    fn add_function(&mut self, callable: &Rc<Callable>) {
        let whole_name = &callable.name.text;
        if let Some((owner, name)) = self.within_struct(whole_name)
            && let Type::Record(record) = owner
            && let Some(class) = self.cuda.classes.iter_mut().rfind(|class| class.record == record)
        {
            Overload::of(callable, Some(record)).add_to(&mut class.scope, name.into());
        } else {
            Overload::of(callable, None).add_to(&mut self.scopes[0], whole_name.clone());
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
        let overload = Overload::of(callable, None);
        self.span = callable.name.span;
        let given = self.given_template_arguments(&callable.name.text, launches)?;
        let (arguments, guessed) = self.with_guesses(&callable.template, given)?;
        let written = if arguments.is_empty() {
            String::new()
        } else {
            format!("<{}>", joined(arguments.iter().map(TemplateValue::to_string), ", "))
        };
        let name = &callable.name.text;
        let question = format!("What {} {}?", if guessed.len() > 1 { "are" } else { "is" }, joined(&guessed, " and "));
        let remedy = "Type the template arguments after the kernel's name.";
        let specialisation = self.specialised(&overload, &arguments);
        let function = if guessed.is_empty() {
            self.instance(&specialisation, arguments)?.function
        } else {
            match self.catching_errors(|this| this.instance(&specialisation, arguments)) {
                Ok(instance) => instance.function,
                Err(errors) => {
                    if let Some(unsupported) = first_unsupported(&errors) {
                        return Err(unsupported.clone());
                    }
                    // The guess may be all that is wrong, and must not stop the other kernels.
                    let cause = &errors[0].message;
                    let message = format!("{question} {name}{written} was a guess, and fails: {cause} {remedy}");
                    return errors[0].span.unsupported(message);
                }
            }
        };
        if !guessed.is_empty() {
            self.warn(
                callable.name.span,
                format!("{question} This runs as {name}{written}, which is a guess. {remedy}"),
            );
        }
        let function = &mut self.program.functions[function];
        function.is_kernel = true;
        function.template_arguments = written;
        function.guessed_template_parameters = guessed;
        if function.returns != Type::Void {
            return function.span.invalid("A kernel must return void. Write its results to a buffer.");
        }
        Ok(())
    }

    /// Those of the first launch of this kernel whose arguments make sense. The visitor's own must make sense.
    fn given_template_arguments(&mut self, kernel: &str, launches: &[Launch]) -> Result<Vec<TemplateValue>> {
        for launch in launches.iter().filter(|launch| *launch.kernel.text == *kernel) {
            match self.catching_errors(|this| this.launch_arguments(launch)) {
                Ok(arguments) => return Ok(arguments),
                Err(errors) if launch.is_asked_for => {
                    return self
                        .span
                        .invalid(format!("The kernel's template arguments are wrong. {}", errors[0].message));
                }
                Err(_) => {}
            }
        }
        Ok(Vec::new())
    }

    fn launch_arguments(&mut self, launch: &Launch) -> Result<Vec<TemplateValue>> {
        self.at_declaration(Scope::default(), |this| {
            for declaration in launch.context.iter() {
                this.declaration_if_used(declaration);
            }
            this.template_values(&launch.arguments)
        })
    }
}
