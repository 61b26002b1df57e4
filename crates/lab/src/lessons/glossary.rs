//! Each term in the three vocabularies, from `data/glossary.txt`.

pub struct Term {
    pub opencl: &'static str,
    pub cuda: &'static str,
    pub webgpu: &'static str,
    pub meaning: &'static str,
}

pub fn glossary() -> impl Iterator<Item = Term> {
    include_str!("../../../../data/glossary.txt").lines().filter_map(|line| {
        let [opencl, cuda, webgpu, meaning] = line.split(" | ").collect::<Vec<_>>().try_into().ok()?;
        Some(Term { opencl, cuda, webgpu, meaning })
    })
}
