//! The checked-in crate.

use e2e::built::consumer;
use e2e::succeed;

#[test]
fn the_checked_in_output_is_current() {
    let [mappings, out] =
        ["mappings", "generated"].map(|folder| e2e::repository(folder).display().to_string());
    assert!(
        !e2e::codegen(&["--check", "--mappings", &mappings, "--out", &out])
            .ok()
            .err
            .contains("warning")
    );
}

#[test]
fn a_program_uses_its_typed_methods() {
    succeed(&mut consumer("test --test typed"));
}
