//! Sources with a few pieces changed, to find what makes a front end panic.

use std::time::{Duration, Instant};

use ndrange_experiment::Status;

use super::simulate;

const USUAL_COUNT: usize = 600;

/// `FUZZ_SECONDS` asks for as many as fit into that time. Gives the status of each.
pub fn run_mutants(link: &str, sources: &[String]) -> Vec<Status> {
    let split = |source: &String| {
        Vec::from_iter(source.split_inclusive(|next: char| !next.is_alphanumeric() && next != '_').map(String::from))
    };
    let pieces = Vec::from_iter(sources.iter().map(split));
    let end =
        Instant::now() + Duration::from_secs(std::env::var("FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap()));
    let mut random = fastrand::Rng::with_seed(1);
    let mut statuses = Vec::new();
    let mut slowest = Duration::ZERO;
    while statuses.len() < USUAL_COUNT || Instant::now() < end {
        let mut mutant = pieces[random.usize(..pieces.len())].clone();
        for _ in 0..random.usize(1..3) {
            let donor = if random.bool() { mutant.clone() } else { pieces[random.usize(..pieces.len())].clone() };
            let place = random.usize(..mutant.len());
            let start = random.usize(..donor.len());
            // A word in place of a word often still compiles, and so reaches further.
            let (taken, given) = if random.bool() { (1, 1) } else { (random.usize(..2), random.usize(..4)) };
            mutant.splice(place..place + taken, donor[start..].iter().take(given).cloned());
        }
        let source = mutant.concat();
        let started = Instant::now();
        let status = std::panic::catch_unwind(|| simulate(link, &source).verdict.status);
        statuses.push(status.unwrap_or_else(|_| panic!("{source}")));
        slowest = slowest.max(started.elapsed());
    }
    let ran = statuses.iter().filter(|&&status| status == Status::Ran).count();
    println!("{} mutants, of which {ran} ran. The slowest took {slowest:?}.", statuses.len());
    statuses
}
