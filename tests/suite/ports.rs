//! The live tests start many servers at once, and no two may get the same port.

use std::collections::BTreeSet;
use std::net::TcpListener;

use e2e::ports::reserved_port;

#[test]
fn a_reserved_port_is_given_out_once_and_its_server_can_bind_it() {
    // Among this many, ports that were only closed would repeat about 18 times.
    let ports = BTreeSet::from_iter((0..500).map(|_| reserved_port()));
    assert_eq!(ports.len(), 500);
    for port in ports {
        TcpListener::bind(("127.0.0.1", port)).unwrap();
    }
}
