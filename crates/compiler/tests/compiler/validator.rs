//! The validator refuses a program once any one of its rules is broken.

use ndrange_compiler::arithmetic::Binary;
use ndrange_compiler::ir::{Action, Expression, Handle, Label, Node, Place, Program, Statement, Variable};
use ndrange_compiler::types::Type;
use ndrange_compiler::{Rule, Violation, compile, validate};
use ndrange_source::Line;

const SOURCE: &str = "kernel void k(global int *out, float f) {}";

fn one(ty: Type) -> Expression {
    Expression::new(ty, Node::Constant(vec![1]))
}

fn float_parameter(program: &Program) -> Handle<Variable> {
    let (parameter, _) = program.variables.iter().find(|(_, variable)| &*variable.name == "f").unwrap();
    parameter
}

/// The rule that is broken if this becomes the kernel's only statement.
fn broken_by(action: impl FnOnce(&mut Program) -> Action) -> Rule {
    let mut program = compile(SOURCE, "").unwrap();
    let (kernel, _) = program.functions.iter().next().unwrap();
    let action = action(&mut program);
    program.functions[kernel].body = Some(vec![Statement { line: Line::in_main(7), action }]);
    let Violation { line, rule } = validate(&program).unwrap_err();
    assert_eq!(line, Line::in_main(7));
    rule
}

#[test]
fn each_rule_is_enforced() {
    let barrier = |fences| Action::Barrier { fences };

    // This program has more variables than the one that is checked.
    let larger = compile("kernel void k(int a, int b, int c) {}", "").unwrap();
    assert_eq!(broken_by(|_| Action::Declare(larger.variables.iter().last().unwrap().0)), Rule::Handle);
    let mixed = Expression::new(Type::INT, Node::Binary(Binary::Add, one(Type::INT), one(Type::UINT)));
    assert_eq!(broken_by(|_| barrier(mixed)), Rule::ExpressionType);
    assert_eq!(
        broken_by(|program| barrier(Expression::new(Type::INT, Node::Address(float_parameter(program))))),
        Rule::Address
    );
    let store = |program: &mut Program| Action::Store {
        place: Place::Variable(float_parameter(program)),
        lanes: None,
        value: one(Type::INT),
    };
    assert_eq!(broken_by(store), Rule::StoredType);
    assert_eq!(broken_by(|_| barrier(one(Type::named("float").unwrap()))), Rule::OperandType);
    let call = |program: &mut Program| Action::Call {
        function: program.functions.iter().next().unwrap().0,
        arguments: Vec::new(),
        result: None,
    };
    assert_eq!(broken_by(call), Rule::Call);
    assert_eq!(broken_by(|_| Action::Continue), Rule::Enclosure);
    assert_eq!(broken_by(|program| Action::Goto(program.labels.add(Label))), Rule::Label);
}
