//! Brings every work-item of a group to every barrier, which WGSL demands.
//!
//! A work-item that would return, leave a loop or take another branch falls asleep instead, and comes along. Asleep,
//! it skips all but the barriers, until it is where it would have gone. A loop goes round while any item is awake.

use rustc_hash::FxHashSet;

use super::library::HELPING;
use super::rewriter::{Rewriter, uint};
use crate::arithmetic::Binary;
use crate::builders::{applied, converted, node};
use crate::builtins::{GROUP_VALUE, PICK};
use crate::ir::{
    Action, Block, Expression, Function, Handle, Mishap, Node, Place, Statement, Variable, copy_flags,
    each_statement_mut, statements_within,
};
use crate::types::{Scalar, Space, Type};

/// A point in the code at which work-items wake. Each holds the number of the one that it sleeps until.
type WakePoint = u64;
const AWAKE: WakePoint = 0;
const END_OF_KERNEL: WakePoint = 1;

/// Where the jumps out of the present statement lead.
#[derive(Clone, Copy)]
struct Exits {
    on_return: WakePoint,
    /// `None` where the jump stays one, since its loop or switch holds no barrier.
    on_break: Option<WakePoint>,
    on_continue: Option<WakePoint>,
    /// Whether a work-item can sleep here for any other reason than that it has left the kernel.
    is_in_a_branch: bool,
}

struct Sleep<'a> {
    rewriter: &'a mut Rewriter,
    /// The functions that hold a barrier.
    waiting: FxHashSet<Handle<Function>>,
    sleeps_until: Handle<Variable>,
    votes: Expression,
    last_point: WakePoint,
}

pub fn bring_all_to_barriers(rewriter: &mut Rewriter) {
    let sleeps_until = rewriter.item_variable("sleeps_until");
    let votes = rewriter.words("group_votes", 1, Space::Local);
    let votes = rewriter.address(votes, Type::UINT);
    let functions = rewriter.program.callees_first(rewriter.kernel);
    let mut sleep = Sleep { rewriter, waiting: FxHashSet::default(), sleeps_until, votes, last_point: END_OF_KERNEL };
    for function in functions {
        let mut body = sleep.rewriter.take_body(function);
        if sleep.holds_a_barrier(&body) {
            body = sleep.function(function, body);
            sleep.waiting.insert(function);
        }
        sleep.rewriter.set_body(function, body);
    }
}

impl Exits {
    /// Where a jump sends a work-item to sleep. `None` for any other statement.
    fn of(&self, action: &Action) -> Option<WakePoint> {
        match action {
            Action::Return => Some(self.on_return),
            Action::Break => self.on_break,
            Action::Continue => self.on_continue,
            _ => None,
        }
    }

    /// For the blocks of a statement that holds no barrier.
    fn within(self, action: &Action) -> Self {
        match action {
            Action::Loop { .. } => Self { on_break: None, on_continue: None, ..self },
            Action::Switch { .. } => Self { on_break: None, ..self },
            _ => self,
        }
    }
}

impl Sleep<'_> {
    fn holds_a_barrier(&self, statements: &[Statement]) -> bool {
        statements_within(statements).iter().any(|statement| match &statement.action {
            Action::Call { function, .. } => self.waiting.contains(function),
            action => matches!(action, Action::Barrier { .. }),
        })
    }

    fn new_point(&mut self) -> WakePoint {
        self.last_point += 1;
        self.last_point
    }

    fn state_is(&self, operator: Binary, point: WakePoint) -> Expression {
        applied(operator, self.rewriter.read(self.sleeps_until), uint(point))
    }

    fn is_awake(&self) -> Expression {
        self.state_is(Binary::Equal, AWAKE)
    }

    /// Those that sleep until `from` now sleep until `to`. Either may be `AWAKE`.
    fn change(&mut self, from: WakePoint, to: WakePoint) {
        let choices = vec![self.rewriter.read(self.sleeps_until), uint(to), self.state_is(Binary::Equal, from)];
        self.rewriter.assign(self.sleeps_until, node(Type::UINT, Node::Builtin(&PICK, choices)));
    }

    /// Whether any work-item of the group is awake, as a value that WGSL knows to be the same for all.
    fn is_any_awake(&mut self) -> Expression {
        let arguments = vec![self.votes.clone(), converted(self.is_awake(), Scalar::UInt, 1)];
        let in_first_item = self.rewriter.call_library("group_vote", arguments, Type::UINT);
        let in_all = self.rewriter.variable("any_awake", Type::UINT, Space::Private);
        self.rewriter.assign(in_all, node(Type::UINT, Node::Builtin(&GROUP_VALUE, vec![in_first_item])));
        self.rewriter.read(in_all)
    }

    fn function(&mut self, function: Handle<Function>, mut body: Block) -> Block {
        let is_kernel = function == self.rewriter.kernel;
        let on_return = if is_kernel { END_OF_KERNEL } else { self.new_point() };
        // To store a function's result is to return, so the value waits in another variable.
        let mut kept = None;
        if let Some(result) = self.rewriter.program.functions[function].result
            && !self.rewriter.program.variables[result].in_memory()
        {
            let value = self.rewriter.variable("result", self.rewriter.read(result).ty, Space::Private);
            each_statement_mut(&mut body, &mut |statement| {
                if let Action::Store { place: Place::Variable(variable), .. } = &mut statement.action
                    && *variable == result
                {
                    *variable = value;
                }
            });
            kept = Some((result, value));
        }
        let outer = self.rewriter.start_block();
        self.block(body, Exits { on_return, on_break: None, on_continue: None, is_in_a_branch: !is_kernel });
        if !is_kernel {
            self.change(on_return, AWAKE);
        }
        if let Some((result, value)) = kept {
            self.rewriter.assign(result, self.rewriter.read(value));
        }
        self.rewriter.end_block(outer)
    }

    /// Emits statements that all work-items go through, asleep or awake.
    fn block(&mut self, block: Block, exits: Exits) {
        let mut plain = Block::new();
        for statement in block {
            if self.holds_a_barrier(std::slice::from_ref(&statement)) {
                self.if_awake(std::mem::take(&mut plain), exits);
                self.rewriter.line = statement.line;
                self.for_all(statement.action, exits);
            } else {
                plain.push(statement);
            }
        }
        self.if_awake(plain, exits);
    }

    /// Emits statements that hold no barrier, for the work-items that are awake and until they fall asleep.
    fn if_awake(&mut self, block: Block, exits: Exits) {
        let mut stretch = Block::new();
        for statement in block {
            if stretch.is_empty() {
                self.rewriter.line = statement.line;
            }
            if self.with_jumps_as_sleep(statement, exits, false, &mut stretch) {
                self.rewriter.emit_if(self.is_awake(), std::mem::take(&mut stretch));
            }
        }
        self.rewriter.emit_if(self.is_awake(), stretch);
    }

    /// Adds a statement that holds no barrier to `block`, and says whether it can send a work-item to sleep.
    /// With `can_break`, it stands in a loop or a switch that holds none either, which a sleeper leaves at once.
    fn with_jumps_as_sleep(&mut self, statement: Statement, exits: Exits, can_break: bool, block: &mut Block) -> bool {
        let Statement { line, mut action } = statement;
        if let Some(point) = exits.of(&action) {
            block.push(Statement { line, action: Action::assign(self.sleeps_until, uint(point)) });
            block.extend(can_break.then_some(Statement { line, action: Action::Break }));
            return true;
        }
        let inner_exits = exits.within(&action);
        let is_left_by_break = !matches!(action, Action::If { .. });
        let mut can_sleep = false;
        for inner in action.blocks_mut() {
            can_sleep |= self.rewrite_plain(inner, inner_exits, can_break || is_left_by_break);
        }
        block.push(Statement { line, action });
        if can_sleep && can_break && is_left_by_break {
            let then = vec![Statement { line, action: Action::Break }];
            let condition = self.state_is(Binary::NotEqual, AWAKE);
            block.push(Statement { line, action: Action::If { condition, then, otherwise: Block::new() } });
        }
        can_sleep
    }

    /// As `with_jumps_as_sleep`, for a whole block that only work-items which are awake enter.
    fn rewrite_plain(&mut self, block: &mut Block, exits: Exits, can_break: bool) -> bool {
        let mut statements = std::mem::take(block).into_iter();
        let mut can_sleep = false;
        while let Some(statement) = statements.next() {
            can_sleep |= self.with_jumps_as_sleep(statement, exits, can_break, block);
            if can_sleep && !can_break {
                let line = self.rewriter.line;
                let outer = self.rewriter.start_block();
                self.if_awake(statements.by_ref().collect(), exits);
                block.extend(self.rewriter.end_block(outer));
                self.rewriter.line = line;
            }
        }
        can_sleep
    }

    /// Emits a statement that holds a barrier.
    fn for_all(&mut self, action: Action, exits: Exits) {
        let line = self.rewriter.line;
        let in_a_branch = Exits { is_in_a_branch: true, ..exits };
        match action {
            Action::Barrier { fences } => self.barrier(fences, exits),
            Action::Call { function, arguments, result } => {
                let outer = self.rewriter.start_block();
                let arguments = arguments.into_iter().map(|argument| self.rewriter.saved(argument)).collect();
                let evaluation = self.rewriter.end_block(outer);
                self.rewriter.emit_if(self.is_awake(), evaluation);
                self.rewriter.emit(Action::Call { function, arguments, result });
            }
            Action::If { condition, then, otherwise } => {
                let start_of_otherwise = self.new_point();
                let end = self.new_point();
                let skip = self.rewriter.only(Action::assign(self.sleeps_until, uint(start_of_otherwise)));
                let test = self.rewriter.only(Action::If { condition, then: Block::new(), otherwise: skip });
                self.rewriter.emit_if(self.is_awake(), test);
                self.block(then, in_a_branch);
                self.rewriter.line = line;
                if otherwise.is_empty() {
                    self.change(start_of_otherwise, AWAKE);
                    return;
                }
                self.change(AWAKE, end);
                self.change(start_of_otherwise, AWAKE);
                self.block(otherwise, in_a_branch);
                self.change(end, AWAKE);
            }
            Action::Loop { body, continuing } => {
                let end_of_body = self.new_point();
                let end = self.new_point();
                let exits = Exits { on_break: Some(end), on_continue: Some(end_of_body), ..in_a_branch };
                let outer = self.rewriter.start_block();
                let condition = self.is_any_awake();
                self.rewriter.emit(Action::If {
                    condition,
                    then: Block::new(),
                    otherwise: self.rewriter.only(Action::Break),
                });
                self.block(body, exits);
                self.change(end_of_body, AWAKE);
                self.block(continuing, exits);
                let body = self.rewriter.end_block(outer);
                self.rewriter.line = line;
                self.rewriter.emit(Action::Loop { body, continuing: Block::new() });
                self.change(end, AWAKE);
            }
            _ => self.rewriter.refuse("WGSL cannot prove that a whole group takes the same case of this switch"),
        }
    }

    /// If some work-items sleep through one of the kernel's own barriers while others wait at it, the shader gives up.
    /// That is a bug, which the simulator then describes.
    fn barrier(&mut self, fences: Expression, exits: Exits) {
        let is_the_kernels =
            fences.constant().is_none_or(|flags| flags[0] & (HELPING | copy_flags::STARTS | copy_flags::ENDS) == 0);
        let excuses_returned = self.rewriter.program.semantics().barrier_skips_ended_items;
        if is_the_kernels && (exits.is_in_a_branch || !excuses_returned) {
            let is_any_awake = self.is_any_awake();
            let is_missing = self.state_is(Binary::Greater, if excuses_returned { END_OF_KERNEL } else { AWAKE });
            let outer = self.rewriter.start_block();
            self.rewriter.give_up_if(is_missing, Mishap::MissedBarrier);
            let test = self.rewriter.end_block(outer);
            self.rewriter.emit_if(is_any_awake, test);
        }
        self.rewriter.emit(Action::Barrier { fences });
    }
}
