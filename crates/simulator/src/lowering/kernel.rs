//! Lowers a whole kernel: the constants, the entry of each work-item, and every function that is called.

use ndrange_compiler::ir::{Action, Function, Handle, Place, Program};
use rustc_hash::FxHashMap;

use super::state::{Callee, Lowering, Purpose};
use crate::bytecode::{Code, FunctionCode, Op, Parameter};
use crate::registers::Width;

pub fn lower(program: &Program, kernel: Handle<Function>, purpose: Purpose) -> Code {
    let mut lowering = Lowering::new(program, kernel, purpose);
    lowering.find_meetings();
    lowering.block(&program.constants);
    lowering.emit(Op::End);
    lowering.entry(kernel);

    let ranks: FxHashMap<_, u32> = program.callees_first(kernel).into_iter().zip(0..).collect();
    let mut functions = vec![None; ranks.len()];
    while let Some(function) = lowering.pending_functions.pop() {
        let rank = ranks[&function];
        let start = lowering.code.ops.len();
        lowering.function(function);
        functions[rank as usize] = Some(FunctionCode { sites: start..lowering.code.ops.len(), link: lowering.link });
    }
    let mut code = lowering.code;
    code.functions = functions.into_iter().flatten().collect();
    code.ranks = vec![code.functions.len() as u32; code.ops.len()];
    for (rank, function) in (0..).zip(&code.functions) {
        code.ranks[function.sites.clone()].fill(rank);
    }
    code
}

impl Lowering<'_> {
    /// Each work-item gets its own copy of the arguments, since it may change them.
    fn entry(&mut self, kernel: Handle<Function>) {
        self.code.entry = self.code.ops.len();
        self.start_block();
        for &variable in &self.program.functions[kernel].parameters {
            let ty = self.type_of(variable);
            let register = self.new_register(Width::Long);
            let buffer = ty.target().map(|element| self.object_for(variable, element));
            let value = if buffer.is_some() { vec![register] } else { self.load(register, ty) };
            self.write(&Place::Variable(variable), ty, None, &value);
            self.code.parameters.push(Parameter { buffer, register });
        }
        self.emit_call(kernel);
        self.emit(Op::End);
    }

    fn function(&mut self, function: Handle<Function>) {
        let Callee { label, link } = self.callees[&function];
        let Function { result, body, .. } = &self.program.functions[function];
        self.link = link;
        self.place_label(label);
        // A body that ends by returning gives a value on every path.
        let last = body.as_ref().and_then(|body| body.last());
        if let Some(result) = *result
            && !last.is_some_and(|last| matches!(last.action, Action::Return))
        {
            self.make_unset(result);
        }
        if let Some(body) = body {
            self.block(body);
        }
        self.emit(Op::Return { link });
    }
}
