//! Writes the shader's `main`, which sets the IDs and calls the kernel's function with its arguments.

use ndrange_text::joined;
use ndrange_values::Argument;

use super::addressing::wide_pointer;
use super::code::Code;
use super::report::Reason;
use super::setting::Setting;
use super::syntax::recast;
use super::writer::Writer;
use crate::types::Scalar;

impl Writer<'_> {
    /// It must be written right after the kernel's function, whose scope it reads.
    pub fn entry_point(&mut self, setting: &Setting) {
        let mut arguments = Vec::new();
        let taken_parameters = &self.analysis.routines[self.scope.routine].parameters;
        let parameters = &self.analysis.program.functions[setting.kernel].parameters;
        for (index, parameter) in parameters.iter().enumerate().take(setting.arguments.len()) {
            if taken_parameters.contains(parameter) && !self.scope.unmoved_buffers.contains(parameter) {
                arguments.push(self.kernel_argument(setting, index));
            }
        }
        let kernel = &self.signatures[self.scope.routine];
        if kernel.takes_group {
            arguments.push("group_id".into());
        }
        let call = format!("    {}({});", kernel.name, joined(arguments, ", "));

        let enter_group = self.library("enter_group");
        let groups_before = if setting.round_values.is_empty() {
            self.library("groups_before").into()
        } else {
            format!("{}[0]", self.library("of_this_round"))
        };
        self.emit("@compute @workgroup_size(LOCAL_SIZE.x, LOCAL_SIZE.y, LOCAL_SIZE.z)");
        let lane = if self.uses_subgroups { ", @builtin(subgroup_invocation_id) c_: u32" } else { "" };
        self.emit(format!(
            "fn main(@builtin(workgroup_id) a_: vec3u, @builtin(local_invocation_id) b_: vec3u{lane}) {{"
        ));
        self.emit(format!("    let group_id = {enter_group}({groups_before} + a_.x, b_);"));
        // WGSL does not promise that a subgroup has the same work-items as a warp.
        if self.uses_subgroups && setting.is_guarded {
            let local_index = self.library("get_local_linear_id");
            self.emit(format!("    if c_ != {local_index}() % 32u {{ {} }}", self.give_up(Reason::OtherSubgroups)));
        }
        self.emit(call);
        self.emit("}");
        self.emit_blank_line();
    }

    fn kernel_argument(&mut self, setting: &Setting, index: usize) -> Code {
        let program = self.analysis.program;
        let parameter = program.functions[setting.kernel].parameters[index];
        let ty = &program.variables[parameter].qualified.ty;
        let Argument::Value(bytes) = &setting.arguments[index] else {
            // A pointer starts at index 0 of its buffer.
            if self.analysis.pointers.of_variable(parameter).len() > 1 {
                return wide_pointer(self.start_of(Some(parameter)), Code::Integer(0));
            }
            return Code::Integer(0);
        };
        if let Some(slot) = setting.round_values.iter().position(|&changing| changing == index) {
            // The uniform's first word counts groups.
            let word = format!("{}[{}]", self.library("of_this_round"), slot + 1);
            let (scalar, _) = self.number(ty);
            return recast(Code::Primary(word), Scalar::UInt, scalar, 1);
        }
        let (scalar, lanes) = ty.number().unwrap_or((Scalar::Int, 1));
        self.literal(scalar, &Vec::from_iter(scalar.values_in(bytes).take(lanes.into())))
    }
}
