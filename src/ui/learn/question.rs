//! Draws what a step's question gives, and leaves out what it asks for.

use leptos::prelude::*;
use ndrange_course::{LessonStep, Probe};
use ndrange_experiment::Key;
use ndrange_figures::explain::Phrase;
use ndrange_launch::{Fit, Launch, Sizes, product};
use ndrange_text::{counted, grouped, joined, point, shape};
use ndrange_trace::MODELLED_SUBGROUP_WIDTH;

use crate::ui::state::{CurrentExperiment, CurrentRun, Store, store};
use crate::ui::widgets::Words;

/// The room for the largest block, and the largest cell, in pixels.
const ROOM_PX: [f64; 2] = [440.0, 190.0];
const LARGEST_CELL_PX: f64 = 44.0;
/// A larger block is drawn without its cells.
const MOST_CELLS: u64 = 5000;

const MOST_BLOCKS: u64 = 8;

/// Some work-items or lanes. All the blocks of a question are drawn to one scale.
struct Block {
    caption: String,
    class: &'static str,
    columns: u64,
    cells: u64,
    /// The cell that the question is about.
    asked: Option<u64>,
}

impl Block {
    /// Of three axes, it shows one slice. One axis wraps like text.
    fn new(caption: String, class: &'static str, [x, y, _]: Sizes, dim: usize) -> Self {
        let [x, y] = [x, y].map(|size| size.clamp(1, 1 << 24));
        // A wrapped block is about four times as wide as it is high.
        let columns = if dim == 1 { x.min((4 * x).isqrt().next_power_of_two().max(16)) } else { x };
        let cells = if dim == 1 { x } else { x * y };
        Self { caption, class, columns, cells, asked: None }
    }

    fn rows(&self) -> u64 {
        self.cells.div_ceil(self.columns)
    }
}

/// The blocks, and a word on what is to be found.
fn given(current: &CurrentExperiment, run: &CurrentRun, step: &LessonStep) -> Option<(Vec<Block>, String)> {
    let Launch { global, local, fit, .. } = current.settings()?.launch;
    let dim = current.reading().dim.clamp(1, 3) as usize;
    let sized =
        |sizes: Sizes| if dim == 1 { counted(sizes[0], "item") } else { format!("{} items", shape(&sizes[..dim])) };
    let whole = |what: &str| Block::new(format!("{what}: «global:{}»", sized(global)), "whole", global, dim);
    let group = local.map(|local| Block::new(format!("one group: «local:{}»", sized(local)), "one-group", local, dim));
    let both = |what: &str, group: Option<Block>| Vec::from_iter([whole(what)].into_iter().chain(group));
    let subgroup = [MODELLED_SUBGROUP_WIDTH.into(), 1, 1];
    let lanes = || Block::new("one subgroup: «subgroup:32 lanes»".into(), "one-subgroup", subgroup, 1);
    let limits = run.limits()?;
    Some(match &step.probe {
        Probe::Items if step.draws_loop => {
            let array = |name: &str| {
                let caption = format!("«code:{name}[0]» to «code:{name}[{}]»", global[0].saturating_sub(1));
                Block::new(caption, "whole", global, 1)
            };
            (
                vec![array("a"), array("b"), array("c")],
                "The loop takes these elements in turn. How many work-items take its place?".into(),
            )
        }
        Probe::Items => {
            let typed = current.reading().echoes[0].sizes.clone().ok()?;
            let axis = |(axis, size): (usize, &u64)| {
                Block::new(format!("«code:global[{axis}]» is «global:{size}»"), "whole", [*size, 1, 1], 1)
            };
            (
                typed.iter().enumerate().map(axis).collect(),
                format!("«code:work_dim» is {dim}. How many items does that make?"),
            )
        }
        Probe::GlobalSize if fit == Fit::Exact => {
            let block = |number| {
                Some(Block::new(format!("«group:block {number}»: «local:{}»", sized(local?)), "one-group", local?, dim))
            };
            (
                (0..run.plan()?.groups()[0].min(MOST_BLOCKS)).filter_map(block).collect(),
                "What is the size of it all?".into(),
            )
        }
        Probe::GlobalSize | Probe::Padding => {
            (both("the data", group), "Whole groups must cover all of the data.".into())
        }
        Probe::LocalSize => (
            both("the launch", None),
            format!("The driver must cut this into equal groups of at most {}.", grouped(limits.items)),
        ),
        Probe::Groups => (both("the launch", group), "How many such groups does the launch hold?".into()),
        Probe::Verdict => {
            let allowed = format!(
                "The device allows {} in a group, and {} along the axes.",
                counted(limits.items, "item"),
                shape(&limits.sizes)
            );
            (both("the launch", group), allowed)
        }
        Probe::IdleLanes => (vec![group?, lanes()], "Each item needs a lane.".into()),
        Probe::Function { call, .. } if call.contains("sub_group") => {
            (vec![group?, lanes()], "Each item needs a lane.".into())
        }
        Probe::Function { call, .. } => {
            let mut blocks = both("the launch", group);
            let item = current.reading().item?;
            let cell = item[0] + item[1] * blocks[0].columns;
            blocks[0].asked = (cell < blocks[0].cells).then_some(cell);
            // The item goes by its ID only where that is not what is asked.
            let name = if call.contains("global") {
                String::new()
            } else {
                format!(", whose global ID is «global:{}»,", point(&item[..dim]))
            };
            (blocks, format!("The marked item{name} calls «code:{call}»."))
        }
        Probe::FirstFinding => (
            both("the launch", group),
            format!("Each runs the kernel above{}.", if fit == Fit::Pad { ", and so does the padding" } else { "" }),
        ),
        _ => (both("the launch", group), format!("The launch has {}.", counted(product(global), "work-item"))),
    })
}

#[component]
pub fn Question(step: &'static LessonStep) -> impl IntoView {
    let Store { current, run, .. } = *store();
    let drawing = move || {
        let (blocks, words) = given(current, run, step)
            .unwrap_or_else(|| (Vec::new(), format!("The global size is {}.", current.text(Key::Global))));
        let fitting = |block: &Block| (ROOM_PX[0] / block.columns as f64).min(ROOM_PX[1] / block.rows() as f64);
        let cell_px =
            blocks.iter().map(fitting).fold(LARGEST_CELL_PX, f64::min) * if blocks.len() > 3 { 0.6 } else { 1.0 };
        let figures = blocks.into_iter().map(|block| view! { <BlockFigure block cell_px /> }).collect_view();
        view! {
            <div class=if step.draws_loop { "blocks stacked" } else { "blocks" }>{figures}</div>
            <p><Words phrase=Phrase::new(words) /></p>
        }
    };
    view! { <div class="question-figure" role="figure" aria-label="The question">{drawing}</div> }
}

#[component]
fn BlockFigure(block: Block, cell_px: f64) -> impl IntoView {
    let columns = block.columns;
    let rows = block.rows();
    let square = |cell: u64| format!("M{}.14 {}.14h.72v.72h-.72z", cell % columns, cell / columns);
    let is_solid = block.cells > MOST_CELLS || cell_px < 3.0;
    let path = if is_solid { format!("M0 0H{columns}V{rows}H0z") } else { joined((0..block.cells).map(square), "") };
    let width = format!("width: calc({}px * var(--canvas-percent) / 100)", (columns as f64 * cell_px).max(3.0) as u32);
    let paths = [("", path), ("asked", block.asked.map(square).unwrap_or_default())];
    view! {
        <figure class=block.class>
            <figcaption><Words phrase=Phrase::new(block.caption) /></figcaption>
            <svg viewBox=format!("0 0 {columns} {rows}") style=width aria-hidden="true">
                {paths.map(|(class, path)| view! { <path class=class d=path /> }).collect_view()}
            </svg>
        </figure>
    }
}
