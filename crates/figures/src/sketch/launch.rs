//! Draws what a question about a launch gives, and leaves out what it asks for.

use ndrange_launch::{GroupLimits, Launch, Plan, Sizes};
use ndrange_protocol::{Panel, Sketch, Tone};
use ndrange_text::{Terms, counted, grouped, point, shape};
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
    /// How many items have this global ID along x.
    ItemsSharingX(u64),
    /// Which global size, or how many items, some groups make.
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
    pub terms: &'static Terms,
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
        format!("«{concept}:{}»{slices}", size_text(&sizes[..self.dim()], self.terms.item))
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
        let Some(mut group) = self.group(&format!("one {}", self.terms.group), None) else { return vec![whole] };
        let zoom = SMALLEST_SHARE * whole.width.max(whole.height) / group.width.max(group.height);
        if zoom > LEAST_ZOOM {
            group.zoom = zoom;
            group.caption += ", enlarged";
        }
        vec![whole, group]
    }

    /// The first few groups, apart from each other, and a heading with their number.
    fn loose_groups(&self) -> (Vec<Panel>, String) {
        let Launch { global, local, .. } = self.launch;
        let group = self.terms.group;
        let dim = self.dim();
        let mut counts = [1; 3];
        for axis in 0..dim {
            counts[axis] = global[axis].div_ceil(local.map_or(1, |local| local[axis].max(1)));
        }
        let [columns, rows, slices] = counts;
        let total = columns.saturating_mul(rows).saturating_mul(slices);
        let panel = |number: u64| {
            let id = [number % columns, number / columns % rows, number / columns / rows];
            self.group(&format!("«group:{group} {}»", point(&id[..dim])), Some(u64::isqrt))
        };
        let panels = (0..total.min(MOST_GROUPS)).filter_map(panel).collect();
        let drawn = if total > MOST_GROUPS { format!(" These are the first {MOST_GROUPS}.") } else { String::new() };
        (panels, format!("The launch has «group:{}».{drawn}", size_text(&counts[..dim], group)))
    }

    pub fn sketch(&self, question: &LaunchQuestion) -> Sketch {
        let Launch { global, local, dim, .. } = self.launch;
        let Terms { item, group, subgroup, .. } = self.terms;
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
            LaunchQuestion::ItemsSharingX(x) => {
                (vec![self.whole("the launch", None)], format!("Which of these {item}s have an x of «global:{x}»?"))
            }
            LaunchQuestion::SizeOfGroups => self.loose_groups(),
            LaunchQuestion::Covering => {
                (self.whole_and_group("the data", None), format!("Whole {group}s must cover all of the data."))
            }
            LaunchQuestion::LocalSize | LaunchQuestion::Groups if local.is_none() => {
                let heading =
                    format!("The driver must cut this into {group}s of at most {}.", grouped(self.limits.items));
                (vec![self.whole("the launch", None)], heading)
            }
            LaunchQuestion::LocalSize => {
                (vec![self.whole("the launch", None)], format!("How large is one {group} of this launch?"))
            }
            LaunchQuestion::Groups if dim > 1 => (launch(), format!("How many such {group}s fit along each axis?")),
            LaunchQuestion::Groups => (launch(), format!("How many such {group}s does the launch hold?")),
            LaunchQuestion::Verdict => {
                let items = counted(self.limits.items, item);
                let sizes = shape(&self.limits.sizes);
                (launch(), format!("The device allows {items} in a {group}, and {sizes} along the axes."))
            }
            LaunchQuestion::Lanes => {
                let width = MODELLED_SUBGROUP_WIDTH;
                let lanes = line_of(format!("one {subgroup}: «subgroup:{width} lanes»"), Tone::Lane, width.into());
                // Rows as long as a subgroup would give their number away.
                let members = self.group(&format!("one {group}"), Some(|items| wrapped_width(items) * 7 / 8));
                (members.into_iter().chain([lanes]).collect(), format!("Each {item} needs a lane."))
            }
            LaunchQuestion::Call(call) => {
                (self.whole_and_group("the launch", self.item), format!("The marked {item} calls «code:{call}»."))
            }
            LaunchQuestion::Kernel => (launch(), format!("Each of these {item}s runs the kernel.")),
        };
        Sketch { heading, panels, caption: String::new() }
    }
}

/// How many items have `x` as their global ID along x.
pub fn count_sharing_x(plan: &Plan, x: u64) -> u64 {
    let [columns, rows, slices] = plan.extent();
    let is_in_launch = x.checked_sub(plan.launch().offset[0]).is_some_and(|column| column < columns);
    if is_in_launch { rows.saturating_mul(slices) } else { 0 }
}

/// The answer to `LaunchQuestion::ItemsSharingX`.
pub fn items_sharing_x(plan: &Plan, x: u64, terms: &Terms) -> Sketch {
    let extent = plan.extent();
    let column = x.checked_sub(plan.launch().offset[0]);
    let caption = format!("the launch: «global:{}»", size_text(&extent[..plan.dim()], terms.item));
    let tone_of = |position: Sizes| if Some(position[0]) == column { Tone::Chosen } else { Tone::Item };
    let panel = Block::new(extent, plan.dim()).draw(caption, &tone_of).0;
    let heading =
        format!("«code:get_global_id(0)» is «global:{x}» in {}.", counted(count_sharing_x(plan, x), terms.item));
    Sketch { heading, panels: vec![panel], caption: String::new() }
}
