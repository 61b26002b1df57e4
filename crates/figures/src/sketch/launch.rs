//! Draws what a question about a launch gives, and leaves out what it asks for.

use ndrange_launch::{GroupLimits, Launch, Sizes};
use ndrange_protocol::{Panel, Sketch, Tone};
use ndrange_text::{counted, grouped, shape};
use ndrange_trace::MODELLED_SUBGROUP_WIDTH;

use super::blocks::{Block, LONGEST_SIDE, size_text, wrapped_width};

const MOST_GROUPS: u64 = 8;
/// A group that would have to grow more than `LEAST_ZOOM` times to reach this share of the launch is enlarged to it.
const SMALLEST_SHARE: f64 = 0.25;
const LEAST_ZOOM: f64 = 2.5;

pub enum LaunchQuestion<'a> {
    /// How many items take the place of a loop over three arrays.
    Loop,
    /// How many items the typed sizes make.
    Items(&'a [u64]),
    ItemsSharingX,
    /// Which global size some groups make.
    SizeOfGroups,
    /// Which size covers the data.
    Covering,
    LocalSize,
    Groups,
    Verdict,
    Lanes,
    /// What a work-item function gives.
    Call(&'a str),
    /// What a kernel does.
    Kernel,
}

pub struct Given {
    pub launch: Launch,
    pub limits: GroupLimits,
    /// The one that the question is about.
    pub item: Option<Sizes>,
    /// False for a reader who has not met groups yet.
    pub shows_group: bool,
}

fn line_of(caption: String, tone: Tone, cells: u64) -> Panel {
    Block::new([cells, 1, 1], 1).draw(caption, &|_| tone).0
}

impl Given {
    fn dim(&self) -> usize {
        self.launch.axes().max(1)
    }

    /// Of three axes, it also says how the block lies.
    fn describe(&self, sizes: Sizes, concept: &str) -> String {
        let slices = if self.dim() == 3 { ", in slices along z" } else { "" };
        format!("«{concept}:{}»{slices}", size_text(&sizes[..self.dim()], "item"))
    }

    /// `columns` says where a long line of items wraps, if that is not to be left to its size.
    fn group(&self, name: &str, columns: Option<fn(u64) -> u64>) -> Option<Panel> {
        let local = self.launch.local.filter(|_| self.shows_group)?;
        let caption = format!("{name}: {}", self.describe(local, "local"));
        let mut block = Block::new(local, self.dim());
        if let Some(columns) = columns {
            block = block.rewrapped(columns(local[0].clamp(1, LONGEST_SIDE)));
        }
        Some(block.draw_group(caption, &|_| Tone::Member))
    }

    fn whole(&self, name: &str, marked: Option<Sizes>) -> Panel {
        let global = self.launch.global;
        let block = Block::new(global, self.dim());
        let mut pencil = block.draw(format!("{name}: {}", self.describe(global, "global")), &|_| Tone::Item);
        if let Some(area) = marked.and_then(|id| block.area_of(id)) {
            pencil.fill(Tone::Chosen, area);
            pencil.frame(Tone::Chosen, area);
        }
        pencil.0
    }

    fn whole_and_group(&self, name: &str, marked: Option<Sizes>) -> Vec<Panel> {
        let whole = self.whole(name, marked);
        let Some(mut group) = self.group("one group", None) else { return vec![whole] };
        let zoom = SMALLEST_SHARE * whole.width.max(whole.height) / group.width.max(group.height);
        if zoom > LEAST_ZOOM {
            group.zoom = zoom;
            group.caption += ", enlarged";
        }
        vec![whole, group]
    }

    pub fn sketch(&self, question: &LaunchQuestion) -> Sketch {
        let Launch { global, local, dim, .. } = self.launch;
        let launch = || self.whole_and_group("the launch", None);
        let (panels, heading) = match question {
            LaunchQuestion::Loop => {
                let last = global[0].saturating_sub(1);
                let array =
                    |name| line_of(format!("«code:{name}[0]» to «code:{name}[{last}]»"), Tone::Member, global[0]);
                (["a", "b", "c"].map(array).into(), "The loop takes the elements of three arrays in turn.".into())
            }
            LaunchQuestion::Items(typed) => {
                let axis = |(axis, &size): (usize, &u64)| {
                    line_of(format!("«code:global[{axis}]» is «global:{}»", grouped(size)), Tone::Item, size)
                };
                let heading = format!("OpenCL gets these sizes, and «code:work_dim» {dim}.");
                (typed.iter().enumerate().map(axis).collect(), heading)
            }
            LaunchQuestion::ItemsSharingX => {
                let heading =
                    format!("Which of these items have an x of «global:{}»?", self.item.unwrap_or_default()[0]);
                (vec![self.whole("the launch", None)], heading)
            }
            LaunchQuestion::SizeOfGroups => {
                let count = global[0].div_ceil(local.map_or(1, |local| local[0].max(1)));
                let blocks = (0..count.min(MOST_GROUPS))
                    .filter_map(|number| self.group(&format!("«group:block {number}»"), Some(u64::isqrt)));
                (blocks.collect(), format!("The launch has «group:{}» along x.", counted(count, "block")))
            }
            LaunchQuestion::Covering => {
                (self.whole_and_group("the data", None), "Whole groups must cover all of the data.".into())
            }
            LaunchQuestion::LocalSize => {
                let heading =
                    format!("The driver must cut this into groups of at most {}.", grouped(self.limits.items));
                (vec![self.whole("the launch", None)], heading)
            }
            LaunchQuestion::Groups if dim > 1 => (launch(), "How many such groups fit along each axis?".into()),
            LaunchQuestion::Groups => (launch(), "How many such groups does the launch hold?".into()),
            LaunchQuestion::Verdict => {
                let items = counted(self.limits.items, "item");
                let sizes = shape(&self.limits.sizes);
                (launch(), format!("The device allows {items} in a group, and {sizes} along the axes."))
            }
            LaunchQuestion::Lanes => {
                let width = MODELLED_SUBGROUP_WIDTH;
                let lanes = line_of(format!("one subgroup: «subgroup:{width} lanes»"), Tone::Lane, width.into());
                // Rows as long as a subgroup would give their number away.
                let group = self.group("one group", Some(|items| wrapped_width(items) * 7 / 8));
                (group.into_iter().chain([lanes]).collect(), "Each item needs a lane.".into())
            }
            LaunchQuestion::Call(call) => {
                (self.whole_and_group("the launch", self.item), format!("The marked item calls «code:{call}»."))
            }
            LaunchQuestion::Kernel => (launch(), "Each of these items runs the kernel above.".into()),
        };
        Sketch { heading, panels, caption: String::new() }
    }
}

/// The answer to `LaunchQuestion::ItemsSharingX`, for the global size that ran.
pub fn items_sharing_x(extent: Sizes, dim: usize, x: u64) -> Sketch {
    let caption = format!("the launch: «global:{}»", size_text(&extent[..dim], "item"));
    let panel = Block::new(extent, dim).draw(caption, &|id| if id[0] == x { Tone::Chosen } else { Tone::Item }).0;
    let sharing = counted(if x < extent[0] { extent[1].saturating_mul(extent[2]) } else { 0 }, "item");
    let heading = format!("«code:get_global_id(0)» is «global:{x}» in {sharing}.");
    Sketch { heading, panels: vec![panel], caption: String::new() }
}
