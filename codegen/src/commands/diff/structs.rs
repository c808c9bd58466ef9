//! The three structs of a managed kind, as the starts of paths.

pub const FOR_PROVIDER: &str = "spec.forProvider";
pub const INIT_PROVIDER: &str = "spec.initProvider";
pub const AT_PROVIDER: &str = "status.atProvider";

/// The part of a path below one of the three structs.
pub fn key_in_struct(path: &str) -> Option<&str> {
    [FOR_PROVIDER, INIT_PROVIDER, AT_PROVIDER]
        .iter()
        .find_map(|root| path.strip_prefix(root)?.strip_prefix('.'))
}
