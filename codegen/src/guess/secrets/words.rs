//! Lists of words, and how a name is matched against one.

use std::collections::HashSet;
use std::sync::OnceLock;

/// Names or parts of names, with spaces between them. Each has words joined by underscores.
pub struct Words {
    text: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            set: OnceLock::new(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        let set = (self.set).get_or_init(|| self.text.split_whitespace().collect());
        set.contains(name)
    }

    /// Whether the name is one of them, or ends in one after an underscore.
    pub fn end(&self, name: &str) -> bool {
        let mut rests = name.match_indices('_').map(|(at, _)| &name[at + 1..]);
        self.has(name) || rests.any(|rest| self.has(rest))
    }

    /// Whether some word of the name is one of them.
    pub fn occur_in(&self, name: &str) -> bool {
        name.split('_').any(|word| self.has(word))
    }
}

/// Whether a text has one of the phrases.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}
