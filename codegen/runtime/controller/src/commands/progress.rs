//! A line on standard error now and then, for a command that takes a while.

use std::io::Write;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(3);

pub struct Progress {
    /// Such as "planned".
    verb: &'static str,
    done: usize,
    last_said: Instant,
}

impl Progress {
    pub fn new(verb: &'static str) -> Self {
        Self {
            verb,
            done: 0,
            last_said: Instant::now(),
        }
    }

    pub fn step(&mut self, total: usize) {
        self.done += 1;
        if self.last_said.elapsed() >= INTERVAL {
            self.last_said = Instant::now();
            _ = writeln!(std::io::stderr(), "{} {} of {total}", self.verb, self.done);
        }
    }
}
