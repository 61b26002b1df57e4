use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Tries the same cases on every run, so that a failure can be repeated.
pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })
}
