//! Shadow memory: for each few bytes of an object, the earlier accesses that a later one could still race with.

use ndrange_findings::Verb;

const PAGE_CELLS: usize = 256;
pub const PAGE_BYTES: usize = size_of::<Page>();

#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    Write,
    Atomic,
    Read,
    /// A plain read that a compare-and-swap loop checks, and repeats if it was out of date.
    RetriedRead,
}

impl AccessKind {
    /// A write comes first, since a race with one says more than a race with a read.
    #[inline(always)]
    pub fn races_with(self) -> &'static [Self] {
        match self {
            Self::Write => &[Self::Write, Self::Atomic, Self::Read, Self::RetriedRead],
            Self::Atomic => &[Self::Write, Self::Read],
            Self::Read => &[Self::Write, Self::Atomic],
            Self::RetriedRead => &[Self::Write],
        }
    }

    pub fn verb(self) -> Verb {
        match self {
            Self::Write => Verb::Writes,
            Self::Atomic => Verb::Updates,
            Self::Read | Self::RetriedRead => Verb::Reads,
        }
    }
}

/// An access, as shadow memory keeps it. The default, of epoch 0, stands for none.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub epoch: u32,
    /// The work-item, counted as if every group were as large as the largest. `ASYNC_COPY` is set if an async copy
    /// made the access on its behalf.
    pub accessor: u32,
    /// The instruction that made it.
    pub site: u32,
}

/// The bit of `Stamp::accessor` that marks an async copy.
pub const ASYNC_COPY: u32 = 1 << 31;

type Page = [Stamp; PAGE_CELLS];

/// A stamp for each cell, in pages that are made when first needed.
#[derive(Default)]
pub struct Table {
    pages: Vec<Option<Box<Page>>>,
    /// In the first of a kind's tables, no stamp in any has a later epoch.
    pub last_epoch: u32,
}

impl Table {
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Option<Stamp> {
        let page = self.pages.get(cell / PAGE_CELLS)?.as_ref()?;
        Some(page[cell % PAGE_CELLS])
    }

    /// Adds 1 to `page_count` if it makes a page.
    #[inline(always)]
    pub fn get_mut(&mut self, cell: usize, page_count: &mut usize) -> &mut Stamp {
        let number = cell / PAGE_CELLS;
        if !matches!(self.pages.get(number), Some(Some(_))) {
            self.add_page(number);
            *page_count += 1;
        }
        let Some(page) = &mut self.pages[number] else { unreachable!("it has just been added") };
        &mut page[cell % PAGE_CELLS]
    }

    /// In their order.
    pub fn stamped_cells(&self) -> impl Iterator<Item = usize> {
        let pages = self.pages.iter().enumerate().filter_map(|(number, page)| Some((number, page.as_ref()?)));
        pages.flat_map(|(number, page)| {
            (0..PAGE_CELLS).filter(|&cell| page[cell].epoch > 0).map(move |cell| number * PAGE_CELLS + cell)
        })
    }

    #[cold]
    fn add_page(&mut self, number: usize) {
        if self.pages.len() <= number {
            self.pages.resize_with(number + 1, || None);
        }
        self.pages[number] = Some(Box::new([Stamp::default(); PAGE_CELLS]));
    }

    /// Makes two cells of each. Gives the number of pages that this adds.
    fn split_cells(&mut self) -> usize {
        let added = self.pages.iter().flatten().count();
        for page in std::mem::take(&mut self.pages) {
            for start in [0, PAGE_CELLS / 2] {
                self.pages.push(page.as_ref().map(|page| Box::new(std::array::from_fn(|cell| page[start + cell / 2]))));
            }
        }
        added
    }
}

/// The first table has the earliest access to each cell, and the second has one by another work-item.
/// Signals may order just those two, so a kernel that has any keeps the latest of the others in the third.
type Tables = [Table; 3];

/// The accesses to one object.
#[derive(Default)]
pub struct Shadow {
    /// A cell stands for 2 to this power of bytes.
    pub cell_shift: u32,
    /// By kind of access.
    pub tables: [Tables; 4],
}

impl Shadow {
    /// A cell is a word of four bytes, until a narrower access needs smaller cells.
    pub fn of_words() -> Self {
        Self { cell_shift: 2, ..Self::default() }
    }

    /// Makes each cell stand for half as many bytes. Gives the number of pages that this adds.
    pub fn split_cells(&mut self) -> usize {
        self.cell_shift -= 1;
        let mut added = 0;
        for table in self.tables.as_flattened_mut() {
            added += table.split_cells();
        }
        added
    }
}
