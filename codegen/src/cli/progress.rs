//! A progress bar that only appears on a terminal, and only once a run has turned out to be long.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    bar: ProgressBar,
    /// Dropping it ends the thread that would show the bar.
    _alive: Sender<()>,
}

impl Progress {
    pub fn start(stage: &'static str) -> Self {
        let bar = ProgressBar::hidden().with_message(stage);
        if let Ok(style) = ProgressStyle::with_template("{spinner} {msg:<10} {wide_bar} {elapsed}")
        {
            bar.set_style(style);
        }
        let (alive, ended) = mpsc::channel();
        let shown = bar.clone();
        std::thread::spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                while ended.recv_timeout(PATIENCE / 4) == Err(RecvTimeoutError::Timeout) {
                    shown.tick();
                }
            }
        });
        Self { bar, _alive: alive }
    }

    pub fn stage(&self, stage: &'static str, steps: usize) {
        self.bar.set_message(stage);
        self.bar.set_length(steps as u64);
    }

    pub fn step(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
