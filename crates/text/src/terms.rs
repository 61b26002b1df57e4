//! The words that each API has for the same things.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub item: &'static str,
    pub group: &'static str,
    pub subgroup: &'static str,
    pub local_memory: &'static str,
    pub local_size: &'static str,
    /// The rest are code. A barrier is for local memory, and then for global.
    pub barriers: [&'static str; 2],
    pub atomic_add: &'static str,
    pub fastest_id: &'static str,
}

impl Terms {
    pub const OPENCL: Self = Self {
        item: "item",
        group: "group",
        subgroup: "subgroup",
        local_memory: "local memory",
        local_size: "local size",
        barriers: ["barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)"],
        atomic_add: "atomic_add",
        fastest_id: "get_global_id(0)",
    };
    pub const CUDA: Self = Self {
        item: "thread",
        group: "block",
        subgroup: "warp",
        local_memory: "shared memory",
        local_size: "block size",
        barriers: ["__syncthreads()"; 2],
        atomic_add: "atomicAdd",
        fastest_id: "threadIdx.x",
    };
    pub const WGSL: Self = Self {
        item: "invocation",
        group: "workgroup",
        subgroup: "subgroup",
        local_memory: "workgroup memory",
        local_size: "workgroup size",
        barriers: ["workgroupBarrier()", "storageBarrier()"],
        atomic_add: "atomicAdd",
        fastest_id: "global_invocation_id.x",
    };

    /// One of the page's own sentences, with these words for OpenCL's. It must hold no name that a visitor chose.
    pub fn say(&self, sentence: &str) -> String {
        let mut said = String::new();
        let mut rest = sentence;
        while let Some(next) = rest.chars().next() {
            // Code and the keys of markup stay as they are.
            let starts_word = !said.ends_with(|last: char| last.is_alphanumeric() || "_-«".contains(last));
            let is_prose = *self != Self::OPENCL && starts_word && said.matches('`').count() % 2 == 0;
            let Some((length, own)) = self.term_at(rest).filter(|_| is_prose) else {
                said.push(next);
                rest = &rest[next.len_utf8()..];
                continue;
            };
            let own = if next.is_uppercase() { capitalised(own) } else { own.into() };
            said = with_article_for(said, &own) + &own;
            rest = &rest[length..];
        }
        said
    }

    /// The length of OpenCL's term at the start of `text`, without a plural's ending, and the term to put there.
    fn term_at(&self, text: &str) -> Option<(usize, &'static str)> {
        let Self { item, group, subgroup, local_memory, local_size, .. } = *self;
        let terms = [
            ("work-item", item),
            ("item", item),
            ("group", group),
            ("subgroup", subgroup),
            ("local memory", local_memory),
            ("local size", local_size),
        ];
        terms.into_iter().map(|(opencl, own)| (opencl.len(), opencl, own)).find_map(|(length, opencl, own)| {
            let (start, rest) = text.split_at_checked(length)?;
            let goes_on = rest.strip_prefix('s').unwrap_or(rest).starts_with(char::is_alphanumeric);
            (start.eq_ignore_ascii_case(opencl) && !goes_on).then_some((length, own))
        })
    }
}

/// If `before` ends in an indefinite article, that is made to suit `word`.
fn with_article_for(before: String, word: &str) -> String {
    let last = before.strip_suffix(' ').and_then(|words| words.rsplit(' ').next()).unwrap_or_default();
    if !["a", "an", "A", "An"].contains(&last) {
        return before;
    }
    let ending = if word.starts_with(['a', 'e', 'i', 'o', 'u']) { "n " } else { " " };
    format!("{}{ending}", &before[..before.len() - last.len()])
}

/// With its first letter as a capital.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
