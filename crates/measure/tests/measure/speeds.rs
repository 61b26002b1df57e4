//! What makes a modelled GPU faster and slower. A speed is a share of its best.

/// An H100 idles at 345 MHz, and runs at 1,980.
const IDLE_SPEED: f64 = 345.0 / 1980.0;
const LOOK_EVERY_MS: f64 = 200.0;
const TURN_MS: f64 = 2.0;

/// Sets the clock from how busy the GPU has been since its last look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Governor {
    Fixed,
    /// As traced on that card: a full load takes it straight to the top, a middling one raises it in steps, and it
    /// falls after 1.8 s of a light one.
    H100,
    /// Gains 15% at each look, and so takes 2.6 s to the top. Falls as soon as the load is light.
    Gradual,
}

/// What else happens to the GPU, from the start of a run.
#[derive(Clone, Copy, Debug)]
pub enum Trouble {
    None,
    /// It is too hot from then on.
    Throttles {
        from_ms: f64,
    },
    /// It cools down and heats up again, over and over.
    Cycles {
        period_ms: f64,
    },
    /// It loses a tenth of its speed each second, down to a half.
    Sags,
    /// Another program has every second turn.
    Shared {
        from_ms: f64,
        until_ms: f64,
    },
    /// It also draws a screen, which takes a millisecond of each frame.
    Draws,
    /// It has a new speed every 10 ms or so.
    Erratic,
}

pub struct Speeds {
    governor: Governor,
    trouble: Trouble,
    random: fastrand::Rng,
    pub now_ms: f64,
    pub clock: f64,
    next_look_at: f64,
    busy_ms: f64,
    light_looks: u32,
    /// The speed of the present turn, for the troubles that come in turns.
    turn_speed: f64,
    turn_ends_at: f64,
}

impl Speeds {
    pub fn from_idle(governor: Governor, trouble: Trouble, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            governor,
            trouble,
            now_ms: 0.0,
            clock: if governor == Governor::Fixed { 1.0 } else { IDLE_SPEED },
            next_look_at: LOOK_EVERY_MS * random.f64(),
            busy_ms: 0.0,
            light_looks: 0,
            turn_speed: 1.0,
            turn_ends_at: 0.0,
            random,
        }
    }

    pub fn idle(&mut self, ms: f64) {
        self.now_ms += ms;
        while self.now_ms >= self.next_look_at {
            self.look();
        }
    }

    /// A batch's first timestamp is written only once its turn has come, and that turn is a whole one.
    pub fn wait_for_turn(&mut self) {
        if let Trouble::Shared { from_ms, until_ms } = self.trouble
            && (from_ms..until_ms).contains(&self.now_ms)
        {
            self.busy_ms += TURN_MS;
            let wait_ms = TURN_MS * self.random.f64();
            self.idle(wait_ms);
            self.turn_speed = 1.0;
            self.turn_ends_at = self.now_ms + TURN_MS;
        }
    }

    /// Lets time pass until work is done that takes `best_ms` at the best speed.
    pub fn work(&mut self, best_ms: f64) {
        let mut left_ms = best_ms;
        while left_ms > 1e-9 {
            let speed = self.clock * self.speed_under_trouble();
            let ms = (left_ms / speed).min(0.25);
            left_ms -= ms * speed;
            self.busy_ms += ms;
            self.idle(ms);
        }
    }

    fn look(&mut self) {
        let load = self.busy_ms / LOOK_EVERY_MS;
        self.busy_ms = 0.0;
        self.next_look_at += LOOK_EVERY_MS;
        self.light_looks = if load < 0.4 { self.light_looks + 1 } else { 0 };
        let factor = match (self.governor, self.light_looks) {
            (Governor::H100, 0) if load > 0.8 => f64::INFINITY,
            (Governor::H100, 0) => 1.3,
            (Governor::H100, 9) => 0.43,
            (Governor::H100, 10..) => 0.96,
            (Governor::Gradual, 0) => 1.15,
            (Governor::Gradual, _) => 0.8,
            _ => 1.0,
        };
        self.clock = (self.clock * factor).clamp(IDLE_SPEED, 1.0);
    }

    fn speed_under_trouble(&mut self) -> f64 {
        let now_ms = self.now_ms;
        match self.trouble {
            Trouble::Throttles { from_ms } if now_ms > from_ms => 0.6,
            Trouble::Cycles { period_ms } if (now_ms / period_ms).fract() > 0.5 => 0.7,
            Trouble::Sags => (1.0 - now_ms / 10_000.0).max(0.5),
            Trouble::Shared { from_ms, until_ms } if (from_ms..until_ms).contains(&now_ms) => {
                if now_ms >= self.turn_ends_at {
                    self.turn_speed = 1.0 - self.turn_speed;
                    self.turn_ends_at = now_ms + TURN_MS * (0.9 + 0.2 * self.random.f64());
                }
                self.turn_speed
            }
            Trouble::Draws if now_ms % 16.7 < 1.0 => 0.0,
            Trouble::Erratic => {
                if now_ms >= self.turn_ends_at {
                    self.turn_speed = 0.3 + 0.7 * self.random.f64();
                    self.turn_ends_at = now_ms + 20.0 * self.random.f64();
                }
                self.turn_speed
            }
            _ => 1.0,
        }
    }
}
