//! The loop over the rounds, which the exported programs in C and in CUDA share.

use ndrange_text::joined;

use super::description::HostProgram;

/// `form_code` has the lines that launch each of the program's forms, and `buffer_type` is the type of a buffer.
pub fn rounds(program: &HostProgram, buffer_type: &str, form_code: &[String]) -> String {
    let mut statements = Vec::new();
    for launch in 0..program.launches.len() {
        statements.push(launch_in_round(program, launch, form_code));
    }
    for [one, other] in &program.swaps {
        statements
            .push(format!("{{ {buffer_type}held = buffer{one}; buffer{one} = buffer{other}; buffer{other} = held; }}"));
    }
    let body = indented(&statements.join("\n"));

    let mut parameters = program.launches.iter().flat_map(|launch| &launch.parameters);
    let mentions_round = parameters.any(|parameter| parameter.bits_by_round.is_some());
    if program.round_count() == 1 && !mentions_round {
        return body;
    }
    indented(&format!("for (int round = 0; round < {}; round++) {{\n{body}\n}}", program.round_count()))
}

/// A block for a launch that has one form, or else a `switch` on the round.
fn launch_in_round(program: &HostProgram, launch: usize, form_code: &[String]) -> String {
    let block = |form: usize| format!("{{\n{}\n}}", indented(&form_code[form]));
    let forms: Vec<usize> = (0..program.forms.len()).filter(|&form| program.forms[form].launch == launch).collect();
    if let [only] = forms[..] {
        return block(only);
    }
    let order = joined(&program.launches[launch].form_by_round, ", ");
    let mut code = String::from("// This launch differs from round to round.\n");
    code += &format!("static const int forms{launch}[] = {{{order}}};\n");
    code += &format!("switch (forms{launch}[round]) {{\n");
    for form in forms {
        code += &format!("case {form}: {} break;\n", block(form));
    }
    code + "}"
}

fn indented(code: &str) -> String {
    joined(code.lines().map(|line| format!("    {line}")), "\n")
}
