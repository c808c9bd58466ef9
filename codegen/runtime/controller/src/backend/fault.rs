//! Why a backend gave no result.

/// It has no `Debug`, because `said` may hold secrets.
#[derive(Clone)]
pub struct Fault {
    pub nature: Nature,
    /// The words of the provider or the service.
    pub said: String,
}

/// For a create, this decides whether it may have happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// Nothing was sent, or the service plainly said no.
    Refused,
    /// The same, because a resource of that name exists.
    Exists,
    /// An error whose words prove nothing.
    Unrecognised,
    /// A lost reply, a timeout or a server error.
    CutShort,
    /// The provider's process died.
    Crashed,
    /// Nothing was sent, and trying again cannot help. The words are our own.
    Unusable,
    /// Nothing was sent, because others have every turn. The words are our own.
    Busy,
}

impl Fault {
    pub fn new(nature: Nature, said: impl ToString) -> Self {
        let said = said.to_string();
        Self { nature, said }
    }
}
