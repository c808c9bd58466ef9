//! What a provider's process printed as it died.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tfplugin::Error;

use super::process::Process;

/// A call can fail a moment before its process is seen to be gone.
const TIME_TO_DIE: Duration = Duration::from_millis(200);
const FRAMES: usize = 4;

pub struct Crash {
    /// The panic's message, which may hold the secrets of any call.
    message: Option<String>,
    /// The innermost functions, without their arguments.
    frames: Vec<String>,
    /// No other call was under way, so the caller is the cause.
    pub was_alone: bool,
}

impl Crash {
    /// `None` unless the process died during the call that gave this error.
    pub async fn behind(error: &Error, process: &Process) -> Option<Self> {
        if !matches!(error, Error::OutcomeUnknown { .. }) {
            return None;
        }
        if process.provider.is_running() {
            tokio::time::sleep(TIME_TO_DIE).await;
        }
        if process.provider.is_running() {
            return None;
        }
        process.provider.kill().await;
        let was_alone = process.calls.count() + process.unanswered.load(Ordering::Relaxed) == 1;
        Some(Self::read(&process.provider.output_tail(), was_alone))
    }

    fn read(output: &str, was_alone: bool) -> Self {
        let starts = |line: &&str| line.starts_with("panic: ") || line.starts_with("fatal error: ");
        let mut lines = output.lines().skip_while(|line| !starts(line));
        let message = lines.next().map(String::from);
        let stack = lines
            .skip_while(|line| !line.starts_with("goroutine "))
            .skip(1);
        let calls = stack
            .take_while(|line| !line.is_empty())
            .filter(|line| !line.starts_with('\t'));
        let name = |line: &str| Some(line.rsplit_once('(')?.0.rsplit('/').next()?.to_owned());
        Self {
            message,
            frames: calls.filter_map(name).take(FRAMES).collect(),
            was_alone,
        }
    }

    /// Whether the provider ended by a fault of its own, and was not killed.
    pub fn is_panic(&self) -> bool {
        self.message.is_some()
    }

    /// Only an object that was alone gets the message, since only its own secrets can be masked.
    pub fn describe(&self) -> String {
        let place = self.frames.join(" < ");
        match (&self.message, self.was_alone) {
            (None, _) => {
                "the provider crashed without a word, so it may have been killed for its memory"
                    .into()
            }
            (Some(message), true) => format!("the provider crashed: {message}, in {place}"),
            (Some(_), false) => {
                format!("the provider crashed, perhaps because of another object, in {place}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "a log line\npanic: index out of range for hunter2\n\ngoroutine 7 [running]:\n\
        example.org/acme/ecs.parse({0xc000, 0x5})\n\t/src/ecs.go:12 +0x1\n\
        example.org/acme/sdk.(*Resource).read(0xc001)\n\t/src/sdk.go:40 +0x2\n\ngoroutine 1:\nmain.main()\n";

    #[test]
    fn only_an_object_that_was_alone_is_shown_the_message() {
        assert_eq!(
            Crash::read(OUTPUT, true).describe(),
            "the provider crashed: panic: index out of range for hunter2, in ecs.parse < sdk.(*Resource).read"
        );
        assert_eq!(
            Crash::read(OUTPUT, false).describe(),
            "the provider crashed, perhaps because of another object, in ecs.parse < sdk.(*Resource).read"
        );
        assert!(!Crash::read("a log line\n", true).is_panic());
    }
}
